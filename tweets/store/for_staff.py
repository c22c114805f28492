"""Tweets for the admin and the operator's commands, which show hidden ones too.

A mentioned-only tweet is shown only if its id is among `reported`, a subquery of ids.
"""

from collections.abc import Collection
from typing import Any

from django.db.models import Q, QuerySet

from core import shards
from tweets.models import LIVE, MENTIONED_ONLY, Tweet
from tweets.store.lookups import along_index, newest_by

STATES = {"All": LIVE, "Taken down": Q(taken_down=True)}


def originals(reported: QuerySet[Any, Any]) -> QuerySet[Tweet]:
    """All but retweets, each with its author."""
    return _with_authors(_shown(reported).filter(retweet_of=None))


def by_id(ids: Collection[int]) -> dict[int, Tweet]:
    return _with_authors(Tweet.objects.all()).in_bulk(ids)


def with_ids(tweets: QuerySet[Tweet], ids: Collection[int]) -> QuerySet[Tweet]:
    return tweets.filter(id__in=ids)


def newest_ids(author_id: int, count: int, reported: QuerySet[Any, Any]) -> list[int]:
    own = newest_by(originals(reported).filter(LIVE), author_id)
    return list(own.values_list("id", flat=True)[:count])


def first_reply_ids(tweet_id: int, count: int, reported: QuerySet[Any, Any]) -> list[int]:
    replies = along_index(_shown(reported).exclude(reply_to=None), "reply_to_id", tweet_id)
    return list(replies.values_list("id", flat=True)[:count])


def _shown(reported: QuerySet[Any, Any]) -> QuerySet[Tweet]:
    return Tweet.objects.filter(~MENTIONED_ONLY | Q(id__in=reported))


def _with_authors(tweets: QuerySet[Tweet]) -> QuerySet[Tweet]:
    """For a join, Citus would send every account to the workers."""
    return tweets.prefetch_related("author") if shards.are_on() else tweets.select_related("author")
