"""Issuing Snowflakes."""

import os
import threading
import time
from collections.abc import Callable

from core.errors import TransientError
from idgen import leases
from idgen.snowflake import MAX_SEQUENCE, Snowflake

MAX_STEP_BACK_MS = 5_000


class IdUnavailable(RuntimeError, TransientError):
    """No id can be issued just now. Trying again later may work."""


class Generator:
    """Issues rising ids from the spans that it leases."""

    def __init__(self, now_ns: Callable[[], int] = time.time_ns) -> None:
        self._now_ns = now_ns
        self.restart()

    def restart(self) -> None:
        """Start afresh, as a forked child must: the lease is its parent's."""
        self._lock = threading.Lock()
        self._lease: leases.Lease | None = None
        self._last_ms = 0
        self._sequence = 0

    def next(self) -> int:
        with self._lock:
            ms, sequence = self._tick()
            if self._lease is None or ms >= self._lease.until_ms:
                self._lease = leases.take(ms)
                if self._lease is None:
                    raise IdUnavailable("Every Snowflake worker id is leased.")
                ms, sequence = self._catch_up(ms, self._lease), 0
            self._last_ms, self._sequence = ms, sequence
            return int(Snowflake(ms, self._lease.worker, sequence))

    def _tick(self) -> tuple[int, int]:
        now_ms = self._now_ns() // 1_000_000
        if now_ms > self._last_ms:
            return now_ms, 0
        if (behind := self._last_ms - now_ms) > MAX_STEP_BACK_MS:
            raise IdUnavailable(f"The server's clock has gone back by {behind / 1000:.0f} s.")
        if self._sequence < MAX_SEQUENCE:
            return self._last_ms, self._sequence + 1
        return self._last_ms + 1, 0

    def _catch_up(self, ms: int, lease: leases.Lease) -> int:
        # Leasing takes time, in which other processes have issued later ids.
        return min(max(ms, self._now_ns() // 1_000_000), lease.until_ms - 1)


_generator = Generator()
os.register_at_fork(after_in_child=_generator.restart)


def next_id() -> int:
    """A Snowflake that no process on this database has issued or will."""
    return _generator.next()
