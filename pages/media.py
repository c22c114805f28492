"""Serving uploads, whole or by range, from whichever storage holds them."""

import re
from collections.abc import Iterator
from typing import IO

from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.cache import get_conditional_response
from django.views.decorators.http import require_safe

from attachments import files
from core import downloads, outages
from tweets.withdrawal import is_withdrawn

_CHUNK_BYTES = 256 * 1024
_ONE_RANGE = re.compile(r"bytes=([0-9]{0,19})-([0-9]{0,19})", re.IGNORECASE)
_HEADERS = {
    "Accept-Ranges": "bytes",
    "Access-Control-Allow-Origin": "*",
    "Content-Security-Policy": "default-src 'none'; media-src 'self'; sandbox",
    "Cross-Origin-Resource-Policy": "cross-origin",
    "X-Content-Type-Options": "nosniff",
}


@require_safe
def serve(request: HttpRequest, name: str) -> HttpResponseBase:
    try:
        response = _file(request, name)
    except FileNotFoundError:
        response = _refusal(404, "There is no such file.")
    except Exception as error:
        response = _refusal(503, outages.as_problem(error).detail)
        response["Retry-After"] = "1"
    for header, value in _HEADERS.items():
        response[header] = value
    response["Cache-Control"] = files.CACHING if response.status_code < 400 else "no-store"
    return response


def _file(request: HttpRequest, name: str) -> HttpResponseBase:
    owner = files.owner_of(name)
    if owner is None or is_withdrawn(*owner):
        raise FileNotFoundError(name)
    stem, _, suffix = name.rpartition(".")
    etag = f'"{stem}"'
    response = get_conditional_response(request, etag) or _content(
        request, name, etag, files.CONTENT_TYPES[suffix]
    )
    response["ETag"] = etag
    return response


def _content(request: HttpRequest, name: str, etag: str, content_type: str) -> HttpResponseBase:
    size = files.size(name)
    is_current = request.headers.get("If-Range", etag) == etag
    asked = _range(request.headers.get("Range", ""), size) if is_current else None
    if asked is not None and not asked:
        refusal = _refusal(416, f"The file has {size} bytes.")
        refusal["Content-Range"] = f"bytes */{size}"
        return refusal
    span = asked or range(size)
    body = () if request.method == "HEAD" else _FileRange(files.open_file(name), span)
    response = StreamingHttpResponse(body, content_type=content_type, status=206 if asked else 200)
    response["Content-Length"] = len(span)
    if asked:
        response["Content-Range"] = f"bytes {span[0]}-{span[-1]}/{size}"
    downloads.offload(request, response, name)
    return response


def _range(header: str, size: int) -> range | None:
    """None for a header that is to be ignored: malformed, or with several ranges."""
    match = _ONE_RANGE.fullmatch(header.strip())
    first, last = match.groups() if match else ("", "")
    if not first:
        return range(max(0, size - int(last)), size) if last else None
    if last and int(last) < int(first):
        return None
    return range(int(first), min(size, int(last) + 1) if last else size)


class _FileRange:
    """Some of a file's bytes. Django closes it with the response, read or not."""

    def __init__(self, file: IO[bytes], span: range) -> None:
        self._file, self._span = file, span
        self.close = file.close

    def __iter__(self) -> Iterator[bytes]:
        self._file.seek(self._span.start)
        for at in self._span[::_CHUNK_BYTES]:
            yield self._file.read(min(_CHUNK_BYTES, self._span.stop - at))


def _refusal(status: int, reason: str) -> HttpResponse:
    return HttpResponse(reason, status=status, content_type="text/plain; charset=utf-8")
