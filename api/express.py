"""The express lane: home timelines, answered from the services without Django's request cycle.

That cycle costs a warm read as much as finding its tweets does. The lane has no rules of its own:
it answers only where the view would give 200, and leaves every other request to Django. The
headers that middleware adds are copied from Django's answer to an earlier, similar request.
"""

import functools
import time
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import msgspec
from django.conf import settings
from django.http import QueryDict

from accounts.auth import tokens
from accounts.limits import enforce
from accounts.oauth.scopes import cover
from api.http import access_log, limits
from api.http.params import Params
from api.mastodon import paging as mastodon_paging
from api.mastodon import present as mastodon_present
from api.mastodon.view import STATUSES_A_PAGE
from api.v1 import timelines as v1
from core import sql
from core.cache import generation, local
from core.cache.generation import Cache
from core.cache.prefetch import Pipeline
from core.logs import request_id
from core.paging.scan import fill
from idgen import next_tid
from timelines.feed import Position
from timelines.home import Home

Headers = list[tuple[str, str]]

_MASTODON_HOME = "/api/v1/timelines/home"
_VARYING = {"content-length", "link", "x-request-id", *map(str.lower, limits.HEADERS)}
_MOST_KINDS = 256
_LONGEST_QUERY = 200

_encode = msgspec.json.Encoder().encode


class Query(NamedTuple):
    """A query string, parsed. Most requests have one of a few."""

    start: Position
    limit: int
    reset_as_date: bool
    # Takes the monotonic time at which the request began.
    answer: Callable[[Home, float], tuple[object, Headers]]


@functools.lru_cache(maxsize=64)
def _v1_query(text: str) -> Query:
    asked, start = v1.feed_query(QueryDict(text))

    def answer(home: Home, began: float) -> tuple[object, Headers]:
        return v1.feed_page(home, asked, start, began), []

    return Query(start, asked.limit, False, answer)


@functools.lru_cache(maxsize=64)
def _mastodon_query(text: str) -> Query:
    query = QueryDict(text)
    bounds = mastodon_paging.bounds(Params(query), STATUSES_A_PAGE)
    address = mastodon_paging.address(_MASTODON_HOME, query)

    def answer(home: Home, began: float) -> tuple[object, Headers]:
        found = fill(home.between, bounds)
        link = mastodon_paging.link(address, found, bounds)
        return mastodon_present.statuses(home.viewer, found.items), [("Link", link)] if link else []

    return Query(Position(bounds.below, bounds.above), bounds.limit, True, answer)


_ROUTES = {"/v1/timeline/home": _v1_query, _MASTODON_HOME: _mastodon_query}


class Express:
    def __init__(self, django: WSGIApplication) -> None:
        self._django = django
        self._fixed_headers: dict[object, Headers] = {}

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path = environ["PATH_INFO"]
        if path not in _ROUTES or not _is_plain_get(environ):
            return self._django(environ, start_response)
        kind = _kind_of(environ)
        if (fixed := self._fixed_headers.get(kind)) is None:
            return self._django(environ, functools.partial(self._learn, kind, start_response))
        began, tid = time.monotonic(), next_tid()
        outer = request_id.set(tid)
        try:
            if answer := _Read(environ).attempt(began):
                body, headers = answer
                headers += fixed
                headers += ("Content-Length", str(len(body))), ("X-Request-Id", tid)
                access_log.record("GET", path, path, 200, time.monotonic() - began)
                start_response("200 OK", headers)
                return [body]
        finally:
            request_id.reset(outer)
        return self._django(environ, start_response)

    def _learn(
        self, kind: object, start_response: StartResponse, status: str, headers: Headers, *rest: Any
    ) -> Any:
        if status == "200 OK":
            if len(self._fixed_headers) >= _MOST_KINDS:
                self._fixed_headers = {}
            fixed = [each for each in headers if each[0].lower() not in _VARYING]
            self._fixed_headers[kind] = fixed
        return start_response(status, headers, *rest)


def _is_plain_get(environ: WSGIEnvironment) -> bool:
    query = environ.get("QUERY_STRING", "")
    return bool(
        environ["REQUEST_METHOD"] == "GET"
        and environ.get("HTTP_AUTHORIZATION", "").startswith("Bearer ")
        and not environ.get("CONTENT_LENGTH")
        and "HTTP_X_TWITE_REGION" not in environ
        and query.isascii()
        and len(query) <= _LONGEST_QUERY
    )


def _kind_of(environ: WSGIEnvironment) -> object:
    """All that the middleware's answer depends on."""
    scheme = environ.get("HTTP_X_FORWARDED_PROTO")
    return (
        environ["PATH_INFO"],
        environ["wsgi.url_scheme"],
        environ.get("HTTP_HOST"),
        environ.get("HTTP_ORIGIN"),
        scheme and (scheme, environ["REMOTE_ADDR"]),
    )


class _Read:
    def __init__(self, environ: WSGIEnvironment) -> None:
        self._environ = environ
        self._token = environ["HTTP_AUTHORIZATION"].removeprefix("Bearer ")
        self._guess: Home | None = None
        self._charged: int | None = None

    def attempt(self, began: float) -> tuple[bytes, Headers] | None:
        """None if the view must answer. It then meets the same fault, and says what it is."""
        try:
            sql.database().close_if_unusable_or_obsolete()
            if generation.for_reading() and (answer := self._answer(began)):
                return answer
        except Exception:
            pass
        finally:
            local.finish()
        if self._charged:
            limits.USER.refund(self._charged)
        return None

    def _answer(self, began: float) -> tuple[bytes, Headers] | None:
        query = _ROUTES[self._environ["PATH_INFO"]](self._environ.get("QUERY_STRING", ""))
        local.catch_up(functools.partial(self._expected, query))
        viewer, grant = tokens.authenticate(self._token)
        if not (viewer.id and viewer.is_active and cover(grant.scopes, "read:statuses")):
            return None
        self._charged = viewer.id if settings.RATE_LIMITS else None
        allowance = enforce(limits.USER, viewer.id, "requests")
        home = self._guess if self._guess and self._guess.viewer is viewer else Home(viewer)
        page, headers = query.answer(home, began)
        if allowance:
            headers += limits.headers(allowance, reset_as_date=query.reset_as_date).items()
        return _encode(page), headers

    def _expected(self, query: Query, cache: Cache) -> list[Pipeline]:
        """What the read will ask of Redis, if the token is still whose it was."""
        if not (viewer := tokens.likely_owner(self._token)):
            return []
        self._guess = Home(viewer)
        if limit := limits.expected(cache, viewer):
            self._charged = viewer.id
        return [limit, self._guess.first_read(cache, query.start, query.limit)]
