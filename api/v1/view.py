"""The base of every /v1 view: who is calling, whether they may, and how often."""

from typing import Any

import msgspec
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from rest_framework.request import Request
from rest_framework.views import APIView

from accounts import tokens
from accounts.cache import ANONYMOUS, Grant, Viewer
from api import limits, problems
from api.v1 import parsing
from core.errors import Code, Problem
from core.ratelimit import RateLimit

_encode = msgspec.json.Encoder().encode


def json(body: object, status: int = 200) -> HttpResponse:
    return HttpResponse(_encode(body), status=status, content_type="application/json")


def no_content() -> HttpResponse:
    response = HttpResponse(status=204)
    del response["Content-Type"]
    return response


class View(APIView):
    """A token with the right scope is required, unless a subclass says otherwise."""

    # Methods that work without a token.
    public: tuple[str, ...] = ()
    # Methods that take a password instead. They have their own limit and ignore a stale token.
    by_password: tuple[str, ...] = ()

    max_body_bytes = parsing.MAX_BODY_BYTES

    http_method_names = ["get", "head", "post", "patch", "delete"]

    viewer: Viewer = ANONYMOUS
    grant: Grant | None = None

    @property
    def token_id(self) -> int:
        assert self.grant, "only for methods that require a token"
        return self.grant.token_id

    def scope_for(self, method: str) -> str | None:
        return "read" if method == "GET" else "write"

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        # In place of DRF's four pluggable steps, which a warm read cannot afford.
        http = request._request
        method = "GET" if http.method == "HEAD" else http.method or ""
        if method in self.by_password:
            self._spend(limits.CREDENTIALS, limits.address_of(http))
        else:
            self._identify(http)
            if method in self.allowed_methods:
                self._authorize(method)
        parsing.check_size(http, self.max_body_bytes)
        for name, value in kwargs.items():
            if isinstance(value, parsing.BadId):
                raise value.problem(name)

    def handle_exception(self, exc: Exception) -> Any:
        return problems.respond(problems.explain(exc))

    def _identify(self, http: HttpRequest) -> None:
        try:
            if header := http.META.get("HTTP_AUTHORIZATION"):
                scheme, _, token = header.partition(" ")
                if scheme.lower() != "bearer":
                    raise Problem(Code.INVALID_TOKEN, "Send `Authorization: Bearer TOKEN`.")
                self.viewer, self.grant = tokens.authenticate(token.strip())
        finally:  # A bad token counts too.
            if self.grant:
                self._spend(limits.USER, self.viewer.id)
            else:
                self._spend(limits.ADDRESS, limits.address_of(http))

    def _authorize(self, method: str) -> None:
        if self.grant is None:
            if method not in self.public:
                raise Problem(Code.TOKEN_REQUIRED, "Send `Authorization: Bearer TOKEN`.")
        elif (scope := self.scope_for(method)) and scope not in self.grant.scopes:
            raise Problem(Code.INSUFFICIENT_SCOPE, f"This token lacks the `{scope}` scope.")

    def _spend(self, limit: RateLimit, caller: str | int) -> None:
        if not settings.RATE_LIMITS:
            return
        allowance = limit.spend(caller)
        self.headers.update(limits.headers(allowance))
        if allowance.exceeded:
            detail = f"The limit is {limit.limit} requests in {limit.seconds} seconds."
            raise Problem(Code.RATE_LIMITED, detail, retry_after=allowance.retry_after)
