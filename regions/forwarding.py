"""Turning a request into one for the first region, and its answer into ours."""

import re
import string
import time
from collections.abc import Iterator
from functools import partial
from urllib.parse import quote
from wsgiref.util import is_hop_by_hop

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from urllib3 import BaseHTTPResponse

from api.http import parsing
from regions import envelope
from regions.first_region import CHUNK_BYTES, FirstRegion, Request

# How long a request has to get there. A large body is spooled before Django sees the envelope.
SMALL_SECONDS = 5
LARGE_SECONDS = 24 * 3600

_NOT_SENT = re.compile(r"host|expect|content-length|x-forwarded-.*|x-twite-.*", re.IGNORECASE)
_NOT_RETURNED = ("date", "server", "set-cookie")
_LONE_PERCENT = re.compile(r"%(?![0-9A-Fa-f]{2})")


def has_body(request: HttpRequest) -> bool:
    return _length(request) != 0


def forward(first: FirstRegion, request: HttpRequest, *, may_write: bool) -> HttpResponseBase:
    length = _length(request)
    is_small = length is not None and length <= parsing.MAX_BODY_BYTES
    sent = envelope.Envelope(
        region=settings.REGION,
        address=request.META.get("REMOTE_ADDR", ""),
        scheme=request.scheme or "http",
        host=request.headers.get("Host", "localhost"),
        may_write=may_write,
        expires=time.time() + (SMALL_SECONDS if is_small else LARGE_SECONDS),
    )
    headers = {
        name: value
        for name, value in request.headers.items()
        if not (is_hop_by_hop(name) or _NOT_SENT.fullmatch(name))
    }
    headers[envelope.HEADER] = envelope.seal(sent)
    body: bytes | Iterator[bytes] | None
    if is_small:
        body = request.body or None  # Kept, so that a form that fails can be offered again.
    elif length is None:
        body = iter(partial(request.META["wsgi.input"].read, CHUNK_BYTES), b"")
    else:
        body = iter(partial(request.read, CHUNK_BYTES), b"")
        headers["Content-Length"] = str(length)
    return _response(*first.send(Request(request.method or "GET", _target(request), headers, body)))


def _length(request: HttpRequest) -> int | None:
    """None for a chunked body."""
    if declared := request.META.get("CONTENT_LENGTH"):
        return parsing.parse_id(declared) or 0
    return None if "HTTP_TRANSFER_ENCODING" in request.META else 0


def _target(request: HttpRequest) -> str:
    """Escaped here, as urllib3 would change the meaning of a query that is partly so."""
    raw = _LONE_PERCENT.sub("%25", request.META.get("QUERY_STRING", ""))
    query = quote(raw, safe=string.punctuation.replace("#", ""), encoding="latin-1")
    return quote(request.path, safe="/@") + (f"?{query}" if query else "")


def _response(answer: BaseHTTPResponse, content: bytes | None) -> HttpResponseBase:
    response: HttpResponseBase
    if content is None:
        response = StreamingHttpResponse(_Download(answer), status=answer.status)
    else:
        response = HttpResponse(content, status=answer.status)
    del response["Content-Type"]
    for name, value in answer.headers.itermerged():
        if not (is_hop_by_hop(name) or name.lower() in _NOT_RETURNED):
            response[name] = value
    for cookie in answer.headers.getlist("Set-Cookie"):
        response.cookies.load(cookie)
    return response


class _Download:
    """A large answer. Django closes it with the response, read or not."""

    def __init__(self, answer: BaseHTTPResponse) -> None:
        self._answer = answer
        self.close = answer.close

    def __iter__(self) -> Iterator[bytes]:
        return self._answer.stream(CHUNK_BYTES, decode_content=False)
