"""Validating an app's redirect URIs, and adding the result of an authorization to one."""

import re
from collections.abc import Iterable
from urllib.parse import quote, urlencode, urlsplit

# No redirect: the code is shown, for the person to copy.
OUT_OF_BAND = "urn:ietf:wg:oauth:2.0:oob"
MAX_LENGTH = 2000

# No backslash, because browsers and `urlsplit` disagree on where it ends a host.
_ABSOLUTE = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*):[!-\[\]-~]*")
_LOOPBACK = re.compile(r"(http://(?:127\.0\.0\.1|\[::1\]|localhost))(?::([0-9]{1,5}))?([/?].*)?")
_WEB = ("http", "https")
# These run or show something in the browser itself, and lead to no app.
_UNSAFE = ("about", "blob", "data", "file", "filesystem", "javascript", "vbscript", "view-source")


def fault(uri: str) -> str | None:
    """Why `uri` cannot be registered, if it cannot."""
    if len(uri) > MAX_LENGTH:
        return f"It has over {MAX_LENGTH:,} characters."
    if not (match := _ABSOLUTE.fullmatch(uri)):
        return "It must be an absolute URI, in ASCII."
    scheme = match[1].lower()
    if scheme in _UNSAFE or (scheme == "urn" and uri != OUT_OF_BAND):
        return f"The scheme `{scheme}` is not allowed."
    if "#" in uri:
        return "It may not have a fragment."
    if scheme in _WEB and not web_host(uri):
        return "It needs a host."
    return None


def is_registered(uri: str, registered: Iterable[str]) -> bool:
    """Exactly, but for a loopback port: a native app takes whichever is free (RFC 8252, 7.3)."""
    return _without_loopback_port(uri) in map(_without_loopback_port, registered)


def _without_loopback_port(uri: str) -> str:
    match = _LOOPBACK.fullmatch(uri)
    return match[1] + (match[3] or "") if match and int(match[2] or 0) < 2**16 else uri


def web_host(uri: str) -> str | None:
    """The host of an http or https address."""
    try:
        parts = urlsplit(uri)
    except ValueError:
        return None
    return parts.hostname if parts.scheme in _WEB else None


def with_query(uri: str, **answer: str | None) -> str:
    # By hand, because `urlunsplit` would turn `app://` into `app:`.
    query = urlencode({k: v for k, v in answer.items() if v is not None}, quote_via=quote)
    return f"{uri}{'&' if '?' in uri else '?'}{query}"
