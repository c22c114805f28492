"""What every request goes through, whichever view answers it."""

import logging
import time
from collections.abc import Callable
from typing import cast

from django.core.handlers.base import BaseHandler
from django.core.handlers.exception import convert_exception_to_response
from django.http import HttpRequest, HttpResponseBase
from django.utils.encoding import escape_uri_path

from core.logs import request_id
from idgen import next_tid

log = logging.getLogger("twite.access")

Handler = Callable[[HttpRequest], HttpResponseBase]

# Routes that take tokens and never cookies.
API_PREFIXES = ("/v1/", "/api/")


def identify_request(get_response: Handler) -> Handler:
    """Give the request a TID, which its response and its log lines carry."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        started = time.perf_counter()
        tid = next_tid()
        token = request_id.set(tid)
        try:
            response = get_response(request)
            response["X-Request-Id"] = tid
            ms = (time.perf_counter() - started) * 1000
            path = escape_uri_path(request.path)
            log.info("%s %s %s %.1f ms", request.method, path, response.status_code, ms)
            return response
        finally:
            request_id.reset(token)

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
    straight = cast(Handler, convert_exception_to_response(_Router().route))

    def middleware(request: HttpRequest) -> HttpResponseBase:
        is_api = request.path_info.startswith(API_PREFIXES)
        return straight(request) if is_api else get_response(request)

    return middleware


class _Router(BaseHandler):
    """Django's handler, with no middleware loaded."""

    _view_middleware = _template_response_middleware = _exception_middleware = ()

    def route(self, request: HttpRequest) -> HttpResponseBase:
        response: HttpResponseBase = self._get_response(request)  # type: ignore[attr-defined]
        return response
