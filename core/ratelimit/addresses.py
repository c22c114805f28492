"""The network address that limits count a caller by."""

import ipaddress
from collections.abc import Mapping
from typing import Any

Address = ipaddress.IPv4Address | ipaddress.IPv6Address


def parse(text: str) -> Address | None:
    """An address as servers and proxies write it: perhaps with a port, or IPv4 in IPv6."""
    text = text.strip()
    if text.startswith("["):
        text = text[1:].partition("]")[0]
    elif text.count(":") == 1:
        text = text.partition(":")[0]
    try:
        address = ipaddress.ip_address(text.partition("%")[0])
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def of(environ: Mapping[str, Any]) -> str:
    """The caller of a request, given its `META`. One IPv6 subscriber has a whole /64."""
    text: str = environ.get("REMOTE_ADDR", "")
    if ":" not in text:
        return text
    address = parse(text)
    if isinstance(address, ipaddress.IPv6Address):
        return str(ipaddress.ip_network((address, 64), strict=False))
    return str(address)
