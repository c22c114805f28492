"""A tweet's counts. They are spread over several rows, so that a viral tweet has no hot row."""

import random
from collections.abc import Collection

from django.db import transaction

from accounts.graph import counts
from core import sql

SHARDS = 16

_UPSERT = """
    INSERT INTO tweets_countershard AS mine (tweet_id, shard, likes, retweets, replies, quotes)
    {}
    ON CONFLICT (tweet_id, shard) DO UPDATE SET
        likes = mine.likes + excluded.likes, retweets = mine.retweets + excluded.retweets,
        replies = mine.replies + excluded.replies, quotes = mine.quotes + excluded.quotes
"""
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
_RECOUNT_AUTHORS = """
    UPDATE accounts_user account SET tweet_count = tweets, followers_only_count = followers_only
    FROM unnest(%(ids)s::bigint[]) wanted(id), LATERAL (
        SELECT count(*) tweets, count(*) FILTER (WHERE audience = 'followers') followers_only
        FROM tweets_tweet
        WHERE author_id = wanted.id AND deleted_at IS NULL AND NOT taken_down
            AND audience <> 'mentioned'
    ) counted
    WHERE account.id = wanted.id AND (tweet_count, followers_only_count) <> (tweets, followers_only)
"""


def add(counted: Collection[tuple[int, str]], change: int) -> None:
    """Add `change` for each pair of a tweet's id and the name of one of its counters."""
    if counted:
        ids, names = zip(*counted, strict=True)
        sql.execute(_ADD, ids=ids, counters=names, change=change, shard=random.randrange(SHARDS))


def recount(tweet_ids: Collection[int]) -> int:
    """Set counts from the rows, and return how many were wrong. The caller must drop the cache."""
    return sql.execute(_RECOUNT, ids=tweet_ids)


def recount_authors(user_ids: Collection[int]) -> int:
    """The same for accounts' tweet counts."""
    with transaction.atomic():
        counts.lock(user_ids)
        return sql.execute(_RECOUNT_AUTHORS, ids=user_ids)
