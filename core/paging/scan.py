"""The loop behind every filtered list: fetch candidates, filter them, and refill while short."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from core.paging.bounds import Bounds, Page

C = TypeVar("C")
T = TypeVar("T")
P = TypeVar("P")

# Gives up to so many unfiltered candidates after a position. It may stop early, but must advance.
Source = Callable[[P, int], Page[C, P]]


@dataclass(frozen=True, slots=True)
class Budget:
    """How much one scan may look at. Past that, its page is short."""

    spare: int = 0  # Extra candidates in the first batch, for those that turn out to be hidden.
    refill_size: int = 0
    max_refills: int = 0
    seconds: float = math.inf  # No refill starts later than this.

    def batch_sizes(self, expected: int) -> Iterator[int]:
        deadline = time.monotonic() + self.seconds
        yield expected + self.spare
        for _ in range(self.max_refills):
            if time.monotonic() <= deadline:
                yield self.refill_size


FILL_BUDGET = Budget(max_refills=9, seconds=2.0)


class Scan(Generic[C, T, P]):
    """`found` holds what has passed `keep` so far, and `next` is where the source goes on."""

    def __init__(
        self,
        source: Source[P, C],
        keep: Callable[[list[C]], list[T]],
        start: P,
        budget: Budget,
        expected: int,
    ) -> None:
        self.found: list[T] = []
        self.next: P | None = start
        self._source, self._keep = source, keep
        self._batch_sizes = budget.batch_sizes(expected)

    def reach(self, index: int, source: Source[P, C] | None = None) -> bool:
        """Is there an item at `index`? Fetches until there is, from `source` if one is given."""
        while index >= len(self.found) and self.next is not None:
            if (size := next(self._batch_sizes, None)) is None:
                break
            batch = (source or self._source)(self.next, size)
            if batch.items:
                self.found += self._keep(batch.items)
            self.next = batch.next
        return index < len(self.found)

    def page(self, limit: int, position_of: Callable[[T], P]) -> Page[T, P]:
        self.reach(limit - 1)
        items = self.found[:limit]
        return Page(items, position_of(items[-1]) if len(self.found) > limit else self.next)


def fill(read: Callable[[Bounds], Page[T, int]], bounds: Bounds) -> Page[T, int]:
    """Join short pages into a full one, newest first, for clients that take short for the end."""
    keys: list[int] = []

    def read_on(key: int, _: int) -> Page[T, int]:
        rest = replace(bounds, above=key) if bounds.from_oldest else replace(bounds, below=key)
        if rest.below <= rest.above + 1:
            return Page([])
        page = read(replace(rest, limit=bounds.limit - len(scan.found)))
        keys.extend(page.keys)
        return page

    scan: Scan[T, T, int] = Scan(read_on, list, bounds.start, FILL_BUDGET, bounds.limit)
    scan.reach(bounds.limit - 1)
    return Page(scan.found[::-1] if bounds.from_oldest else scan.found, scan.next, keys)
