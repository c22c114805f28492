"""Which URLs and network addresses a user may make Twite send a request to."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from django.conf import settings

from core.errors import invalid

MAX_URL_LENGTH = 2000
PRIVATE = "The address is private, and TWITE_PRIVATE_TARGETS does not list it."

_IPV6_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Not public either, although some versions of Python call them global.
_RESERVED = [
    ip_network("168.63.129.16/32"),  # Azure's host agent.
    ip_network("192.0.0.0/24"),
    ip_network("192.88.99.0/24"),
    ip_network("2001::/23"),
    ip_network("2002::/16"),
    ip_network("3fff::/20"),
]


def is_allowed(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address) and (address.ipv4_mapped or address in _NAT64):
        address = IPv4Address(address.packed[-4:])
    return _is_public(address) or any(address in each for each in settings.PRIVATE_TARGETS)


def check_url(field: str, url: str) -> None:
    """Refuse a URL before it is stored. Its host's name is looked up only when it is used."""
    if reason := fault_in(url):
        raise invalid(field, reason)


def fault_in(url: str) -> str | None:
    if len(url) > MAX_URL_LENGTH:
        return f"A URL may have {MAX_URL_LENGTH:,} characters at most."
    try:
        parts = urlsplit(url)
        host, port = parts.hostname or "", parts.port
        host.encode("idna")
    except ValueError:
        return "This is not a valid URL."
    if parts.scheme != "https":
        return "The URL must start with https://."
    if not host or port == 0 or not url.isprintable() or " " in url or "\\" in url:
        return "This is not a valid URL."
    if "@" in parts.netloc:
        return "The URL may not hold a user name or a password."
    known = _known_addresses(host)
    return PRIVATE if known and not any(map(is_allowed, known)) else None


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    if address.is_multicast or any(address in each for each in _RESERVED):
        return False
    return address.is_global and (address.version == 4 or address in _IPV6_UNICAST)


def _known_addresses(host: str) -> list[IPv4Address | IPv6Address]:
    if host == "localhost":
        return [ip_address("127.0.0.1"), ip_address("::1")]
    try:
        return [ip_address(host)]
    except ValueError:
        return []
