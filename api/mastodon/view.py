"""The base of every view of the Mastodon API, and its paging by `Link` header."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from typing import Any, TypeVar

from django.http import HttpRequest, HttpResponse
from django.utils.functional import cached_property
from rest_framework.request import Request

from accounts.cache import Profile
from api.http import bearer, params, parsing
from api.http.params import Params
from api.http.view import BaseView
from api.mastodon import answers, entities, paging, present
from core.errors import Code, Problem
from core.paging.bounds import Bounds, Page
from core.paging.scan import fill
from tweets.hydration import ShownTweet

T = TypeVar("T")

# By default. Twice as many may be asked for.
STATUSES_A_PAGE = 20
OTHERS_A_PAGE = 40


class View(BaseView):
    schema = None  # Not part of /v1.
    reset_as_date = True
    max_body_bytes = parsing.MAX_BODY_BYTES

    http_method_names = ["get", "head", "post", "put", "patch", "delete"]

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request)
        parsing.check_size(request._request, self.max_body_bytes)
        if any(isinstance(value, parsing.BadId) for value in kwargs.values()):
            raise Problem(Code.NOT_FOUND, f"There is no such record. {parsing.ID_RULE}")

    def refuse(self, problem: Problem) -> HttpResponse:
        return answers.error(problem)

    def sent_token(self, http: HttpRequest) -> str | None:
        """It may be in the body too, unless that is multipart: no stranger's files are read."""
        token = super().sent_token(http)
        if token is None and http.method != "GET" and http.content_type != "multipart/form-data":
            with suppress(Problem):
                return self.params.text(bearer.PARAMETER) or None
        return token

    @cached_property
    def params(self) -> Params:
        if self.request._request.method in ("GET", "HEAD"):
            return Params(self.request._request.GET)
        with self.params_with_files() as found:
            return found

    def params_with_files(self) -> AbstractContextManager[Params]:
        if "params" in vars(self):  # The body can be read only once.
            return nullcontext(self.params)
        http = self.request._request
        return params.add_body(Params(http.GET), http, self.max_body_bytes)

    def limit(self, usual: int) -> int:
        return paging.limit(self.params, usual)

    def bounds(self, usual_limit: int) -> Bounds:
        return paging.bounds(self.params, usual_limit)

    def status(self, shown: ShownTweet) -> HttpResponse:
        return answers.json(self.readable_status(shown))

    def readable_status(self, shown: ShownTweet) -> entities.Status:
        is_write = self.request._request.method not in ("GET", "HEAD")
        readable = self.readable(shown) if is_write else shown
        if isinstance(readable, ShownTweet):
            return present.status(self.viewer, readable)
        blank = present.blank_status(readable.id)
        blank.favourited, blank.reblogged = shown.liked, shown.retweeted
        blank.bookmarked = shown.bookmarked
        return blank

    def statuses(self, read: Callable[[Bounds], Page[ShownTweet, int]]) -> HttpResponse:
        return self.page(read, partial(present.statuses, self.viewer), STATUSES_A_PAGE)

    def accounts(self, read: Callable[[Bounds], Page[Profile, int]]) -> HttpResponse:
        return self.page(read, present.accounts, OTHERS_A_PAGE)

    def page(
        self,
        read: Callable[[Bounds], Page[T, int]],
        present_all: Callable[[Sequence[T]], object],
        usual_limit: int,
    ) -> HttpResponse:
        bounds = self.bounds(usual_limit)
        found = fill(read, bounds)
        return self.with_links(answers.json(present_all(found.items)), found, bounds)

    def with_links(
        self, response: HttpResponse, found: Page[Any, int], bounds: Bounds
    ) -> HttpResponse:
        http = self.request._request
        if link := paging.link(paging.address(http.path_info, http.GET), found, bounds):
            response["Link"] = link
        return response


class OpenView(View):
    """Ignores the token: apps call these before they sign in, some with a revoked one."""

    public = ("GET",)

    def sent_token(self, http: HttpRequest) -> None:
        return None
