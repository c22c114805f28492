"""Rate limits on all API requests. Those on single actions are in `accounts.limits`."""

import math
import time
from datetime import UTC, datetime

from django.conf import settings

from accounts.cache import Viewer
from core.cache.generation import Cache
from core.cache.prefetch import Pipeline
from core.ratelimit.rates import Allowance, RateLimit
from core.times import rfc3339

USER = RateLimit("user", limit=3000, seconds=60)
SERVER = RateLimit("server", limit=12_000, seconds=60)  # For all the keys of an app's server.
ADDRESS = RateLimit("address", limit=1200, seconds=60)
# Each of these requests hashes a password, or may be a guess at one.
CREDENTIALS = RateLimit("credentials", limit=60, seconds=60)

HEADERS = ("X-RateLimit-Limit", "X-RateLimit-Remaining", "X-RateLimit-Reset")


def expected(cache: Cache, viewer: Viewer) -> Pipeline:
    """The commands that spend the viewer's limit, if they can go with the first round trip."""
    # On a cluster, a rate limit's key is outside the epochs that the other commands go by.
    return USER.commands(viewer.id) if settings.RATE_LIMITS and not cache.shards else ()


def headers(allowance: Allowance, *, reset_as_date: bool) -> dict[str, str]:
    at = time.time() + allowance.seconds_left
    reset = rfc3339(datetime.fromtimestamp(at, UTC)) if reset_as_date else math.ceil(at)
    return dict(zip(HEADERS, map(str, (allowance.limit, allowance.remaining, reset)), strict=True))
