"""Finding the domains that a text names, however they are disguised."""

import contextlib
import unicodedata
from collections.abc import Iterator
from urllib.parse import unquote

import regex

from core.text.scripts import UNSPACED

MAX_LABELS = 10

_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}+")
_PILE_OF_MARKS = regex.compile(r"(\p{M}{8})\p{M}+")  # Normalising one takes quadratic time.
_HOSTS = [
    regex.compile(r"[\w.\u3002-]+"),
    # Prose in an unspaced script can touch a link on either side.
    regex.compile(rf"(?V1)[[\w.\-]--[_{UNSPACED}]]+"),
]
_DOMAIN = regex.compile(rf"[\w-]{{1,63}}(?:\.[\w-]{{1,63}}){{1,{MAX_LABELS - 1}}}")
_AUTHORITY = regex.compile(r"(?:[a-z]+://)?(?:\*?\.)?([^/:?#]*)")


def of_entry(typed: str) -> str | None:
    """The domain that a moderator means, who may have typed a whole link."""
    authority = _AUTHORITY.match(_plain(typed))
    host = _in_unicode(authority[1].removeprefix("www.").rstrip(".")) if authority else ""
    return host if _DOMAIN.fullmatch(host) else None


def named_in(value: str) -> set[str]:
    """Every domain named, whether or not it would be made a link, and those that it is under."""
    plain = _plain(unquote(value))
    runs = {run.replace("\u3002", ".") for hosts in _HOSTS for run in hosts.findall(plain)}
    return {domain for run in runs for domain in _suffixes(run.strip("._-"))}


def _suffixes(host: str) -> Iterator[str]:
    labels = _in_unicode(".".join(host.split(".")[-MAX_LABELS:])).split(".")
    for start in range(len(labels) - 1):
        yield ".".join(labels[start:])


def _in_unicode(host: str) -> str:
    labels = host.split(".")
    for at, label in enumerate(labels):
        if label.startswith("xn--") and len(label) < 64:
            with contextlib.suppress(UnicodeError):
                labels[at] = label.encode("ascii").decode("idna")
    return ".".join(labels)


def _plain(value: str) -> str:
    visible = _PILE_OF_MARKS.sub(r"\1", _INVISIBLE.sub("", value))
    return unicodedata.normalize("NFKC", visible).lower()
