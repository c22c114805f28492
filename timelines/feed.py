"""Timelines of many authors, such as home: merged, without repeated retweets, and polled."""

import math
import time
from abc import abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from accounts.cache import Viewer, viewer_of
from core.cache import generation, local
from core.cache.generation import Cache
from core.cache.prefetch import Pipeline
from core.paging.bounds import TOP, Bounds, Page
from core.paging.scan import Scan, Source
from timelines import candidates, windows
from tweets import paging
from tweets.cache import CachedTweet
from tweets.hydration import Hydrator, ShownTweet, hydrate
from tweets.store import candidates as store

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

    @property
    def is_poll(self) -> bool:
        return self.since > 0 and self.before == TOP and not self.held


@dataclass
class Feed(candidates.WindowSource):
    """One request's view of a feed. A subclass says whose tweets it has, and which of them."""

    viewer: Viewer
    is_polled = True

    @abstractmethod
    def authors(self) -> Collection[int]:
        """At least one."""

    @abstractmethod
    def belongs(self, tweet: CachedTweet) -> bool:
        """Visibility is checked apart from this."""

    def keep(self, hydrator: Hydrator, ids: Sequence[int]) -> list[CachedTweet]:
        """Those of a batch of candidates that are visible and belong."""
        return hydrator.visible(ids, self.belongs)

    def merged(self) -> Collection[int]:
        """The authors whose own windows are read."""
        return self.authors()

    def keys(self, cache: Cache) -> list[str]:
        return [windows.author_key(cache, author) for author in self.merged()]

    def load(self, cache: Cache, keys: list[str]) -> dict[str, list[int]]:
        authors = [each for each in self.merged() if windows.author_key(cache, each) in keys]
        newest = store.newest_of_each(authors, windows.CAP) if authors else {}
        return {windows.author_key(cache, author): ids for author, ids in newest.items()}

    def query(self, before: int, count: int) -> list[int]:
        return store.newest(self.authors(), count, before)

    def nth_oldest(self, bounds: Bounds, count: int) -> int | None:
        """As `paging.between` asks for it."""
        return store.nth_oldest(self.authors(), bounds, count)

    def read(
        self, start: Position, limit: int, viewer_as_of: float = math.inf
    ) -> tuple[Page[ShownTweet, Position], int]:
        """A page, and the `since` of the next poll.

        `viewer_as_of` is a monotonic time from before the viewer was loaded.
        """
        is_idle = self._has_nothing_new(start)
        page = Page([]) if is_idle else self._page(self.fetch, start, limit)
        # A viewer from before the horizon may not know of an author whose tweets lie below it.
        if time.monotonic() - viewer_as_of > STALL_SECONDS:
            local.finish()  # The process cache is only as fresh as that viewer.
            if viewer_of(self.viewer.id) != self.viewer:
                return page, start.since
        return page, max(start.since, self.horizon or 0)

    def first_read(self, cache: Cache, start: Position, limit: int) -> Pipeline:
        """What a page begins by asking of Redis."""
        count = 1 if start.is_poll else limit + REPEAT_SPAN + candidates.BUDGET.spare
        return self.commands(cache, start.before, count)

    def between(self, bounds: Bounds) -> Page[ShownTweet, int]:
        """The same list, for clients that page and poll by tweet id."""
        return paging.between(bounds, self._read_down, self._nth_oldest)

    def drops_as_repeat(self, retweet_id: int) -> bool:
        """For a retweet that belongs. From Postgres, as fan-out may not have caught up with it."""
        keep = partial(self.keep, Hydrator(self.viewer))
        scan = Scan(self.from_postgres, keep, retweet_id + 1, candidates.BUDGET, 1 + REPEAT_SPAN)
        return scan.reach(0) and scan.found[0].id == retweet_id and bool(_is_repeat(scan, 0))

    def _has_nothing_new(self, start: Position) -> bool:
        """Most polls end here, having read one id from each window."""
        if not (start.is_poll and generation.for_reading()):
            return False
        return max(self.fetch(TOP, 1).items, default=0) <= start.since

    def _read_down(self, bounds: Bounds) -> Page[ShownTweet, int]:
        if self._has_nothing_new(Position(bounds.below, bounds.above)):
            return Page([])
        page = self._page_by_id(self.fetch, bounds)
        # The next poll starts from this one's newest id. Above the horizon a lower id may still be
        # on its way to the window, and would then be skipped for good.
        if bounds.above and max(page.keys, default=0) > (self.horizon or 0):
            return self._page_by_id(self.from_postgres, bounds)
        return page

    def _nth_oldest(self, bounds: Bounds, count: int) -> int | None:
        with candidates.concurrency_limit():
            return self.nth_oldest(bounds, count)

    def _page_by_id(self, source: Source[int, int], bounds: Bounds) -> Page[ShownTweet, int]:
        items: list[ShownTweet] = []
        start = Position(bounds.below, bounds.above)
        for _ in range(1 + MAX_RESCANS):
            page = self._page(source, start, bounds.limit - len(items))
            items += page.items
            if page.next is None or not page.next.held:
                return bounds.clip(items, paging.id_of, page.next.before if page.next else None)
            start = page.next
        # An id cannot carry held entries to the next page, and a repeat is better than a gap.
        return bounds.clip(items + hydrate(self.viewer, start.held), paging.id_of, start.before)

    def _page(
        self, source: Source[int, int], start: Position, limit: int
    ) -> Page[ShownTweet, Position]:
        hydrator, since = Hydrator(self.viewer), start.since
        keep = partial(self.keep, hydrator)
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
        has_more = left[0].id > since if left else before > since + 1
        if not has_more:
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
