"""The horizon: an id below which every tweet has reached every window that it belongs in.

Fan-out can deliver a lower id after a higher one, so a poll goes back to the horizon that held at
the last poll, not to the newest tweet seen. A horizon stays true for good; an old one only repeats.
"""

import contextlib
from datetime import timedelta

from core.cache import generation, leases
from core.cache.generation import Cache
from core.cache.redis import RedisDown
from core.times import to_unix_ms
from idgen import Snowflake
from outbox import progress
from tweets.store.rows import MAX_CLOCK_SKEW

# Readers of a generation that has just been retired may lack its last moments' tweets.
MARGIN = MAX_CLOCK_SKEW + timedelta(seconds=generation.TRUST_SECONDS)


def key(cache: Cache) -> str:
    return f"{cache.name}:horizon"


def publish() -> int:
    """Work the horizon out, and leave it in Redis for warm reads."""
    horizon = int(Snowflake(to_unix_ms(progress.settled_until() - MARGIN)))
    cache = generation.for_chores()
    # Whoever is behind may still read a cluster's retired windows, which fan-out no longer fills.
    if cache and not (cache.shards and leases.is_anyone_behind()):
        with contextlib.suppress(RedisDown):
            cache.run([("SET", key(cache), horizon, "EX", 24 * 3600)])
    return horizon
