"""A tweet's counts. They are spread over several rows, so that a viral tweet has no hot row."""

import random
from collections import Counter
from collections.abc import Collection, Mapping

from django.db import transaction

from accounts.graph import counts
from core import shards, sql

SHARDS = 16

_COUNTERS = ("likes", "retweets", "replies", "quotes")
_COLUMNS = ("tweet_id", "shard", *_COUNTERS)
_TABLE = "tweets_countershard AS mine"
_ADDING = """
    ON CONFLICT (tweet_id, shard) DO UPDATE SET
        likes = mine.likes + excluded.likes, retweets = mine.retweets + excluded.retweets,
        replies = mine.replies + excluded.replies, quotes = mine.quotes + excluded.quotes
"""
_UPSERT = f"INSERT INTO {_TABLE} ({', '.join(_COLUMNS)}) {{}} {_ADDING}"
# In id order, so that two transactions cannot deadlock.
_ADD = sql.Prepared(
    _UPSERT.format("""
    SELECT id, %(shard)s,
        %(change)s * count(*) FILTER (WHERE counter = 'likes'),
        %(change)s * count(*) FILTER (WHERE counter = 'retweets'),
        %(change)s * count(*) FILTER (WHERE counter = 'replies'),
        %(change)s * count(*) FILTER (WHERE counter = 'quotes')
    FROM unnest(%(ids)s::bigint[], %(counters)s::text[]) counted(id, counter)
    GROUP BY id ORDER BY id
""")
)
_IS_COUNTED = "deleted_at IS NULL AND audience IN ('public', 'unlisted')"
# Rows and shards are read in one snapshot, so adding their difference is right under any load.
_RECOUNT = _UPSERT.format(f"""
    SELECT * FROM (
        SELECT wanted.id, 0,
            (SELECT count(*) FROM tweets_like WHERE tweet_id = wanted.id) - likes AS likes,
            (SELECT count(*) FROM tweets_tweet WHERE retweet_of_id = wanted.id
                AND {_IS_COUNTED}) - retweets AS retweets,
            (SELECT count(*) FROM tweets_tweet WHERE reply_to_id = wanted.id
                AND {_IS_COUNTED} AND NOT taken_down) - replies AS replies,
            (SELECT count(*) FROM tweets_tweet WHERE quote_of_id = wanted.id
                AND {_IS_COUNTED} AND NOT taken_down) - quotes AS quotes
        FROM unnest(%(ids)s::bigint[]) wanted(id), LATERAL (
            SELECT coalesce(sum(likes), 0) likes, coalesce(sum(retweets), 0) retweets,
                   coalesce(sum(replies), 0) replies, coalesce(sum(quotes), 0) quotes
            FROM tweets_countershard WHERE tweet_id = wanted.id
        ) stored
    ) errors
    WHERE (likes, retweets, replies, quotes) <> (0, 0, 0, 0) ORDER BY id
""")
_STORED = f"SELECT {', '.join(_COLUMNS)} FROM tweets_countershard WHERE tweet_id = ANY(%(ids)s)"
_LINKING = "SELECT {0}, count(*) FROM tweets_tweet WHERE {0} = ANY(%(ids)s) AND {1} GROUP BY 1"
_FROM_ROWS = {
    "likes": "SELECT tweet_id, count(*) FROM tweets_like WHERE tweet_id = ANY(%(ids)s) GROUP BY 1",
    "retweets": _LINKING.format("retweet_of_id", _IS_COUNTED),
    "replies": _LINKING.format("reply_to_id", f"{_IS_COUNTED} AND NOT taken_down"),
    "quotes": _LINKING.format("quote_of_id", f"{_IS_COUNTED} AND NOT taken_down"),
}
_RECOUNT_AUTHORS = """
    WITH counted AS MATERIALIZED (
        SELECT author_id id, count(*) tweets,
            count(*) FILTER (WHERE audience = 'followers') followers_only
        FROM tweets_tweet
        WHERE author_id = ANY(%(ids)s) AND deleted_at IS NULL AND NOT taken_down
            AND audience <> 'mentioned'
        GROUP BY author_id
    )
    UPDATE accounts_user account
    SET tweet_count = coalesce(tweets, 0), followers_only_count = coalesce(followers_only, 0)
    FROM unnest(%(ids)s::bigint[]) wanted(id) LEFT JOIN counted USING (id)
    WHERE account.id = wanted.id AND (tweet_count, followers_only_count)
        <> (coalesce(tweets, 0), coalesce(followers_only, 0))
"""


def add(counted: Collection[tuple[int, str]], change: int) -> None:
    """Add `change` for each pair of a tweet's id and the name of one of its counters."""
    if counted and shards.are_on():
        _add_on_shards({pair: change * times for pair, times in Counter(counted).items()})
    elif counted:
        ids, names = zip(*counted, strict=True)
        sql.execute(_ADD, ids=ids, counters=names, change=change, shard=random.randrange(SHARDS))


def _add_on_shards(changes: Mapping[tuple[int, str], int]) -> int:
    shard = random.randrange(SHARDS)
    rows = [
        (tweet_id, shard, *(changes.get((tweet_id, name), 0) for name in _COUNTERS))
        for tweet_id in sorted({tweet_id for tweet_id, _ in changes})
    ]
    sql.insert(_TABLE, _COLUMNS, rows, _ADDING)
    return len(rows)


def recount(tweet_ids: Collection[int]) -> int:
    """Set counts from the rows, and return how many were wrong. The caller must drop the cache."""
    return (
        _recount_on_shards(tweet_ids) if shards.are_on() else sql.execute(_RECOUNT, ids=tweet_ids)
    )


def _recount_on_shards(tweet_ids: Collection[int]) -> int:
    """Workers share no snapshot, so a tweet whose counts move meanwhile is left as it is."""
    stored = set(sql.named(_STORED, ids=tweet_ids))
    shards.await_commits()
    errors: Counter[tuple[int, str]] = Counter()
    for name, statement in _FROM_ROWS.items():
        errors.update({(each, name): count for each, count in sql.rows(statement, ids=tweet_ids)})
        for row in stored:
            errors[row.tweet_id, name] -= getattr(row, name)
    shards.await_commits()
    moved = {row.tweet_id for row in stored.symmetric_difference(sql.named(_STORED, ids=tweet_ids))}
    return _add_on_shards({key: by for key, by in errors.items() if by and key[0] not in moved})


def recount_authors(user_ids: Collection[int]) -> int:
    """The same for accounts' tweet counts."""
    with transaction.atomic():
        counts.lock(user_ids)
        shards.await_commits()
        return sql.execute(_RECOUNT_AUTHORS, ids=user_ids)
