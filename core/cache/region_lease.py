"""The lease under which a second region answers from its own cache and replica.

The region's follower gets it from the first region, and leaves it in Redis for every process to
read. While it lasts, the region has applied every acknowledged write that hides something.
"""

import contextlib
import time
from typing import NamedTuple

from core.cache import redis

SECONDS = 1.0

# One hash tag, so that on a cluster they share a clock.
_LEASE, _APPLIED = "{region}lease", "{region}applied"

_clock = redis.Script(__file__, "region_lease_clock.lua")


class Lease(NamedTuple):
    generation: str
    server: str
    expires: float  # A monotonic time.


def read() -> Lease | None:
    asked_at = time.monotonic()
    with contextlib.suppress(redis.RedisDown):
        # In this order, a renewal between the two can only shorten what we take.
        ms_left, value = redis.round_trip([("PTTL", _LEASE), ("GET", _LEASE)])
        if value and ms_left > 0:
            generation, server = value.decode().split()
            return Lease(generation, server, asked_at + min(ms_left / 1000, SECONDS))
    return None


def end_in(seconds: float, server: str) -> int:
    """When a lease that is asked for now will end. By Redis's clock, so no pause can extend it."""
    (now_ms,) = redis.round_trip([_clock([_LEASE])], server=server)
    return int(now_ms + seconds * 1000)


def grant(generation: str, server: str, end: int, *, applied: int) -> None:
    """The cache has every change up to `applied`, an offset in Postgres's log."""
    values = {_LEASE: f"{generation} {server}", _APPLIED: str(applied)}
    redis.round_trip([("SET", *each, "PXAT", end) for each in values.items()], server=server)


def has_applied(lsn: int) -> bool:
    if not redis.is_down():
        with contextlib.suppress(redis.RedisDown):
            (applied,) = redis.round_trip([("GET", _APPLIED)])
            return applied is not None and int(applied) >= lsn
    return False
