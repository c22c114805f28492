"""The cached records of tweets and of accounts' marks, and the handlers that refresh them."""

from collections.abc import Collection
from typing import Any

import msgspec

from accounts.audiences import RESTRICTED, Audience
from accounts.cache import PROFILES
from attachments import media
from attachments.events import TweetMediaChanged
from attachments.media import Media
from core.cache import records
from core.cache.records import Records
from core.times import rfc3339
from idgen import base62
from tweets.events import BookmarksChanged, LikeChanged, TweetChanged
from tweets.polls import definition as polls
from tweets.store import loading, marks
from tweets.store.content import mentioned_in

MARKS_KEPT = 500


class Link(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """Another tweet, with its author, so that rules can run before it is fetched."""

    id: int
    author_id: int


class CachedTweet(msgspec.Struct, frozen=True, array_like=True, gc=False, cache_hash=True):
    """A field with the name of a column of `Tweet` is loaded from that column."""

    id: int
    short_id: str  # Base62, for its link. Cached because encoding it on each read is slow.
    original_id: int  # Its own id, unless it is a retweet.
    author_id: int
    created_at: str
    edited_at: str | None
    is_deleted: bool  # Or taken down.
    text: str
    entities: bytes  # JSON, decoded only when the tweet is shown. Empty if there are none.
    content_warning: str
    sensitive: bool
    language: str
    audience: Audience
    quote_policy: str
    # Those that it mentions, if its audience is restricted. Otherwise empty.
    mentioned: tuple[int, ...]
    imported: bool
    conversation_id: int
    reply_to: Link | None
    retweet_of: Link | None
    # The tweet that it quotes. For a retweet, the one that its original quotes.
    quotes: Link | None
    is_quote_revoked: bool
    like_count: int
    retweet_count: int
    reply_count: int
    quote_count: int
    media: tuple[Media, ...] = ()
    poll: polls.Poll | None = None
    metadata: str = ""


class Marks(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """What an account has liked, retweeted and bookmarked. Complete from the id `floor` up."""

    liked: frozenset[int]
    retweeted: frozenset[int]
    bookmarked: frozenset[int]
    floor: int


def _load_tweets(ids: Collection[int]) -> dict[int, CachedTweet]:
    fields = [
        name for name in CachedTweet.__struct_fields__ if name not in ("short_id", "mentioned")
    ]
    return {row.id: _cached(row) for row in loading.for_cache(ids, fields)}


def _cached(row: Any) -> CachedTweet:
    is_addressed = row.entities and row.audience in RESTRICTED
    converted = {
        "audience": Audience(row.audience),
        "mentioned": tuple(mentioned_in(msgspec.json.decode(row.entities))) if is_addressed else (),
        "short_id": base62.encode(row.id),
        "created_at": rfc3339(row.created_at),
        "edited_at": row.edited_at and rfc3339(row.edited_at),
        "entities": row.entities.encode(),
        "reply_to": row.reply_to and Link(*row.reply_to),
        "retweet_of": row.retweet_of and Link(*row.retweet_of),
        "quotes": row.quotes and Link(*row.quotes),
        "media": media.decode(row.media),
        "poll": row.poll and polls.decode(row.poll),
    }
    return CachedTweet(**row._asdict() | converted)


def _load_marks(user_ids: Collection[int]) -> dict[int, Marks]:
    loaded = {}
    for row in marks.newest(user_ids, MARKS_KEPT):
        lists = row.liked, row.retweeted, row.bookmarked
        floor = max((ids[-1] for ids in lists if len(ids) == MARKS_KEPT), default=0)
        loaded[row.user_id] = _marks(row, floor)
    return loaded


def _marks(row: Any, floor: int) -> Marks:
    return Marks(frozenset(row.liked), frozenset(row.retweeted), frozenset(row.bookmarked), floor)


TWEETS = Records("tweet", CachedTweet, _load_tweets)
MARKS = Records("marks", Marks, _load_marks, is_kept_encoded=True)


def marks_among(user_id: int, tweet_ids: Collection[int]) -> Marks:
    """From Postgres, for tweets below the floor of the cached marks."""
    return _marks(marks.all_among(user_id, tweet_ids), floor=0)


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
