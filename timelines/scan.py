"""Walking down a timeline's candidates, within a budget, for the entries that belong in it."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from accounts.cache import Viewer
from core.cache import generation
from core.errors import unavailable
from timelines.candidates import Candidates
from tweets.cache import CachedTweet
from tweets.hydration import Hydrator, ShownTweet

# The first batch has this many candidates to spare, for those that turn out to be hidden.
SPARE = 20
REFILL_SIZE = 200
MAX_REFILLS = 5

# Without Redis, at most this many timelines are read at once in each process.
_sql_readers = threading.BoundedSemaphore(4)
_SQL_WAIT_SECONDS = 0.5


class Scan:
    """`entries` holds what has been found so far, newest first; `reach` looks for more."""

    def __init__(
        self,
        viewer: Viewer,
        candidates: Candidates,
        *,
        before: int,
        expected: int,
        wanted: Callable[[CachedTweet], bool] | None = None,
    ) -> None:
        self.entries: list[CachedTweet] = []
        self.before = before  # Every candidate from here up has been looked at.
        self.is_finished = False
        self._candidates = candidates
        self._wanted = wanted
        self._hydrator = Hydrator(viewer)
        self._batch_sizes = iter([expected + SPARE, *[REFILL_SIZE] * MAX_REFILLS])

    def add(self, ids: Sequence[int]) -> None:
        if ids:
            self.entries += self._hydrator.visible(ids, self._wanted)

    def reach(self, index: int, *, above: int = 0) -> bool:
        """Is there an entry at `index`? Looks no further once nothing above `above` is left."""
        while index >= len(self.entries) and not self.is_finished and self.before > above + 1:
            size = next(self._batch_sizes, None)
            if size is None:
                break
            batch = self._candidates.below(self.before, size)
            if batch.ids and batch.ids[0] <= above:
                self.before = above + 1  # The usual poll: nothing new, so nothing to load.
                break
            self.add(batch.ids)
            self.before = batch.ids[-1] if batch.ids else self.before
            self.is_finished = batch.is_last
        return index < len(self.entries)

    def has_more(self, index: int, *, above: int = 0) -> bool:
        """May there be an entry above `above`, from `index` on?"""
        if index < len(self.entries):
            return self.entries[index].id > above
        return not self.is_finished and self.before > above + 1

    def show(self, entries: Sequence[CachedTweet]) -> list[ShownTweet]:
        return self._hydrator.show(entries)


@contextmanager
def sparing_postgres() -> Iterator[None]:
    """Refuse timeline reads past a bound while Redis is away, so that writes keep their share."""
    if generation.for_reading():
        yield
        return
    if not _sql_readers.acquire(timeout=_SQL_WAIT_SECONDS):
        raise unavailable("The cache is down and the database is at its limit.")
    try:
        yield
    finally:
        _sql_readers.release()
