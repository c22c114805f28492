"""Lists of tweets out of the index."""

from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import datetime
from functools import partial
from operator import attrgetter
from typing import TypeVar

from accounts.cache import Profile, Viewer
from core.paging.bounds import TOP, Bounds, Page
from core.paging.scan import Source
from core.text.words import fold
from core.times import to_unix_ms
from idgen import Snowflake
from search import engines, ranking, syntax
from search.engine import START, Position
from search.query import Query
from search.ranking import Rank
from tweets import paging
from tweets.cache import TWEETS, CachedTweet
from tweets.hydration import ShownTweet
from tweets.store import hashtags
from tweets.store.candidates import nth_oldest_of_all
from tweets.visibility import is_listed_by_tag, is_searchable

P = TypeVar("P", Position, Rank)

Rule = Callable[[Viewer, CachedTweet, Profile], bool]

# Reading upwards looks through this many matches for the oldest.
POOL = 2000


def latest(
    viewer: Viewer, typed: str, limit: int, start: Position | None = None
) -> Page[ShownTweet, Position]:
    source = partial(engines.current().find, syntax.parse(typed))
    return _page(viewer, source, start or START, limit)


def tagged(
    viewer: Viewer, tag: str, limit: int, start: Position | None = None
) -> Page[ShownTweet, Position]:
    source = partial(_find, syntax.hashtag(tag), [syntax.hashtag_name(tag)])
    return _page(viewer, source, start or START, limit, is_listed_by_tag)


def top(viewer: Viewer, typed: str, limit: int, start: Rank | None) -> Page[ShownTweet, Rank]:
    return _page(viewer, partial(ranking.find, syntax.parse(typed)), start or ranking.START, limit)


def between(
    viewer: Viewer,
    query: Query,
    bounds: Bounds,
    rule: Rule = is_searchable,
    tags: Collection[str] = (),
) -> Page[ShownTweet, int]:
    """Matches in order of time, for clients that page by tweet id.

    The newest tweets with any of `tags` are offered too, so `rule` must check that they match.
    """

    def find(above: int, before: Position, count: int) -> Page[Position, Position]:
        since_ms = max(query.since_ms, _position(above).posted_ms if above else 0)
        return _find(replace(query, since_ms=since_ms), tags, before, count)

    def read_down(part: Bounds) -> Page[ShownTweet, int]:
        page = _page(viewer, partial(find, part.above), _position(part.below), part.limit, rule)
        return Page(page.items, page.next.tweet_id if page.next else None)

    def nth_oldest(part: Bounds, count: int) -> int | None:
        top_id = None
        found = find(part.above, _position(part.below), POOL)
        # An engine only reads downwards. If there are too many matches, narrow the range of ids.
        if found.next and (top_id := nth_oldest_of_all(part, POOL // 2)):
            found = find(part.above, _position(top_id + 1), POOL)
        if found.next:
            return nth_oldest_of_all(part, count)
        ids = sorted(each.tweet_id for each in found.items if each.tweet_id > part.above)
        return ids[count - 1] if len(ids) > count else top_id

    return paging.between(bounds, read_down, nth_oldest)


def _find(
    query: Query, tags: Collection[str], before: Position, count: int
) -> Page[Position, Position]:
    """The top of a hashtag's timeline also has the tweets that no worker has indexed yet."""
    found = engines.current().find(query, before, count)
    if not tags or before != START:
        return found
    ids = hashtags.newest([hashtags.key(fold(tag)) for tag in tags], count)
    lowest = max(Position(query.since_ms, 0), found.next or Position(0, 0))
    used = (Position(Snowflake.from_int(each).unix_ms, each) for each in ids)
    merged = sorted({*found.items, *(each for each in used if each >= lowest)}, reverse=True)
    return Page(merged[:count], merged[count - 1] if len(merged) > count else found.next)


def _page(
    viewer: Viewer, source: Source[P, P], start: P, limit: int, rule: Rule = is_searchable
) -> Page[ShownTweet, P]:
    def is_listed(shown: ShownTweet) -> bool:
        return rule(viewer, shown.tweet, shown.author)

    return paging.discover(viewer, source, start, limit, attrgetter("tweet_id"), is_listed)


def _position(tweet_id: int) -> Position:
    """An id that no tweet has is placed by the time in its bits."""
    if tweet_id == TOP:
        return START
    if tweet := TWEETS.get(tweet_id):
        return Position(max(0, to_unix_ms(datetime.fromisoformat(tweet.created_at))), tweet_id)
    return Position(Snowflake.from_int(tweet_id).unix_ms, tweet_id)
