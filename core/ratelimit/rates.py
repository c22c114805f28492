"""Atomic rate limits, counted in fixed windows."""

import contextlib
import math
import threading
import time
from dataclasses import dataclass

from core.cache import prefetch, redis

_count = redis.Script(__file__, "rates_count.lua")
_uncount = redis.Script(__file__, "rates_refund.lua")


@dataclass(frozen=True, slots=True)
class Allowance:
    limit: int
    used: int
    seconds_left: float

    @property
    def exceeded(self) -> bool:
        return self.used > self.limit

    @property
    def remaining(self) -> int:
        return max(0, self.limit - self.used)

    @property
    def retry_after(self) -> int:
        return max(1, math.ceil(self.seconds_left))


class RateLimit:
    """At most `limit` requests from one caller in the `seconds` that follow their first."""

    def __init__(self, name: str, *, limit: int, seconds: int) -> None:
        self.name = name
        self.limit = limit
        self.seconds = seconds
        self._lock = threading.Lock()
        self._local: dict[str | int, int] = {}
        self._local_ends = 0.0

    def commands(self, caller: str | int) -> prefetch.Pipeline:
        """What `spend` sends."""
        return (_count([self._key(caller)], self.seconds * 1000),)

    def spend(self, caller: str | int) -> Allowance:
        if not redis.is_down():
            with contextlib.suppress(redis.RedisDown):
                commands = self.commands(caller)
                ((used, ms_left),) = prefetch.take(commands) or redis.round_trip(commands)
                return Allowance(self.limit, used, ms_left / 1000)
        return self._spend_locally(caller)

    def refund(self, caller: str | int) -> None:
        if not redis.is_down():
            with contextlib.suppress(redis.RedisDown):
                redis.round_trip([_uncount([self._key(caller)])])
                return
        with self._lock:
            if self._local.get(caller):
                self._local[caller] -= 1

    def _key(self, caller: str | int) -> str:
        return f"rate:{self.name}:{caller}"

    def _spend_locally(self, caller: str | int) -> Allowance:
        """Without Redis, each process applies the limit by itself."""
        now = time.monotonic()
        with self._lock:
            if now >= self._local_ends:
                self._local, self._local_ends = {}, now + self.seconds
            used = self._local[caller] = self._local.get(caller, 0) + 1
            return Allowance(self.limit, used, self._local_ends - now)
