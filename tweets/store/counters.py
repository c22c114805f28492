"""Counts that change in the write's own transaction, yet give a viral tweet no single hot row."""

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
_ADD = _UPSERT.format(
    "VALUES (%(tweet)s, %(shard)s, %(likes)s, %(retweets)s, %(replies)s, %(quotes)s)"
)
_ADD_LINKS = _UPSERT.format("""
    SELECT id, 0, 0, 0, sum(replies), sum(quotes)
    FROM unnest(%(parents)s::bigint[], %(quoted)s::bigint[]) link(parent, quoted),
        LATERAL (VALUES (parent, %(change)s, 0), (quoted, 0, %(change)s)) each(id, replies, quotes)
    WHERE id IS NOT NULL GROUP BY id ORDER BY id
""")
# Rows and shards are read in one snapshot, so adding their difference is right under any load.
_RECOUNT = _UPSERT.format("""
    SELECT * FROM (
        SELECT wanted.id, 0,
            (SELECT count(*) FROM tweets_like WHERE tweet_id = wanted.id) - likes AS likes,
            (SELECT count(*) FROM tweets_tweet WHERE retweet_of_id = wanted.id
                AND deleted_at IS NULL) - retweets AS retweets,
            (SELECT count(*) FROM tweets_tweet WHERE reply_to_id = wanted.id
                AND deleted_at IS NULL AND NOT taken_down) - replies AS replies,
            (SELECT count(*) FROM tweets_tweet WHERE quote_of_id = wanted.id
                AND deleted_at IS NULL AND NOT taken_down) - quotes AS quotes
        FROM unnest(%(ids)s::bigint[]) wanted(id), LATERAL (
            SELECT coalesce(sum(likes), 0) likes, coalesce(sum(retweets), 0) retweets,
                   coalesce(sum(replies), 0) replies, coalesce(sum(quotes), 0) quotes
            FROM tweets_countershard WHERE tweet_id = wanted.id
        ) stored
    ) errors
    WHERE (likes, retweets, replies, quotes) <> (0, 0, 0, 0) ORDER BY id
""")
_RECOUNT_AUTHORS = """
    UPDATE accounts_user account SET tweet_count = tweets
    FROM unnest(%(ids)s::bigint[]) wanted(id), LATERAL (
        SELECT count(*) tweets FROM tweets_tweet
        WHERE author_id = wanted.id AND deleted_at IS NULL AND NOT taken_down
    ) counted
    WHERE account.id = wanted.id AND tweet_count <> tweets
"""


def add(
    tweet_id: int, *, likes: int = 0, retweets: int = 0, replies: int = 0, quotes: int = 0
) -> None:
    """To change several tweets in one transaction, go in id order, or two may deadlock."""
    changes = {"likes": likes, "retweets": retweets, "replies": replies, "quotes": quotes}
    sql.execute(_ADD, tweet=tweet_id, shard=random.randrange(SHARDS), **changes)


def add_links(links: Collection[tuple[int | None, int | None]], change: int) -> set[int]:
    """Count many tweets' `(reply_to, quote_of)` in or out. Returns the tweets affected."""
    parents, quoted = [link[0] for link in links], [link[1] for link in links]
    return set(
        sql.column(
            f"{_ADD_LINKS} RETURNING tweet_id", parents=parents, quoted=quoted, change=change
        )
    )


def recount(tweet_ids: Collection[int]) -> int:
    """Set counts from the rows; return how many tweets were wrong. The caller sees to the cache."""
    return sql.execute(_RECOUNT, ids=tweet_ids)


def recount_authors(user_ids: Collection[int]) -> int:
    """The same for accounts' tweet counts."""
    with transaction.atomic():
        counts.lock(user_ids)
        return sql.execute(_RECOUNT_AUTHORS, ids=user_ids)
