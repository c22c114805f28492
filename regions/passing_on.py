"""Which requests a second region answers, and which it passes on to the first."""

import time
from http import HTTPStatus

from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.http import HttpRequest, HttpResponseBase

from api.http import gate
from api.http.middleware import Handler
from api.streams import admission
from core.cache import generation, region_lease
from core.errors import Problem
from regions import envelope, forwarding, refusals
from regions.first_region import FirstRegion

_ABOUT_THIS_HOST = ("/healthz", "/metrics")
# These write when they are read, or take credentials that end without a word to the regions.
_ALWAYS_PASSED_ON = ("/admin", "/v1/server", "/oauth/", "/auth/oidc", "/settings/oidc")
_POLL_SECONDS = 0.005


class Middleware:
    def __init__(self, get_response: Handler) -> None:
        if not settings.IS_SECOND_REGION:
            raise MiddlewareNotUsed
        self._answer_here = get_response
        self._first = FirstRegion(settings.REGION_PRIMARY_URL)

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        meta, path = request.META, request.path_info
        if path in _ABOUT_THIS_HOST:
            return self._answer_here(request)
        try:
            # A stream cannot be passed on, nor a body that nginx has turned away.
            if admission.ENVIRON_KEY in meta or gate.UNREAD in meta:
                generation.require_vouched_for()
                return self._answer_here(request)
            if not _only_reads(request):
                return self._pass_on(request, may_write=True)
            if generation.is_vouched_for():
                return self._read(request)
            response = self._pass_on(request, may_write=False)
            if path == "/readyz" and response.status_code == HTTPStatus.OK:
                return self._answer_here(request)  # Both regions must be ready.
            return response
        except Problem as problem:
            return refusals.respond(request, problem)

    def _read(self, request: HttpRequest) -> HttpResponseBase:
        response = self._answer_here(request)
        # The replica refused a write or is away, or the token is too new to have come here.
        is_unsure = response.status_code == HTTPStatus.SERVICE_UNAVAILABLE or (
            response.status_code == HTTPStatus.UNAUTHORIZED and "Authorization" in request.headers
        )
        if not is_unsure or request.path_info == "/readyz":
            return response
        try:
            return self._pass_on(request, may_write=True)
        except Problem:
            return response

    def _pass_on(self, request: HttpRequest, *, may_write: bool) -> HttpResponseBase:
        response = forwarding.forward(self._first, request, may_write=may_write)
        if commit := response.get(envelope.COMMIT_HEADER):
            del response[envelope.COMMIT_HEADER]
            lsn, seconds = commit.split()
            _await_commit(int(lsn), float(seconds))
        return response


def _only_reads(request: HttpRequest) -> bool:
    is_safe = request.method in ("GET", "HEAD", "OPTIONS") and not forwarding.has_body(request)
    return is_safe and not request.path_info.startswith(_ALWAYS_PASSED_ON)


def _await_commit(lsn: int, lease_seconds: float) -> None:
    """So that the caller's next read shows their write. Any later lease covers it."""
    deadline = time.monotonic() + lease_seconds
    while not region_lease.has_applied(lsn) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
