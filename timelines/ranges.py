"""Homes and user timelines between tweet ids, for clients that know nothing of cursors."""

from collections.abc import Callable, Collection
from functools import partial

from accounts import access
from accounts.cache import Viewer
from core import sql
from core.paging import ranges
from core.paging.cursors import PageRequest
from core.paging.ranges import Bounds, Stretch
from timelines import home, queries
from timelines.candidates import Batch, Candidates
from timelines.scan import Scan, sparing_postgres
from tweets.cache import CachedTweet
from tweets.hydration import ShownTweet, hydrate

# How many more scans a retweet gets, if one did not settle whether it is a repeat.
MAX_RESCANS = 2

_OLDEST_OF_ONE = """
    SELECT id FROM tweets_tweet
    WHERE author_id = ANY(ARRAY[author]) AND deleted_at IS NULL AND {only}
        AND id > %(above)s AND id < %(below)s
    ORDER BY author_id, id LIMIT {limit}
"""
# The oldest `count` tweets can only be by the `count` authors whose first comes soonest.
_NTH_OLDEST = f"""
    SELECT id FROM (
        SELECT author FROM unnest(%(authors)s::bigint[]) author,
        LATERAL ({_OLDEST_OF_ONE.format(only="{only}", limit=1)}) first ORDER BY id LIMIT %(count)s
    ) soonest, LATERAL ({_OLDEST_OF_ONE.format(only="{only}", limit="%(count)s")}) tweet
    ORDER BY id OFFSET %(count)s - 1 LIMIT 1
"""


def of_home(viewer: Viewer, bounds: Bounds) -> Stretch[ShownTweet]:
    def ceiling(bounds: Bounds, count: int) -> int | None:
        return _nth_oldest([viewer.id, *viewer.following], bounds, count, only="NOT imported")

    return ranges.gather(ranges.both_ways(partial(_down_home, viewer), ceiling, _id), bounds)


def of_author(
    viewer: Viewer, author_id: int, bounds: Bounds, wanted: Callable[[CachedTweet], bool]
) -> Stretch[ShownTweet]:
    def descend(bounds: Bounds) -> Stretch[ShownTweet]:
        candidates = Candidates.of_author(author_id)
        scan = Scan(viewer, candidates, before=bounds.below, expected=bounds.limit, wanted=wanted)
        with sparing_postgres():
            is_full = scan.reach(bounds.limit - 1, above=bounds.above)
            entries = scan.entries[: bounds.limit]
            items = scan.show(entries)
        resume_at = entries[-1].id if is_full else scan.before
        has_more = scan.has_more(len(entries), above=bounds.above)
        return ranges.cut(bounds, items, _id, resume_at if has_more else None)

    access.open_profile(viewer, author_id)
    return ranges.gather(ranges.both_ways(descend, partial(_nth_oldest, [author_id]), _id), bounds)


class _Committed(Candidates):
    """A home's candidates from Postgres, whether or not fan-out has delivered them."""

    def __init__(self, reader: Viewer) -> None:
        super().__init__(reader=reader, merged=())
        self._authors = [reader.id, *reader.following]

    def below(self, before: int, count: int) -> Batch:
        ids = queries.newest(self._authors, count, before)
        return Batch(ids, is_last=len(ids) < count)


def _down_home(viewer: Viewer, bounds: Bounds) -> Stretch[ShownTweet]:
    candidates = Candidates.of_home(viewer)
    found = _read_home(viewer, bounds, candidates)
    # The next poll starts from this one's newest id. Above the horizon a lower id may still be on
    # its way to the window, and would then be skipped for good.
    if bounds.above and found.newest > (candidates.horizon or 0):
        return _read_home(viewer, bounds, _Committed(viewer))
    return found


def _read_home(viewer: Viewer, bounds: Bounds, candidates: Candidates) -> Stretch[ShownTweet]:
    items: list[ShownTweet] = []
    rest = home.Position(bounds.below, bounds.above)
    for _ in range(1 + MAX_RESCANS):
        request = PageRequest(rest.cursor(), bounds.limit - len(items))
        page = home.read(viewer, request, candidates=candidates)
        items += page.items
        if page.next_cursor is None:
            return ranges.cut(bounds, items, _id, None)
        rest = home.Position.parse(page.next_cursor, None)
        if not rest.held:
            break
    else:  # An id cannot carry them to the next page, and a repeat is better than a gap.
        items += hydrate(viewer, rest.held)
    return ranges.cut(bounds, items, _id, rest.before)


def _nth_oldest(
    authors: Collection[int], bounds: Bounds, count: int, only: str = "true"
) -> int | None:
    with sparing_postgres():
        found = sql.column(
            _NTH_OLDEST.format(only=only),
            authors=authors,
            above=bounds.above,
            below=bounds.below,
            count=count,
        )
    return next(iter(found), None)


def _id(shown: ShownTweet) -> int:
    return shown.tweet.id
