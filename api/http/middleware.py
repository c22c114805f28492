"""What every request goes through, whichever view answers it."""

import functools
import re
import time
from collections.abc import Callable
from typing import cast

from corsheaders.middleware import CorsMiddleware
from django.conf import settings
from django.core.handlers.exception import convert_exception_to_response
from django.http import HttpRequest, HttpResponseBase
from django.template.response import SimpleTemplateResponse
from django.urls import resolve
from django.utils.cache import patch_vary_headers

from api.http import access_log, gate
from core.logs import request_id
from idgen import next_tid

Handler = Callable[[HttpRequest], HttpResponseBase]

# Routes that take tokens and never cookies.
API_PREFIXES = ("/v1/", "/api/")
# Anything else that a client makes up would be a new time series.
METHODS = frozenset(["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"])
_LONGEST_CACHED_PATH = 100


def identify_request(get_response: Handler) -> Handler:
    """Give the request a TID, which its response and its log lines carry, and count it."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        started = time.perf_counter()
        tid = next_tid()
        token = request_id.set(tid)
        try:
            response = get_response(request)
            response.setdefault("X-Request-Id", tid)  # One that was passed on has the first's.
            _record(request, response.status_code, time.perf_counter() - started)
            return response
        finally:
            request_id.reset(token)

    return middleware


def _record(request: HttpRequest, status: int, seconds: float) -> None:
    method = request.method if request.method in METHODS else "other"
    route = _label(request.resolver_match.route) if request.resolver_match else "other"
    access_log.record(method, request.path, route, status, seconds)


@functools.cache
def _label(pattern: str) -> str:
    """`v1/tweets/<id:id>` is `/v1/tweets/{id}`."""
    return "/" + re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", pattern)


def allow_other_origins(get_response: Handler) -> Handler:
    """CORS. The library parses every header to find `Origin`, so it sees only requests with one."""
    cors = cast(Handler, CorsMiddleware(get_response))

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if "HTTP_ORIGIN" in request.META or request.method == "OPTIONS":
            return cors(request)
        response = get_response(request)
        patch_vary_headers(response, ["origin"])
        return response

    return middleware


def ignore_trailing_slash(get_response: Handler) -> Handler:
    """A redirect would do for GET, but clients do not send a body twice."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if not request.path_info.startswith("/admin/"):  # Its links are relative, and need theirs.
            request.path_info = request.path_info.removesuffix("/") or "/"
        return get_response(request)

    return middleware


def skip_browser_middleware(get_response: Handler) -> Handler:
    """Send API requests straight to their views, past all the middleware that is listed later."""
    straight = cast(Handler, convert_exception_to_response(_route))

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if gate.UNREAD in request.META and (refusal := gate.refusal(request)):
            return refusal
        is_api = request.path_info.startswith(API_PREFIXES)
        return straight(request) if is_api else get_response(request)

    return middleware


# Django tries each route in turn, and most requests are for a few paths.
_resolve_cached = functools.lru_cache(maxsize=256)(resolve)


def _route(request: HttpRequest) -> HttpResponseBase:
    path = request.path_info
    find = _resolve_cached if len(path) <= _LONGEST_CACHED_PATH else resolve
    match = request.resolver_match = find(path, settings.ROOT_URLCONF)
    response: HttpResponseBase = match.func(request, **match.kwargs)
    return response.render() if isinstance(response, SimpleTemplateResponse) else response
