"""The home timeline: its one definition, whichever store the candidates come from."""

import math
import time
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from accounts.cache import Viewer, viewer_of
from core.cache.generation import Cache
from core.paging.bounds import TOP, Bounds, Page
from core.paging.scan import Scan, Source
from timelines import candidates, queries, windows
from tweets import paging
from tweets.cache import CachedTweet
from tweets.hydration import Hydrator, ShownTweet, hydrate
from tweets.store import candidates as store
from tweets.visibility import is_muted

# A retweet is dropped if one of this many entries just older than it shows the same tweet.
REPEAT_SPAN = 40
# In paging by id: how many more scans may try to settle whether a retweet is a repeat.
MAX_RESCANS = 2
# The horizon lies at least this far in the past.
STALL_SECONDS = 1.0


class Position(NamedTuple):
    before: int = TOP
    since: int = 0
    # Entries above `before` that are still to be shown: a retweet that could not be judged within
    # one request's budget, and those found after it.
    held: tuple[int, ...] = ()


@dataclass
class HomeSource(candidates.WindowSource):
    """The reader's own window, and that of each celebrity whom they follow."""

    reader: Viewer
    is_polled = True

    def keys(self, cache: Cache) -> list[str]:
        merged = [windows.author_key(cache, author) for author in self.reader.merging]
        return [windows.home_key(cache, self.reader.id), *merged]

    def load(self, cache: Cache, keys: list[str]) -> dict[str, list[int]]:
        reader, ids = self.reader, {}
        if authors := [each for each in reader.merging if windows.author_key(cache, each) in keys]:
            for author, newest in store.newest_of_each(authors, windows.CAP).items():
                ids[windows.author_key(cache, author)] = newest
        if (home := windows.home_key(cache, reader.id)) in keys:
            # From Postgres, not the cached viewer, which may predate the follow that made this
            # build necessary.
            ids[home] = store.newest(queries.pushed_authors(reader.id, reader.merging), windows.CAP)
        return ids

    def query(self, before: int, count: int) -> list[int]:
        return store.newest([self.reader.id, *self.reader.following], count, before)


def belongs_in_home(viewer: Viewer, tweet: CachedTweet) -> bool:
    """Asked of tweets that the viewer may see."""
    is_own = tweet.author_id == viewer.id
    if not is_own and tweet.author_id not in viewer.following:
        return False
    if tweet.imported or is_muted(viewer, tweet):
        return False
    if tweet.reply_to is None or is_own:
        return True
    answered = tweet.reply_to.author_id
    return answered in (viewer.id, tweet.author_id) or answered in viewer.following


def read(
    viewer: Viewer, start: Position, limit: int, viewer_as_of: float = math.inf
) -> tuple[Page[ShownTweet, Position], int]:
    """A page, and the `since` of the next poll.

    `viewer_as_of` is a monotonic time from before the viewer was loaded.
    """
    source = HomeSource(viewer)
    page = _read(viewer, source, start, limit)
    # A viewer from before the horizon may not know of an author whose tweets lie below it.
    has_stalled = time.monotonic() - viewer_as_of > STALL_SECONDS
    if has_stalled and viewer_of(viewer.id) != viewer:
        return page, start.since
    return page, max(start.since, source.horizon or 0)


def between(viewer: Viewer, bounds: Bounds) -> Page[ShownTweet, int]:
    """The same list, for clients that page and poll by tweet id."""

    def read_down(part: Bounds) -> Page[ShownTweet, int]:
        source = HomeSource(viewer)
        page = _read_by_id(viewer, source, part)
        # The next poll starts from this one's newest id. Above the horizon a lower id may still be
        # on its way to the window, and would then be skipped for good.
        if part.above and max(page.keys, default=0) > (source.horizon or 0):
            return _read_by_id(viewer, source.from_postgres, part)
        return page

    def nth_oldest(part: Bounds, count: int) -> int | None:
        with candidates.concurrency_limit():
            return store.nth_oldest([viewer.id, *viewer.following], part, count)

    return paging.between(bounds, read_down, nth_oldest)


def _read_by_id(viewer: Viewer, source: Source[int, int], bounds: Bounds) -> Page[ShownTweet, int]:
    items: list[ShownTweet] = []
    start = Position(bounds.below, bounds.above)
    for _ in range(1 + MAX_RESCANS):
        page = _read(viewer, source, start, bounds.limit - len(items))
        items += page.items
        if page.next is None or not page.next.held:
            return bounds.clip(items, paging.id_of, page.next.before if page.next else None)
        start = page.next
    # An id cannot carry the held entries to the next page, and a repeat is better than a gap.
    return bounds.clip(items + hydrate(viewer, start.held), paging.id_of, start.before)


def _read(
    viewer: Viewer, source: Source[int, int], start: Position, limit: int
) -> Page[ShownTweet, Position]:
    hydrator, since = Hydrator(viewer), start.since
    keep = partial(hydrator.visible, wanted=partial(belongs_in_home, viewer))
    scan = Scan(source, keep, start.before, candidates.BUDGET, limit + REPEAT_SPAN)
    # Only the check for repeats reads on below `since`.
    newer = candidates.down_to(since, source)
    entries: list[CachedTweet] = []
    index = 0
    with candidates.concurrency_limit():
        if start.held:
            scan.found += keep(start.held)
        while len(entries) < limit and scan.reach(index, newer):
            entry = scan.found[index]
            if entry.id <= since or (is_repeat := _is_repeat(scan, index)) is None:
                break
            if not is_repeat:
                entries.append(entry)
            index += 1
        items = hydrator.show(entries)
    left, before = scan.found[index:], scan.next or 0
    if (left[0].id if left else before - 1) <= since:
        return Page(items)
    if len(entries) == limit:
        return Page(items, Position(entries[-1].id, since))
    return Page(items, Position(before, since, tuple(entry.id for entry in left)))


def _is_repeat(scan: Scan[int, CachedTweet, int], index: int) -> bool | None:
    """Is this entry a retweet of something just below it? None if the budget ran out first."""
    original = scan.found[index].retweet_of
    if original is None:
        return False
    has_seen_all = scan.reach(index + REPEAT_SPAN) or scan.next is None
    older = scan.found[index + 1 : index + 1 + REPEAT_SPAN]
    if original.id in [entry.original_id for entry in older]:
        return True
    return False if has_seen_all else None
