"""Routes that list accounts or tweets. They differ only in the service that they call."""

from collections.abc import Callable
from typing import Any

from django.http import HttpResponse
from rest_framework.request import Request

from accounts.cache import Profile
from api.http.paging import page_request
from api.http.responses import json
from api.v1 import present, shapes
from api.v1.schema import operation
from api.v1.view import View
from core.paging.cursors import Page
from tweets.hydration import ShownTweet


def of_people(
    service: Callable[..., Page[Profile]], summary: str, *, is_public: bool = False
) -> type[View]:
    return _listing(service, summary, shapes.UserList, present.users, is_public)


def of_tweets(
    service: Callable[..., Page[ShownTweet]], summary: str, *, is_public: bool = False
) -> type[View]:
    return _listing(service, summary, shapes.TweetList, present.tweets, is_public)


def _listing(
    service: Callable[..., Page[Any]],
    summary: str,
    shape: type,
    present_page: Callable[[Page[Any]], object],
    is_public: bool,
) -> type[View]:
    """A view of `service(viewer, the id in the path if any, the page request)`."""

    class Listing(View):
        public = ("GET",) if is_public else ()

        @operation(f"list_{service.__name__}", summary, shape)
        def get(self, request: Request, **ids: int) -> HttpResponse:
            page = service(self.viewer, *ids.values(), page_request(request))
            return json(present_page(page))

    return Listing
