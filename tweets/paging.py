"""What timelines and search share in making a page of tweets."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from accounts.cache import Viewer
from core.errors import unavailable
from core.paging.bounds import Bounds, Page
from core.paging.scan import Budget, Scan, Source, fill
from tweets.hydration import Hydrator, ShownTweet
from tweets.visibility import is_muted

P = TypeVar("P")

DISCOVERY_BUDGET = Budget(spare=10, refill_size=200, max_refills=5, seconds=0.1)
# Reading upwards takes this many more candidates than it needs, for those that are hidden.
UPWARD_SPARE = 60


def discover(
    viewer: Viewer,
    source: Source[P, P],
    start: P,
    limit: int,
    id_at: Callable[[P], int],
    is_listed: Callable[[ShownTweet], bool],
) -> Page[ShownTweet, P]:
    """A page of a list of anyone's tweets, such as search results. Candidates are positions."""
    hydrator = Hydrator(viewer)
    positions: dict[int, P] = {}

    def keep(batch: list[P]) -> list[ShownTweet]:
        by_id = {id_at(position): position for position in batch}
        positions.update(by_id)
        visible = hydrator.visible(list(by_id), lambda tweet: not is_muted(viewer, tweet))
        return list(filter(is_listed, hydrator.show(visible)))

    scan = Scan(source, keep, start, DISCOVERY_BUDGET, limit)
    return scan.page(limit, lambda shown: positions[shown.tweet.id])


def between(
    bounds: Bounds,
    read_down: Callable[[Bounds], Page[ShownTweet, int]],
    nth_oldest: Callable[[Bounds, int], int | None],
) -> Page[ShownTweet, int]:
    """A page between two tweet ids, from either end, of a list that can only be read downwards.

    `nth_oldest(bounds, count)` is an id with at most `count` candidates from it down to
    `bounds.above`, or None if the bounds hold no more than that.
    """

    def read(part: Bounds) -> Page[ShownTweet, int]:
        page = read_down(part)
        return part.clip(page.items, id_of, page.next)

    if not bounds.from_oldest:
        return read(bounds)
    page, top = read(replace(bounds, from_oldest=False)), None
    if page.next is not None:  # Most polls find less than a page, and skip this.
        count = bounds.limit + UPWARD_SPARE
        top = nth_oldest(bounds, count)
        page = fill(read, Bounds(bounds.above, bounds.below if top is None else top + 1, count + 1))
        if page.next is not None:  # It did not get down to `above`, and a page must leave no gap.
            raise unavailable("This page took too long to find. Try again, or use `since_id`.")
    return bounds.clip(page.items[::-1], id_of, top)


def id_of(shown: ShownTweet) -> int:
    return shown.tweet.id
