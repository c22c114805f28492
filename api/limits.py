"""The API's rate limits."""

import ipaddress
import math
import time

from django.http import HttpRequest

from core.ratelimit import Allowance, RateLimit

USER = RateLimit("user", limit=3000, seconds=60)
ADDRESS = RateLimit("address", limit=1200, seconds=60)
# Each of these requests hashes a password, or may be a guess at one.
CREDENTIALS = RateLimit("credentials", limit=60, seconds=60)

HEADERS = ("X-RateLimit-Limit", "X-RateLimit-Remaining", "X-RateLimit-Reset")


def headers(allowance: Allowance) -> dict[str, str]:
    reset = math.ceil(time.time() + allowance.seconds_left)
    return dict(zip(HEADERS, map(str, (allowance.limit, allowance.remaining, reset)), strict=True))


def address_of(request: HttpRequest) -> str:
    """Who is calling, where no token says. One IPv6 subscriber has a whole /64."""
    address: str = request.META.get("REMOTE_ADDR", "")
    if ":" not in address or "." in address:
        return address
    return str(ipaddress.ip_network(f"{address.partition('%')[0]}/64", strict=False))
