"""Which part of a list is asked for, and the page that comes back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Generic, TypeVar

from django.db.models import F, QuerySet

T = TypeVar("T")
U = TypeVar("U")
P = TypeVar("P")

TOP = 2**63 - 1  # Above every key, so "below TOP" is the start of a list.


@dataclass(frozen=True, slots=True)
class Page(Generic[T, P]):
    """Items in the order in which they were read. A page may be short and still have a `next`."""

    items: list[T]
    next: P | None = None  # The position at which the list goes on, or None at its end.
    keys: Sequence[int] = ()  # In a page read by `Bounds`: the keys that it covers.

    def with_items(self, items: list[U]) -> "Page[U, P]":
        return Page(items, self.next, self.keys)


@dataclass(frozen=True, slots=True)
class Bounds:
    """Asks for the newest, or the oldest, `limit` items with keys strictly between the two."""

    above: int = 0
    below: int = TOP
    limit: int = 20
    from_oldest: bool = False

    @property
    def start(self) -> int:
        return self.above if self.from_oldest else self.below

    def clip(
        self, items: Sequence[T], key: Callable[[T], int], next_key: int | None = None
    ) -> Page[T, int]:
        """The part of `items` that was asked for. Whoever read them stopped at `next_key`."""
        items = [item for item in items if self.above < key(item) < self.below]
        keys = [key(item) for item in items[: self.limit]]
        if len(items) > self.limit:
            return Page(items[: self.limit], keys[-1], keys)
        if next_key is not None and self.above < next_key < self.below:
            return Page(items, next_key, [*keys, next_key])
        return Page(items, None, keys)


def page_of_rows(rows: QuerySet[Any, T], bounds: Bounds, key: str = "id") -> Page[T, int]:
    rows = rows.filter(**{f"{key}__lt": bounds.below})
    if bounds.above:
        rows = rows.filter(**{f"{key}__gt": bounds.above})
    rows = rows.order_by(key if bounds.from_oldest else f"-{key}")
    return bounds.clip(list(rows[: bounds.limit + 1]), attrgetter(key))


def page_of_ids(rows: QuerySet[Any], field: str, bounds: Bounds) -> Page[int, int]:
    """One column of a page of `rows`, whose keys are their own ids."""
    pairs = rows.annotate(listed=F(field)).values_list("id", "listed", named=True)
    page = page_of_rows(pairs, bounds)
    return page.with_items([pair.listed for pair in page.items])
