"""The rates of requests as such. Those of single actions are in `accounts.limits`."""

import math
import time
from datetime import UTC, datetime, timedelta

from core.ratelimit.rates import Allowance, RateLimit
from core.times import rfc3339

USER = RateLimit("user", limit=3000, seconds=60)
ADDRESS = RateLimit("address", limit=1200, seconds=60)
# Each of these requests hashes a password, or may be a guess at one.
CREDENTIALS = RateLimit("credentials", limit=60, seconds=60)

HEADERS = ("X-RateLimit-Limit", "X-RateLimit-Remaining", "X-RateLimit-Reset")


def headers(allowance: Allowance) -> dict[str, str]:
    reset = math.ceil(time.time() + allowance.seconds_left)
    return dict(zip(HEADERS, map(str, (allowance.limit, allowance.remaining, reset)), strict=True))


def dated_headers(allowance: Allowance) -> dict[str, str]:
    """Mastodon's apps expect the reset as a date."""
    reset = datetime.now(UTC) + timedelta(seconds=allowance.seconds_left)
    return headers(allowance) | {"X-RateLimit-Reset": rfc3339(reset)}
