"""Where a timeline's candidate ids come from: windows as far as they reach, then Postgres."""

import contextlib
import operator
import threading
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import partial

from core import replicas
from core.cache import generation
from core.cache.generation import Cache
from core.cache.prefetch import Pipeline
from core.cache.redis import RedisDown
from core.errors import unavailable
from core.paging.bounds import TOP, Page
from core.paging.scan import Budget, Source
from timelines import horizon, windows

BUDGET = Budget(spare=20, refill_size=200, max_refills=5)
# Bounds a cold read. Until all of a reader's celebrities have windows, Postgres serves the page.
MAX_BUILDS_A_READ = 50

# Without Redis, at most this many timelines are read at once in each process.
_sql_readers = threading.BoundedSemaphore(4)
_SQL_WAIT_SECONDS = 0.5


class WindowSource(ABC):
    """Its `fetch` is a source of tweet ids, newest first, that merges some windows."""

    is_polled = False
    horizon: int | None = None  # If it is polled: as it stood before the first batch was read.
    _sent: tuple[object, Pipeline] = None, ()  # A prefetch and its read need the same.

    @abstractmethod
    def keys(self, cache: Cache) -> list[str]:
        """The windows to merge."""

    @abstractmethod
    def load(self, cache: Cache, keys: list[str]) -> dict[str, list[int]]:
        """The ids to build these of its windows from."""

    @abstractmethod
    def query(self, before: int, count: int) -> list[int]:
        """The same ids as the windows give, from Postgres."""

    def fetch(self, before: int, count: int) -> Page[int, int]:
        if cache := generation.for_reading():
            with contextlib.suppress(RedisDown):
                if batch := self._from_windows(cache, before, count):
                    return batch
        self._settle_horizon()
        if before == TOP:
            return self.from_postgres(before, count)
        return replicas.exact(lambda: self.from_postgres(before, count))

    def from_postgres(self, before: int, count: int) -> Page[int, int]:
        ids = self.query(before, count)
        return Page(ids, ids[-1] if len(ids) == count else None)

    def commands(self, cache: Cache, before: int, count: int) -> Pipeline:
        """What `fetch` sends."""
        if self._sent[0] != (asked := (cache.name, before, count)):
            reads = windows.read(self.keys(cache), before, count)
            self._sent = asked, (("GET", horizon.key(cache)), *reads)
        return self._sent[1]

    def _from_windows(self, cache: Cache, before: int, count: int) -> Page[int, int] | None:
        commands = self.commands(cache, before, count)
        published, *replies = cache.run(commands)
        if self.horizon is None and published:
            self.horizon = int(published)
        slices = windows.slices_in(replies)
        if None in slices or (self.is_polled and self.horizon is None):
            self._settle_horizon()
            keys = self.keys(cache)
            if missing := [key for key, ids in zip(keys, slices, strict=True) if ids is None]:
                windows.build(cache, missing[:MAX_BUILDS_A_READ], partial(self.load, cache))
            slices = windows.slices_in(cache.run(commands[1:]))
        return _merge(slices, count)

    def _settle_horizon(self) -> None:
        if self.is_polled and self.horizon is None:
            self.horizon = horizon.publish()


def down_to(floor: int, source: Source[int, int]) -> Source[int, int]:
    """A source that ends once it has nothing above `floor`. Its last batch may reach lower."""

    def fetch(before: int, count: int) -> Page[int, int]:
        if before > floor + 1 and (batch := source(before, count)).items and batch.items[0] > floor:
            return batch
        return Page([])  # The usual poll: nothing is new, so no tweet is loaded.

    return fetch


@contextlib.contextmanager
def concurrency_limit() -> Iterator[None]:
    """While Redis is down, keep timeline reads from taking all of Postgres from the writes."""
    if generation.for_reading():
        yield
        return
    if not _sql_readers.acquire(timeout=_SQL_WAIT_SECONDS):
        raise unavailable("The cache is down and the database is at its limit.")
    try:
        yield
    finally:
        _sql_readers.release()


def _merge(slices: Sequence[list[int] | None], count: int) -> Page[int, int] | None:
    """Merge down to where every slice is complete. None if a window is missing or used up."""
    merged: list[int] = []
    floor = windows.BEGINNING
    for ids in slices:
        if not ids:
            return None
        merged += ids
        floor = max(floor, ids[-1])
    merged.sort(reverse=True)  # Quick, as the slices are in order.
    del merged[bisect_right(merged, -max(floor, windows.BEGINNING + 1), key=operator.neg) :]
    complete = list(dict.fromkeys(merged))  # A tweet may be in several windows.
    has_more = floor != windows.BEGINNING or len(complete) > count
    del complete[count:]
    return Page(complete, complete[-1] if has_more else None)
