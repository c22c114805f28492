"""Following the site's changes as they commit, and handing each out once."""

import time
from collections.abc import Iterable

from django.utils import timezone

from streaming import changes
from streaming.changes import Change
from timelines.horizon import MARGIN

HORIZON_SECONDS = 1.0


class Tail:
    """Starts at the present. A change is returned by every `read` until it is marked as `done`."""

    def __init__(self) -> None:
        self._look_for_horizon()
        self.horizon = self._next_horizon  # Every change up to here is done.
        self.recent = {each.id for each in changes.after(self.horizon, self.upgrades)}
        self._read_to = self._lately = self._next_lately = self.horizon

    def read(self) -> list[Change]:
        self._next_lately = changes.id_at(timezone.now() - MARGIN)
        if time.monotonic() >= self._horizon_due:
            self._look_for_horizon()
        # A long transaction holds the horizon. What commits that late is looked for when it moves.
        is_moving = self._next_horizon > self.horizon
        above = self.horizon if is_moving else max(self.horizon, self._lately)
        found = changes.after(above, self.upgrades)
        self._read_to = self._next_horizon
        return [each for each in found if each.id not in self.recent]

    def done(self, handled: Iterable[Change]) -> None:
        self.recent.update(each.id for each in handled)

    def advance(self) -> None:
        """Call it once all that `read` returned is done."""
        self._lately = self._next_lately
        if self._read_to > self.horizon:
            self.horizon = self._read_to
            self.recent = {each for each in self.recent if each > self.horizon}

    def _look_for_horizon(self) -> None:
        self._next_horizon = changes.horizon()
        self.upgrades = changes.upgrades()
        self._horizon_due = time.monotonic() + HORIZON_SECONDS
