"""From candidates to a page of what a viewer is shown, within a budget."""

import time
from collections.abc import Callable
from typing import TypeVar

from accounts.cache import Profile, Viewer
from core.paging import cursors
from core.paging.cursors import Page
from search.engine import Found
from tweets.hydration import Hydrator, ShownTweet
from tweets.visibility import is_muted

P = TypeVar("P", bound=tuple[int, ...])

# The first batch has this many candidates to spare, for those that turn out to be hidden.
SPARE = 10
REFILL_SIZE = 200
MAX_REFILLS = 5
# No refill starts later than this.
REFILL_SECONDS = 0.1


def is_discoverable(viewer: Viewer, account: Profile) -> bool:
    """A moderator's limit keeps an account from being found by anyone but itself."""
    return not account.limited or account.id == viewer.id


def page(
    viewer: Viewer,
    find: Callable[[P, int], Found[P]],
    *,
    kind: str,
    start: P,
    limit: int,
    admits: Callable[[Viewer, Profile], bool] = is_discoverable,
) -> Page[ShownTweet]:
    """`find(place, count)` gives the candidates after a place. A cursor holds a place."""
    deadline = time.monotonic() + REFILL_SECONDS
    hydrator = Hydrator(viewer)
    kept: list[tuple[P, ShownTweet]] = []
    reached: P | None = start
    for size in (limit + SPARE, *[REFILL_SIZE] * MAX_REFILLS):
        assert reached
        found = find(reached, size)
        places = {place[-1]: place for place in found.places}
        visible = hydrator.visible(list(places), lambda tweet: not is_muted(viewer, tweet))
        shown = [each for each in hydrator.show(visible) if admits(viewer, each.author)]
        kept += [(places[each.tweet.id], each) for each in shown]
        reached = found.reached
        if reached is None or len(kept) >= limit or time.monotonic() > deadline:
            break
    if len(kept) > limit:
        reached = kept[limit - 1][0]
    items = [each for _, each in kept[:limit]]
    return Page(items, cursors.encode(kind, *reached) if reached else None)


def resume(kind: str, cursor: str | None, start: tuple[int, ...]) -> tuple[int, ...]:
    """The keys of the place in a cursor, or else those of the list's start."""
    if cursor is None:
        return start
    return cursors.decode(kind, cursor, sizes=range(len(start), len(start) + 1))
