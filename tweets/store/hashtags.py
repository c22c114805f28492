"""The tweets of each hashtag, as candidates for its followers' homes.

The search index lags, and may be another server's. These rows are written with the tweet.
"""

import hashlib
from collections.abc import Collection, Iterable

import msgspec

from accounts.audiences import Audience
from core import sql
from core.paging.bounds import TOP, Bounds
from core.text.words import fold
from tweets.models import Tweet
from tweets.store.content import Entities

_ADD = sql.Prepared("""
    INSERT INTO tweets_hashtaguse (tag, tweet_id)
    SELECT * FROM unnest(%(tags)s::bigint[], %(tweets)s::bigint[]) ON CONFLICT DO NOTHING
""")
_REMOVE = "DELETE FROM tweets_hashtaguse WHERE tag = ANY(%(tags)s) AND tweet_id = %(tweet)s"
_OF_ONE = """
    SELECT tweet_id FROM tweets_hashtaguse
    WHERE tag = wanted AND tweet_id > %(above)s AND tweet_id < %(below)s
    ORDER BY tweet_id {order} LIMIT %(count)s
"""
_OF_ALL = f"""
    SELECT DISTINCT tweet_id FROM unnest(%(tags)s::bigint[]) wanted, LATERAL ({_OF_ONE}) found
    ORDER BY tweet_id {{order}} LIMIT %(count)s
"""
_NEWEST_OF_EACH = f"""
    SELECT wanted, ARRAY({_OF_ONE.format(order="DESC")}) FROM unnest(%(tags)s::bigint[]) wanted
"""
_STRIDE = """
    SELECT id, CASE WHEN NOT imported AND audience = 'public' THEN entities ->> 'hashtags' END tags
    FROM tweets_tweet WHERE id < %(before)s ORDER BY id DESC LIMIT %(count)s
"""


def key(folded: str) -> int:
    """A hash, so that events hold no text. A collision only adds candidates."""
    return int.from_bytes(hashlib.blake2b(folded.encode(), digest_size=8).digest()) >> 1


def keys_in(entities: Entities | None) -> tuple[int, ...]:
    tags = entities["hashtags"] if entities else ()
    return tuple({key(fold(tag["text"])) for tag in tags})


def keys_of(tweet: Tweet) -> tuple[int, ...]:
    """Empty for a tweet that no hashtag can bring to a home."""
    return (
        keys_in(tweet.entities) if tweet.audience == Audience.PUBLIC and not tweet.imported else ()
    )


def add(uses: Iterable[tuple[int, int]]) -> None:
    """Each is a tag's key and a tweet's id."""
    if pairs := list(uses):
        tags, tweet_ids = zip(*pairs, strict=True)
        sql.execute(_ADD, tags=tags, tweets=tweet_ids)


def remove(tags: Collection[int], tweet_id: int) -> None:
    if tags:
        sql.execute(_REMOVE, tags=tags, tweet=tweet_id)


def newest(tags: Collection[int], count: int, before: int = TOP) -> list[int]:
    return sql.column(_OF_ALL.format(order="DESC"), tags=tags, above=0, below=before, count=count)


def newest_of_each(tags: Collection[int], count: int) -> dict[int, list[int]]:
    return dict(sql.rows(_NEWEST_OF_EACH, tags=tags, above=0, below=TOP, count=count))


def oldest(tags: Collection[int], bounds: Bounds, count: int) -> list[int]:
    statement = _OF_ALL.format(order="ASC")
    return sql.column(statement, tags=tags, above=bounds.above, below=bounds.below, count=count)


def uses_below(before: int, count: int) -> tuple[list[tuple[int, int]], int | None]:
    """Read from so many tweets themselves. Also the id to go on below, if there may be more."""
    rows = sql.named(_STRIDE, before=before, count=count)
    uses = [
        (tag, row.id)
        for row in rows
        if row.tags
        for tag in keys_in({"hashtags": msgspec.json.decode(row.tags)})
    ]
    return uses, rows[-1].id if len(rows) == count else None
