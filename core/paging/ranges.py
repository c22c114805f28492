"""Paging between keys that the client names, in either direction, where cursors will not do."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

from django.db.models import QuerySet

from core.errors import unavailable
from core.paging.cursors import TOP, Page, PageRequest

T = TypeVar("T")

# Such clients take a short page for the end, so a list is read on: this often, and for this long.
MAX_STEPS = 10
STEP_SECONDS = 2.0
# Going up takes this many more candidates than it needs, for those that turn out to be hidden.
CLIMB_SPARE = 60


@dataclass(frozen=True, slots=True)
class Bounds:
    """Asks for the newest, or the oldest, `limit` with keys strictly between the two."""

    above: int = 0
    below: int = TOP
    limit: int = 20
    from_oldest: bool = False

    @property
    def is_empty(self) -> bool:
        return self.below <= self.above + 1


@dataclass(frozen=True, slots=True)
class Stretch(Generic[T]):
    """All that a list has from the key `newest` down to `oldest`. Both are 0 if it saw nothing."""

    items: list[T]
    newest: int = 0
    oldest: int = 0
    has_more: bool = False  # In the direction in which it was read.


Step = Callable[[Bounds], Stretch[T]]


def cut(
    bounds: Bounds, found: Sequence[T], key: Callable[[T], int], resume_at: int | None
) -> Stretch[T]:
    """The stretch out of `found`, newest first, where the search for them ended at `resume_at`."""
    items = [item for item in found if bounds.above < key(item) < bounds.below]
    if len(items) > bounds.limit:
        items = items[-bounds.limit :] if bounds.from_oldest else items[: bounds.limit]
        resume_at = key(items[0 if bounds.from_oldest else -1])
    keys = [key(item) for item in items]
    has_more = False
    if resume_at is not None and bounds.above < resume_at < bounds.below:
        keys.append(resume_at)
        has_more = True
    return Stretch(items, max(keys, default=0), min(keys, default=0), has_more)


def gather(step: Step[T], bounds: Bounds) -> Stretch[T]:
    """Step along a list until the page is full, the list ends, or the budget does."""
    deadline = time.monotonic() + STEP_SECONDS
    whole: Stretch[T] = Stretch([])
    for _ in range(MAX_STEPS):
        part: Stretch[T] = Stretch([]) if bounds.is_empty else step(bounds)
        upper, lower = (part, whole) if bounds.from_oldest else (whole, part)
        newest, oldest = upper.newest or lower.newest, lower.oldest or upper.oldest
        whole = Stretch(upper.items + lower.items, newest, oldest, part.has_more)
        room = bounds.limit - len(part.items)
        if not part.has_more or not room or time.monotonic() > deadline:
            break
        if bounds.from_oldest:
            bounds = replace(bounds, above=newest, limit=room)
        else:
            bounds = replace(bounds, below=oldest, limit=room)
    return whole


def both_ways(
    descend: Step[T], ceiling: Callable[[Bounds, int], int | None], key: Callable[[T], int]
) -> Step[T]:
    """Make a list that is only ever read downwards go up as well, a slice at a time.

    `ceiling(bounds, count)` is a key with at most `count` candidates from it down to
    `bounds.above`, or None if there are no more than that within the bounds.
    """

    def step(bounds: Bounds) -> Stretch[T]:
        newest = descend(replace(bounds, from_oldest=False) if bounds.from_oldest else bounds)
        if not (bounds.from_oldest and newest.has_more):  # As in most polls.
            return newest
        count = bounds.limit + CLIMB_SPARE
        top = ceiling(bounds, count)
        below = bounds.below if top is None else top + 1
        found = gather(descend, Bounds(bounds.above, below, count + 1))
        if found.has_more:  # It did not get down to `above`, and a page must leave no gap.
            raise unavailable("This page took too long to find. Try again, or use `since_id`.")
        return cut(bounds, found.items, key, top)

    return step


def of_rows(service: Callable[[PageRequest], Page[T]], bounds: Bounds) -> Stretch[T]:
    """Read a list that pages by `PageRequest.values`. Its keys are the ids of its rows."""

    def step(bounds: Bounds) -> Stretch[T]:
        request = _RowsRequest(limit=bounds.limit, bounds=bounds)
        items = service(request).items
        keys = request.keys[: bounds.limit]
        has_more = len(request.keys) > bounds.limit
        return Stretch(items, max(keys, default=0), min(keys, default=0), has_more)

    return gather(step, bounds)


@dataclass(frozen=True, slots=True)
class _RowsRequest(PageRequest):
    bounds: Bounds = Bounds()
    keys: list[int] = field(default_factory=list)  # Of the rows read, with one to spare.

    def values(self, rows: QuerySet[Any], field: str) -> Page[int]:
        rows = rows.filter(id__gt=self.bounds.above, id__lt=self.bounds.below)
        rows = rows.order_by("id" if self.bounds.from_oldest else "-id")
        pairs = list(rows.values_list("id", field)[: self.limit + 1])
        self.keys.extend(key for key, _ in pairs)
        return Page([value for _, value in sorted(pairs[: self.limit], reverse=True)], None)
