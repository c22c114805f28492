"""What every request goes through, whichever view answers it."""

import logging
import time
from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase
from django.utils.encoding import escape_uri_path

from core.logs import request_id
from idgen import next_tid

log = logging.getLogger("twite.access")

Handler = Callable[[HttpRequest], HttpResponseBase]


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
        request.path_info = request.path_info.removesuffix("/") or "/"
        return get_response(request)

    return middleware
