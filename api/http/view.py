"""The base of every API's views: who is calling, whether they may, and how often."""

import contextlib
import time
from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from rest_framework.exceptions import MethodNotAllowed
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.request import Request
from rest_framework.views import APIView

from accounts.auth import tokens
from accounts.cache import ANONYMOUS, Grant, Viewer
from accounts.limits import ActionLimit, enforce
from accounts.oauth.scopes import cover
from api.http import bearer, limits, problems
from core import once, outages
from core.cache import local
from core.cache.generation import Cache
from core.cache.prefetch import Pipeline
from core.errors import Code, Problem
from core.ratelimit import addresses
from core.ratelimit.rates import Allowance, RateLimit
from core.ratelimit.tallies import OverLimit
from tweets.hydration import Gone, ShownTweet, public_part

_NEGOTIATOR = BaseContentNegotiation()
_allowed_methods: dict[type, list[str]] = {}


class BaseView(APIView):
    """By default, each method needs an active account's token with the right scope."""

    # Methods that work without a token.
    public: tuple[str, ...] = ()
    # Methods that take a password instead. They have their own limit and ignore a stale token.
    by_password: tuple[str, ...] = ()
    # The scope that a method needs, or None for any token. Others need `read` (GET) or `write`.
    # `profile` is also satisfied by `read:accounts` and `read`.
    scopes: Mapping[str, str | None] = {}
    # Methods that an app may call with a token of its own. The viewer is then ANONYMOUS.
    for_apps: tuple[str, ...] = ()
    # Methods that no token given to an app may call, whatever its scopes.
    closed_to_apps: tuple[str, ...] = ()
    # Methods that a suspended account may still call.
    while_suspended: tuple[str, ...] = ()
    # Whether an account that awaits confirmation or approval may call it.
    is_for_new_accounts = False
    # Methods with a rate of their own, from `accounts.limits`.
    limited: Mapping[str, ActionLimit] = {}
    # Mastodon's apps expect `X-RateLimit-Reset` as a date, not in Unix seconds.
    reset_as_date = False

    viewer: Viewer = ANONYMOUS
    grant: Grant | None = None
    _tightest: Allowance | None = None
    _action: RateLimit | None = None

    @classmethod
    def as_view(cls, **initkwargs: Any) -> Any:
        # OAuth's routes pass the pages' middleware, which would read a multipart body first.
        return once.exempt(super().as_view(**initkwargs))

    @property
    def token_id(self) -> int:
        assert self.grant, "only for methods that require a token"
        return self.grant.token_id

    @property
    def address(self) -> str:
        return addresses.of(self.request._request.META)

    @property
    def may_read_tweets(self) -> bool:
        return self.grant is not None and cover(self.grant.scopes, "read:statuses")

    def readable(self, shown: ShownTweet | Gone) -> ShownTweet | Gone:
        """What the answer to a write may show of a tweet. Writing must not be a way to read."""
        return shown if isinstance(shown, Gone) or self.may_read_tweets else public_part(shown)

    def scope_for(self, method: str) -> str | None:
        return self.scopes.get(method, "read" if method == "GET" else "write")

    def refuse(self, problem: Problem) -> HttpResponse:
        """An error in this API's format."""
        return problems.respond(problem)

    def sent_token(self, http: HttpRequest) -> str | None:
        token = bearer.token_of(http)
        if token and "HTTP_AUTHORIZATION" not in http.META:
            self.headers["Cache-Control"] = "private"  # Shared caches go by that header.
        return token

    def expected_reads(self, cache: Cache, viewer: Viewer) -> Pipeline:
        """What a GET is likely to ask of Redis, so that it can go with the first round trip."""
        return ()

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        # DRF's negotiation, authenticators, permissions and throttles go unused, and cost time.
        self.request = Request(request, negotiator=_NEGOTIATOR)
        if type(self) not in _allowed_methods:  # Only here, after `setup`, does it include HEAD.
            _allowed_methods[type(self)] = self.allowed_methods
        self._methods = _allowed_methods[type(self)]
        self.headers = {"Allow": ", ".join(self._methods)}
        method = request.method or ""
        try:
            self.initial(self.request, *args, **kwargs)
            if method not in self._methods:
                raise MethodNotAllowed(method)
            response: HttpResponseBase = getattr(self, method.lower())(self.request, **kwargs)
        except Exception as error:
            response = self.handle_exception(error)
        finally:
            local.finish()
        for name, value in self.headers.items():
            response[name] = value
        return response

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        self.began = time.monotonic()
        http = request._request
        method = "GET" if http.method == "HEAD" else http.method or ""
        outages.check_room_for(method)
        if method in self.by_password:
            self._spend(limits.CREDENTIALS, self.address)
            return
        if method == "GET":
            local.catch_up(self._expected)
        self._identify(http)
        if method in self._methods:
            self._authorize(method)
        if (action := self.limited.get(method)) and settings.ACTION_LIMITS:
            self._action = action.of(self.viewer)
            self._spend(self._action, self.viewer.id, action.what)

    def handle_exception(self, exc: Exception) -> Any:
        if isinstance(exc, OverLimit):
            self.headers.update(limits.headers(exc.allowance, reset_as_date=self.reset_as_date))
        problem = problems.explain(exc)
        if problem.code is Code.UNAVAILABLE and self._action and settings.RATE_LIMITS:
            self._action.refund(self.viewer.id)  # Retries after a 503 must not use up the limit.
        response = self.refuse(problem)
        if problem.retry_after:
            response["Retry-After"] = problem.retry_after
        if response.status_code == 401:
            response.setdefault("WWW-Authenticate", "Bearer")
        return response

    def _expected(self, cache: Cache) -> list[Pipeline]:
        token = self.request._request.META.get("HTTP_AUTHORIZATION", "").removeprefix("Bearer ")
        if not (viewer := tokens.likely_owner(token)):
            return []
        limit = limits.expected(cache, viewer)
        with contextlib.suppress(Problem):  # The view says so, once the caller is known.
            return [limit, self.expected_reads(cache, viewer)]
        return [limit]

    def _identify(self, http: HttpRequest) -> None:
        try:
            if (token := self.sent_token(http)) is not None:
                self.viewer, self.grant = tokens.authenticate(
                    token, admit_new=self.is_for_new_accounts
                )
        except Problem:  # A bad token counts, but not one that an outage kept us from checking.
            self._spend(limits.ADDRESS, self.address)
            raise
        if self.viewer.id:
            self._spend(limits.USER, self.viewer.id)
        else:
            self._spend(limits.ADDRESS, self.address)

    def _authorize(self, method: str) -> None:
        if self.grant is None:
            if method not in self.public:
                raise Problem(Code.TOKEN_REQUIRED, "Send `Authorization: Bearer TOKEN`.")
        elif not self.viewer.id and method not in self.for_apps:
            if method not in self.public:
                detail = "This token is an app's own. Send one that a person has authorized."
                raise Problem(Code.INSUFFICIENT_SCOPE, detail)
        elif self.grant.app_id and method in self.closed_to_apps:
            detail = "Apps may not do this, whatever their scopes. Sign in at /v1/tokens."
            raise Problem(Code.INSUFFICIENT_SCOPE, detail)
        elif self.viewer.is_suspended and method not in self.while_suspended:
            detail = f"This account is suspended. See why, or appeal: {settings.BASE_URL}/notices"
            raise Problem(Code.ACCOUNT_SUSPENDED, detail)
        elif (scope := self.scope_for(method)) and not cover(self.grant.scopes, scope):
            raise Problem(Code.INSUFFICIENT_SCOPE, f"This token lacks the `{scope}` scope.")

    def _spend(self, limit: RateLimit, caller: str | int, what: str = "requests") -> None:
        allowance = enforce(limit, caller, what)
        if allowance and (self._tightest is None or allowance.remaining < self._tightest.remaining):
            self._tightest = allowance
            self.headers.update(limits.headers(allowance, reset_as_date=self.reset_as_date))
