"""Reading settings from the environment. A bad value stops Twite with a message that names it."""

import ipaddress
import os
from collections.abc import Sequence
from email.utils import parseaddr
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured


def text(name: str, default: str) -> str:
    return os.environ.get(name, "").strip() or default


def choice(name: str, choices: Sequence[str]) -> str:
    """The first choice is the default."""
    value = text(name, choices[0]).lower()
    if value not in choices:
        raise ImproperlyConfigured(f"{name} must be {' or '.join(choices)}, not {value!r}.")
    return value


def positive_number(name: str, default: int, *, least: int = 1, most: int | None = None) -> int:
    value = text(name, str(default))
    if not (value.isascii() and value.isdigit() and least <= int(value) <= (most or 2**31 - 1)):
        span = f"from {least} to {most}" if most else f"from {least} up"
        raise ImproperlyConfigured(f"{name} must be a whole number {span}, not {value!r}.")
    return int(value)


def networks(name: str) -> list[ipaddress.IPv4Network | ipaddress.IPv6Network]:
    """Addresses and CIDR ranges, with commas or spaces between them."""
    entries = text(name, "").replace(",", " ").split()
    try:
        return [ipaddress.ip_network(entry, strict=False) for entry in entries]
    except ValueError as error:
        raise ImproperlyConfigured(f"{name} must list addresses or CIDR ranges: {error}.") from None


def mailbox(name: str, default: str) -> str:
    value = text(name, default)
    local, _, domain = parseaddr(value)[1].partition("@")
    if value != default and not (local and domain and value.isprintable()):
        raise ImproperlyConfigured(f"{name} must be an e-mail address, not {value!r}.")
    return value


def addresses(name: str) -> list[tuple[str, int]]:
    """A list of `host:port`, with commas between."""
    found = []
    for item in text(name, "").replace(",", " ").split():
        host, _, port = item.rpartition(":")
        if not (host and port.isascii() and port.isdigit() and 0 < int(port) < 2**16):
            raise ImproperlyConfigured(
                f"{name} must list host:port pairs, and {item!r} is not one."
            )
        found.append((host.strip("[]"), int(port)))
    return found


def require(*names: str) -> None:
    if missing := [name for name in names if not text(name, "")]:
        raise ImproperlyConfigured(f"Set {' and '.join(missing)}, or start Twite with `twite up`.")


def both_or_neither(first: str, second: str) -> None:
    if bool(text(first, "")) != bool(text(second, "")):
        raise ImproperlyConfigured(f"Set both {first} and {second}, or neither.")


def url(name: str, schemes: Sequence[str]) -> str:
    """Empty if it is not set."""
    value = text(name, "")
    if value and not is_url(value, schemes):  # It may hold a password, so it is not repeated.
        raise ImproperlyConfigured(f"{name} must be a valid URL that starts {schemes[0]}://.")
    return value


def secure_url(name: str) -> str:
    """https, or else on loopback."""
    value = url(name, ["https", "http"])
    parts = urlsplit(value)
    if parts.scheme == "http" and parts.hostname not in ("localhost", "127.0.0.1", "::1"):
        raise ImproperlyConfigured(f"{name} must start https://, unless it is on this machine.")
    return value


def is_url(value: str, schemes: Sequence[str]) -> bool:
    try:
        parts = urlsplit(value)
        place = parts.hostname if parts.scheme.startswith("smtp") else parts.netloc or parts.path
        ports = ports_in(value) if parts.scheme.startswith("postgres") else [parts.port]
        return parts.scheme in schemes and 0 not in ports and bool(place)
    except ValueError:
        return False


def ports_in(url: str) -> list[int | None]:
    """Each host's. For failover, a Postgres URL lists several."""
    hosts = urlsplit(url).netloc.rpartition("@")[2].split(",")
    return [urlsplit(f"//{host}").port for host in hosts]
