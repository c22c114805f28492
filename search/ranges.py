"""Search results and the public timeline between tweet ids, for clients without cursors."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import partial

from accounts.cache import Viewer
from core import sql
from core.paging import cursors, ranges
from core.paging.cursors import TOP, Page
from core.paging.ranges import Bounds, Stretch
from core.times import to_unix_ms
from idgen import Snowflake
from search import engine, engines, public, scan
from search.engine import Place
from search.query import Query
from tweets.cache import TWEETS
from tweets.hydration import ShownTweet

# Going up, this many matches are looked through for the oldest.
POOL = 2000

_KIND = "search.range"
_NTH_TWEET = """
    SELECT id FROM tweets_tweet WHERE id > %(above)s AND id < %(below)s
    ORDER BY id OFFSET %(count)s - 1 LIMIT 1
"""


def of_public(
    viewer: Viewer, bounds: Bounds, wanted: Callable[[ShownTweet], bool] | None = None
) -> Stretch[ShownTweet]:
    def descend(bounds: Bounds) -> Stretch[ShownTweet]:
        limit = scan.REFILL_SIZE if wanted else bounds.limit
        page = public.below(viewer, bounds.below, limit, kind=_KIND)
        items = list(filter(wanted, page.items))
        return ranges.cut(bounds, items, _id, _resume_at(page))

    return ranges.gather(ranges.both_ways(descend, _nth_tweet, _id), bounds)


def of_query(viewer: Viewer, query: Query, bounds: Bounds) -> Stretch[ShownTweet]:
    def find(above: int, before: Place, count: int) -> engine.Found[Place]:
        since_ms = max(query.since_ms, _place(above).posted_ms if above else 0)
        return engines.current().find(replace(query, since_ms=since_ms), before, count)

    def descend(bounds: Bounds) -> Stretch[ShownTweet]:
        start, finder = _place(bounds.below), partial(find, bounds.above)
        page = scan.page(viewer, finder, kind=_KIND, start=start, limit=bounds.limit)
        return ranges.cut(bounds, page.items, _id, _resume_at(page))

    def ceiling(bounds: Bounds, count: int) -> int | None:
        top = None
        found = find(bounds.above, _place(bounds.below), POOL)
        # An engine only goes down. With too many matches for that, a slice of all tweets will do.
        if found.reached and (top := _nth_tweet(bounds, POOL // 2)):
            found = find(bounds.above, _place(top + 1), POOL)
        if found.reached:
            return _nth_tweet(bounds, count)
        ids = sorted(place.tweet_id for place in found.places if place.tweet_id > bounds.above)
        return ids[count - 1] if len(ids) > count else top

    return ranges.gather(ranges.both_ways(descend, ceiling, _id), bounds)


def _place(tweet_id: int) -> Place:
    """Where an id stands in time, whether or not a tweet has it."""
    if tweet_id == TOP:
        return engine.START
    if tweet := TWEETS.get(tweet_id):
        return Place(max(0, to_unix_ms(datetime.fromisoformat(tweet.created_at))), tweet_id)
    return Place(Snowflake.from_int(tweet_id).unix_ms, tweet_id)


def _nth_tweet(bounds: Bounds, count: int) -> int | None:
    found = sql.column(_NTH_TWEET, above=bounds.above, below=bounds.below, count=count)
    return next(iter(found), None)


def _resume_at(page: Page[ShownTweet]) -> int | None:
    cursor = page.next_cursor
    return cursors.decode(_KIND, cursor, sizes=range(1, 3))[-1] if cursor else None


def _id(shown: ShownTweet) -> int:
    return shown.tweet.id
