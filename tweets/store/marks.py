"""An account's marks: which tweets it has liked, bookmarked or retweeted."""

from collections.abc import Collection, Iterator, Mapping
from datetime import datetime
from typing import Any, Literal

from django.utils import timezone

from core import shards, sql
from eventfeed import recording
from eventfeed.models import Type
from tweets.store import layout

# A retweet is a tweet, and is written by `tweets.store.rows`.
Kind = Literal["like", "bookmark"]

_NEW_ONES = "ON CONFLICT DO NOTHING RETURNING tweet_id"
_ADD = f"""
    INSERT INTO tweets_{{}} (user_id, tweet_id, created_at)
    SELECT %(user)s, id, coalesce(made_at, statement_timestamp())
    FROM unnest(%(ids)s::bigint[], %(times)s::timestamptz[]) mark(id, made_at)
    {_NEW_ONES}
"""
_REMOVE = """
    DELETE FROM tweets_{} WHERE user_id = %(user)s AND tweet_id = ANY(%(ids)s) RETURNING tweet_id
"""
_OLDEST = """
    SELECT id, tweet_id, created_at FROM tweets_{}
    WHERE user_id = ANY(ARRAY[%(user)s::bigint]) AND id > %(after)s
    ORDER BY user_id, id LIMIT %(count)s
"""
_NEWEST_OF_ONE = """
    ARRAY(SELECT tweet_id FROM tweets_like WHERE user_id = {0}
          ORDER BY tweet_id DESC LIMIT %(count)s) liked,
    ARRAY(SELECT retweet_of_id FROM <by author>
          WHERE author_id = {0} AND retweet_of_id IS NOT NULL AND deleted_at IS NULL
          ORDER BY retweet_of_id DESC LIMIT %(count)s) retweeted,
    ARRAY(SELECT tweet_id FROM tweets_bookmark WHERE user_id = {0}
          ORDER BY tweet_id DESC LIMIT %(count)s) bookmarked
"""
_NEWEST = sql.Prepared(f"""
    SELECT id AS user_id, {_NEWEST_OF_ONE.format("account.id")}
    FROM unnest(%(ids)s::bigint[]) account(id)
""")
_NEWEST_ON_A_SHARD = f"SELECT %(id)s::bigint AS user_id, {_NEWEST_OF_ONE.format('%(id)s')}"
_AMONG = "SELECT tweet_id FROM tweets_{} WHERE user_id = %(user)s AND tweet_id = ANY(%(ids)s)"
_ALL_AMONG = f"""
    SELECT ARRAY({_AMONG.format("like")}) liked, ARRAY({_AMONG.format("bookmark")}) bookmarked,
        ARRAY(SELECT retweet_of_id FROM <by author> WHERE author_id = %(user)s
              AND retweet_of_id = ANY(%(ids)s) AND deleted_at IS NULL) retweeted
"""


def add(kind: Kind, user_id: int, times: Mapping[int, datetime | None]) -> list[int]:
    """`times` has each tweet's id, and when it was marked (None for now). Returns the new ones."""
    if shards.are_on():
        now, columns = timezone.now(), ("user_id", "tweet_id", "created_at")
        new = [(user_id, tweet_id, made_at or now) for tweet_id, made_at in times.items()]
        added = sql.insert(f"tweets_{kind}", columns, new, _NEW_ONES)
    else:
        insert = sql.Prepared(_ADD.format(kind))
        added = sql.column(insert, user=user_id, ids=list(times), times=list(times.values()))
    _record(kind, Type.LIKE_CREATED, user_id, added)
    return added


def remove(kind: Kind, user_id: int, tweet_ids: Collection[int]) -> bool:
    """False if there was none to remove."""
    removed = sql.column(sql.Prepared(_REMOVE.format(kind)), user=user_id, ids=tweet_ids)
    _record(kind, Type.LIKE_DELETED, user_id, removed)
    return bool(removed)


def among(kind: Kind, user_id: int, tweet_ids: Collection[int]) -> list[int]:
    """Those of these tweets that the account has marked."""
    return sql.column(sql.Prepared(_AMONG.format(kind)), user=user_id, ids=tweet_ids)


def all_among(user_id: int, tweet_ids: Collection[int]) -> Any:
    """A row of `liked`, `retweeted` and `bookmarked`, each a list of some of these tweets."""
    return sql.named(layout.fitted(_ALL_AMONG), user=user_id, ids=tweet_ids)[0]


def newest(user_ids: Collection[int], count: int) -> list[Any]:
    """For each `user_id`, the same lists with the highest `count` tweet ids, highest first."""
    if shards.are_on():
        statement = layout.fitted(_NEWEST_ON_A_SHARD)
        return [sql.named(statement, id=each, count=count)[0] for each in user_ids]
    return sql.named(layout.fitted(_NEWEST), ids=user_ids, count=count)


def pages(kind: Kind, user_id: int, size: int) -> Iterator[list[Any]]:
    """All of an account's, in the order they were made: rows of `tweet_id` and `created_at`."""
    after = 0
    while page := sql.named(_OLDEST.format(kind), user=user_id, after=after, count=size):
        yield page
        after = page[-1].id


def _record(kind: Kind, event: Type, user_id: int, tweet_ids: list[int]) -> None:
    if kind == "like":  # Bookmarks are private.
        recording.record_many(event, ({"tweet_id": i, "user_id": user_id} for i in tweet_ids))
