"""The last day's edits and deletes, and the tweets that put a changed one on display."""

import time
from collections.abc import Collection
from datetime import timedelta
from typing import Any

from core import shards, sql
from idgen import Snowflake, next_id
from tweets.models import Revision, Tweet
from tweets.store import hashtags
from tweets.store.content import Entities, mentioned_in

RESUMABLE_FOR = timedelta(hours=24)
# Longer, so that a replay which starts just in time can finish.
_KEPT_FOR = RESUMABLE_FOR + timedelta(hours=1)
_PURGE_BATCH = 10_000

_ADD = sql.Prepared("""
    INSERT INTO tweets_revision (id, tweet_id, tags, mentioned)
    VALUES (%(id)s, %(tweet)s, %(tags)s::bigint[], %(mentioned)s::bigint[])
""")
_AFTER = """
    SELECT id, tweet_id, tags, mentioned FROM tweets_revision WHERE id > %(above)s
    ORDER BY id LIMIT %(count)s
"""
_PURGE = """
    DELETE FROM tweets_revision WHERE id = ANY(ARRAY(
        SELECT id FROM tweets_revision WHERE id < %(below)s ORDER BY id LIMIT %(count)s
    ))
"""
_LINKED = """
    SELECT id FROM tweets_tweet WHERE {link} = ANY(ARRAY[original]) AND deleted_at IS NULL
        AND NOT imported AND audience <> 'mentioned'
    ORDER BY {link}, id LIMIT %(count)s
"""
_SHARES = f"""
    SELECT original,
        ARRAY({_LINKED.format(link="retweet_of_id")}) || ARRAY({_LINKED.format(link="quote_of_id")})
    FROM unnest(%(ids)s::bigint[]) original
"""
# Citus cannot run a subquery for each id on every shard.
_SHARES_ON_SHARDS = """
    SELECT {link}, (array_agg(id ORDER BY id))[:%(count)s] FROM tweets_tweet
    WHERE {link} = ANY(%(ids)s) AND deleted_at IS NULL AND NOT imported AND audience <> 'mentioned'
    GROUP BY {link}
"""


def add(tweet: Tweet, new_entities: Entities | None = None) -> None:
    """Call it under the author's lock, with the tweet as it was before the change."""
    tags = {*hashtags.keys_in(tweet.entities), *hashtags.keys_in(new_entities)}
    mentioned = {*tweet.mentioned, *mentioned_in(new_entities)}
    sql.execute(_ADD, id=next_id(), tweet=tweet.id, tags=tags, mentioned=mentioned)


def add_for_shared(imported_ids: Collection[int]) -> None:
    """An imported tweet is on a stream only inside a retweet or a quote."""
    shared = [tweet_id for tweet_id, ids in shares(imported_ids, 1).items() if ids]
    Revision.objects.bulk_create(Revision(tweet_id=each, tags=[], mentioned=[]) for each in shared)


def after(above: int, count: int | None = None) -> list[Any]:
    return sql.named(_AFTER, above=above, count=count)


def shares(tweet_ids: Collection[int], count: int) -> dict[int, list[int]]:
    """The ids of each tweet's retweets and quotes, up to `count` of either."""
    if not (tweet_ids and shards.are_on()):
        return dict(sql.rows(_SHARES, ids=tweet_ids, count=count)) if tweet_ids else {}
    found: dict[int, list[int]] = {each: [] for each in tweet_ids}
    for link in ("retweet_of_id", "quote_of_id"):
        for each, ids in sql.rows(_SHARES_ON_SHARDS.format(link=link), ids=tweet_ids, count=count):
            found[each] += ids
    return found


def purge_expired() -> None:
    below = Snowflake(int(1000 * (time.time() - _KEPT_FOR.total_seconds())))
    sql.execute(_PURGE, below=int(below), count=_PURGE_BATCH)
