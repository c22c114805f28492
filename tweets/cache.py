"""What reads need to know about tweets, as cached records, and the handlers that renew them."""

from collections.abc import Collection
from typing import Any

import msgspec

from accounts.cache import PROFILES
from attachments import media
from attachments.events import TweetMediaChanged
from attachments.media import Media
from core import sql
from core.cache import records
from core.cache.records import Records
from core.times import rfc3339
from idgen import base62
from tweets.events import BookmarksChanged, LikeChanged, TweetChanged

MARKS_KEPT = 500


class Link(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """Another tweet, with its author, so that rules can run before it is fetched."""

    id: int
    author_id: int


class CachedTweet(msgspec.Struct, frozen=True, array_like=True, gc=False):
    id: int
    short_id: str  # For its link. Working it out for each reader would take longer.
    original_id: int  # Its own id, unless it is a retweet.
    author_id: int
    created_at: str
    is_deleted: bool  # Or taken down.
    text: str
    entities: bytes  # JSON, left unread until the tweet is shown. Empty if there are none.
    content_warning: str
    sensitive: bool
    imported: bool
    conversation_id: int
    reply_to: Link | None
    retweet_of: Link | None
    # The quoted tweet on display: its own, or for a retweet the original's.
    quotes: Link | None
    like_count: int
    retweet_count: int
    reply_count: int
    quote_count: int
    media: tuple[Media, ...] = ()


class Marks(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """What an account has liked, retweeted and bookmarked. Complete from the id `floor` up."""

    liked: frozenset[int]
    retweeted: frozenset[int]
    bookmarked: frozenset[int]
    floor: int


_TWEETS = f"""
    SELECT t.id, t.author_id, t.created_at, t.deleted_at IS NOT NULL OR t.taken_down, t.text,
        coalesce(t.entities::text, ''),
        t.content_warning, t.sensitive OR t.marked_sensitive, t.imported, t.conversation_id,
        parent.id, parent.author_id, original.id, original.author_id, quoted.id, quoted.author_id,
        counts.*, {media.of_tweet_sql("t.id")}
    FROM tweets_tweet t
    LEFT JOIN tweets_tweet parent ON parent.id = t.reply_to_id
    LEFT JOIN tweets_tweet original ON original.id = t.retweet_of_id
    LEFT JOIN tweets_tweet quoted ON quoted.id = coalesce(t.quote_of_id, original.quote_of_id),
    LATERAL (
        SELECT sum(likes), sum(retweets), sum(replies), sum(quotes)
        FROM tweets_countershard WHERE tweet_id = t.id
    ) counts
    WHERE t.id = ANY(%(ids)s)
"""
_NEWEST_MARKS = """
    SELECT id,
        ARRAY(SELECT tweet_id FROM tweets_like WHERE user_id = account.id
              ORDER BY tweet_id DESC LIMIT %(kept)s),
        ARRAY(SELECT retweet_of_id FROM tweets_tweet
              WHERE author_id = account.id AND retweet_of_id IS NOT NULL AND deleted_at IS NULL
              ORDER BY retweet_of_id DESC LIMIT %(kept)s),
        ARRAY(SELECT tweet_id FROM tweets_bookmark WHERE user_id = account.id
              ORDER BY tweet_id DESC LIMIT %(kept)s)
    FROM unnest(%(ids)s::bigint[]) account(id)
"""
_MARKS_AMONG = """
    SELECT
        ARRAY(SELECT tweet_id FROM tweets_like
              WHERE user_id = %(user)s AND tweet_id = ANY(%(ids)s)),
        ARRAY(SELECT retweet_of_id FROM tweets_tweet
              WHERE author_id = %(user)s AND retweet_of_id = ANY(%(ids)s) AND deleted_at IS NULL),
        ARRAY(SELECT tweet_id FROM tweets_bookmark
              WHERE user_id = %(user)s AND tweet_id = ANY(%(ids)s))
"""


def _load_tweets(ids: Collection[int]) -> dict[int, CachedTweet]:
    tweets = {}
    for row in sql.rows(_TWEETS, ids=ids):
        tweet_id, author_id, created_at, is_deleted, text, entities = row[:6]
        links = [Link(row[i], row[i + 1]) if row[i] else None for i in (10, 12, 14)]
        counts = [count or 0 for count in row[16:20]]
        names = tweet_id, base62.encode(tweet_id), row[12] or tweet_id
        head = *names, author_id, rfc3339(created_at), is_deleted, text, entities.encode()
        tail: list[Any] = [*links, *counts, media.decode(row[20])]
        tweets[tweet_id] = CachedTweet(*head, *row[6:10], *tail)
    return tweets


def _load_marks(user_ids: Collection[int]) -> dict[int, Marks]:
    marks = {}
    for user_id, *kinds in sql.rows(_NEWEST_MARKS, ids=user_ids, kept=MARKS_KEPT):
        floor = max((ids[-1] for ids in kinds if len(ids) == MARKS_KEPT), default=0)
        liked, retweeted, bookmarked = map(frozenset, kinds)
        marks[user_id] = Marks(liked, retweeted, bookmarked, floor)
    return marks


TWEETS = Records("tweet", CachedTweet, _load_tweets)
MARKS = Records("marks", Marks, _load_marks)


def marks_among(user_id: int, tweet_ids: Collection[int]) -> Marks:
    """From Postgres, for tweets below the floor of the cached marks."""
    (kinds,) = sql.rows(_MARKS_AMONG, user=user_id, ids=tweet_ids)
    liked, retweeted, bookmarked = map(frozenset, kinds)
    return Marks(liked, retweeted, bookmarked, floor=0)


def refresh_tweet(event: TweetChanged) -> None:
    records.refresh(
        TWEETS.batch([event.tweet_id, *event.counted_in]),
        PROFILES.batch([event.author_id]),
        MARKS.batch([event.author_id] if event.is_retweet else []),
    )


def refresh_media(event: TweetMediaChanged) -> None:
    TWEETS.refresh(event.tweet_id)


def refresh_like(event: LikeChanged) -> None:
    records.refresh(TWEETS.batch([event.tweet_id]), MARKS.batch([event.user_id]))


def refresh_bookmarks(event: BookmarksChanged) -> None:
    MARKS.refresh(event.user_id)
