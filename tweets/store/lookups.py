"""Reading tweets as they are stored, hidden ones too. To show one, use `tweets.hydration`."""

from collections.abc import Collection, Iterator
from typing import Any

from django.db.models import BooleanField, Q, QuerySet
from django.db.models.expressions import RawSQL

from accounts.audiences import Audience
from core import shards, sql
from tweets.models import LIVE, Tweet
from tweets.store import layout

_AUTHORS = sql.Prepared("SELECT id, author_id FROM tweets_tweet WHERE id = ANY(%(ids)s)")
_PARENTS = """
    SELECT id, author_id, reply_to_id, deleted_at IS NULL AND NOT taken_down AS stands
    FROM tweets_tweet WHERE id = ANY(%(ids)s)
"""
_LOCK_LIVE = sql.Prepared(
    "SELECT id FROM tweets_tweet WHERE id = %(id)s AND deleted_at IS NULL FOR SHARE"
)
_HIGHEST_IDS = """
    SELECT start, (SELECT max(id) FROM tweets_tweet WHERE id >= start AND id < start + %(size)s)
    FROM unnest(%(starts)s::bigint[]) start
"""
_HIGHEST_IDS_ON_SHARDS = """
    SELECT start, max(id) FROM unnest(%(starts)s::bigint[]) start
    JOIN tweets_tweet ON id >= start AND id < start + %(size)s GROUP BY start
"""
# `+ 0` keeps the planner off the author's index, so that it uses the primary key.
_OWN = """
    SELECT id, conversation_id, deleted_at IS NULL AS is_live FROM tweets_tweet
    WHERE id = ANY(%(ids)s) AND author_id + 0 = %(author)s AND retweet_of_id IS NULL
"""
_RETWEET = """
    SELECT id FROM <by author>
    WHERE author_id = %(author)s AND retweet_of_id = %(original)s AND deleted_at IS NULL
"""
_NEWEST_BY = """
    SELECT id FROM <by author> WHERE author_id = ANY(ARRAY[%(author)s::bigint])
        AND deleted_at IS NULL
    ORDER BY author_id DESC, id DESC LIMIT %(count)s
"""


def get(tweet_id: int) -> Tweet | None:
    return Tweet.objects.filter(id=tweet_id).first()


def get_live(tweet_id: int) -> Tweet | None:
    return Tweet.objects.filter(LIVE, id=tweet_id).first()


def get_many(ids: Collection[int]) -> list[Tweet]:
    return list(Tweet.objects.filter(id__in=ids))


def author_ids(ids: Collection[int]) -> dict[int, int]:
    """By the id of the tweet."""
    return dict(sql.rows(_AUTHORS, ids=ids))


def nearest_own_above(author_id: int, tweet_ids: Collection[int], steps: int) -> dict[int, int]:
    """For each tweet, the first of the author's that stands, from itself up through its thread."""
    found, reached = {}, {each: each for each in tweet_ids}
    for _ in range(steps):
        if not reached:
            break
        rows = {row.id: row for row in sql.named(_PARENTS, ids=set(reached.values()))}
        walking, reached = reached, {}
        for start, row in ((start, rows[at]) for start, at in walking.items() if at in rows):
            if row.author_id == author_id and row.stands:
                found[start] = row.id
            elif row.reply_to_id:
                reached[start] = row.reply_to_id
    return found


def lock_if_live(tweet_id: int) -> bool:
    """False if it is deleted. Otherwise a delete waits for the open transaction to end."""
    return bool(sql.column(_LOCK_LIVE, id=tweet_id))


def retweet_by(author_id: int, original_id: int, *, or_deleted: bool = False) -> Tweet | None:
    """The author's retweet. With `or_deleted` and none live, the last one that was undone."""
    retweets = Tweet.objects.filter(author_id=author_id, retweet_of_id=original_id)
    if not shards.are_on():
        live = retweets.filter(LIVE).first()
    elif ids := sql.column(layout.fitted(_RETWEET), author=author_id, original=original_id):
        live = get(ids[0])
    else:
        live = None
    return live or (retweets.order_by("id").last() if or_deleted else None)


def shares_of(tweet_id: int, after: int, count: int) -> list[Tweet]:
    """Its live retweets and quotes above an id, oldest first."""
    live = Tweet.objects.filter(LIVE, id__gt=after).only("author_id", "retweet_of_id")
    found = [
        share
        for link in ("retweet_of_id", "quote_of_id")
        for share in along_index(live.filter(**{f"{link}__isnull": False}), link, tweet_id)[:count]
    ]
    return sorted(found, key=lambda share: share.id)[:count]


def newest_ids_by(author_id: int, count: int) -> list[int]:
    """Of live tweets and retweets."""
    return sql.column(layout.fitted(_NEWEST_BY), author=author_id, count=count)


def pages_by(author_id: int, size: int, *, public: bool) -> Iterator[list[Tweet]]:
    """An author's public tweets, or the others, oldest first. None is deleted or taken down."""
    is_public = Q(audience=Audience.PUBLIC)
    wanted = Tweet.objects.filter(LIVE, is_public if public else ~is_public, taken_down=False)
    own = along_index(wanted, "author_id", author_id)
    after = 0
    while page := list(own.filter(id__gt=after)[:size]):
        yield page
        after = page[-1].id


def highest_ids(starts: Collection[int], size: int) -> dict[int, int | None]:
    """The highest id in use in each range of `size` ids, by the start of the range."""
    statement = _HIGHEST_IDS_ON_SHARDS if shards.are_on() else _HIGHEST_IDS
    return dict.fromkeys(starts) | dict(sql.rows(statement, starts=starts, size=size))


def own_among(author_id: int, ids: Collection[int]) -> dict[int, Any]:
    """By id, the `conversation_id` and `is_live` of those that are the author's, bar retweets."""
    return {row.id: row for row in sql.named(_OWN, author=author_id, ids=ids)}


def newest_by(tweets: QuerySet[Tweet], author_id: int) -> QuerySet[Tweet]:
    return along_index(tweets, "author_id", author_id).order_by("-author_id", "-id")


def along_index(tweets: QuerySet[Tweet], column: str, value: int) -> QuerySet[Tweet]:
    """Those with this value, oldest first, in a form that uses the index on `(column, id)`."""
    # With `=`, the planner drops the column from the order and may walk the primary key.
    condition = f"tweets_tweet.{column} = ANY(ARRAY[%s::bigint])"
    return tweets.filter(RawSQL(condition, [value], BooleanField())).order_by(column, "id")
