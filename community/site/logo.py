"""The site's logo: an SVG as it is, or any other picture as a small copy."""

import hashlib
from contextlib import suppress
from typing import IO, NamedTuple
from xml.etree import ElementTree

from attachments import files, uploads
from community.models import SiteSettings
from community.site import cache
from core.errors import Code, Problem, invalid

MAX_SVG_BYTES = 512 * 1024
_CONTENT_TYPES = files.CONTENT_TYPES | {"svg": "image/svg+xml"}


class Logo(NamedTuple):
    name: str
    content: bytes

    @property
    def content_type(self) -> str:
        return _CONTENT_TYPES[self.name.rpartition(".")[2]]


NONE = Logo("", b"")


def of_upload(file: IO[bytes]) -> Logo:
    """It may take seconds, so hold no lock."""
    try:
        content, suffix = _svg(file) or uploads.small_copy(file)
    except Problem as problem:
        if not problem.errors:
            raise
        raise invalid("logo", *problem.errors["file"], code=problem.code) from None
    return Logo(f"{hashlib.sha256(content).hexdigest()[:16]}.{suffix}", content)


def stored(name: str) -> Logo | None:
    if name != cache.current().logo_name:
        return None
    content = SiteSettings.objects.filter(logo_name=name).values_list("logo", flat=True).first()
    return Logo(name, bytes(content)) if content else None


def _svg(file: IO[bytes]) -> tuple[bytes, str] | None:
    root = None
    with suppress(ElementTree.ParseError, ValueError, LookupError):
        _, root = next(ElementTree.iterparse(file, ["start"]))
    file.seek(0)
    if root is None or root.tag != "{http://www.w3.org/2000/svg}svg":
        return None
    if len(content := file.read(MAX_SVG_BYTES + 1)) > MAX_SVG_BYTES:
        raise invalid("file", f"An SVG is at most {MAX_SVG_BYTES:,} bytes.", code=Code.TOO_LARGE)
    return content, "svg"
