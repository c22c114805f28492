"""Retweets that wait for a reader's timeline to say whether they are repeats.

That takes a query for each reader, which must not hold up everyone's other events.
"""

import time
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from core.paging.bounds import TOP
from streaming.batch import Batch
from streaming.changes import Change
from streaming.delivery import Delivery, chunks, offer_to_all
from streaming.outlet import Outlet
from streaming.streams import Stream
from streaming.topics import Kind

# One that has waited so long goes unchecked: a repeat is better than a gap.
LONGEST_SECONDS = 30
_CHECKS_A_TURN = 20


class _Waiting(NamedTuple):
    since: float
    change: Change
    streams: Sequence[Stream]


class Deferrals:
    def __init__(self, outlet: Outlet) -> None:
        self._outlet = outlet
        self._waiting: deque[_Waiting] = deque()

    @property
    def horizon(self) -> int:
        """Nothing up to this id is waiting."""
        return min((each.change.id - 1 for each in self._waiting), default=TOP)

    def add(self, change: Change, streams: Sequence[Stream]) -> None:
        now = time.monotonic()
        self._waiting += [_Waiting(now, change, some) for some in chunks(streams, _CHECKS_A_TURN)]

    def take_turn(self, horizon: int) -> bool:
        """False if there was nothing to do."""
        if not self._waiting:
            return False
        since, change, streams = self._waiting[0]
        is_in_time = time.monotonic() < since + LONGEST_SECONDS
        offered = offer_to_all(streams, [change], Kind.HOME, Kind.LIST)
        work = Delivery(Batch([change]), offered, horizon, checks_repeats=is_in_time)
        self._outlet.deliver(work, streams)
        self._waiting.popleft()
        return True
