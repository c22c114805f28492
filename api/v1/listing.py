"""Routes that list accounts or tweets. They differ only in the service that they call."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.http import HttpResponse
from rest_framework.request import Request

from accounts.graph import lists as graph
from api.http.paging import page_request
from api.http.responses import json
from api.v1 import present, shapes
from api.v1.schema import operation
from api.v1.view import View
from core.paging.bounds import Page
from core.paging.cursors import Kind, PageQuery
from tweets import lists

_CURSOR_KINDS: dict[object, Kind] = {
    graph.followers: Kind.FOLLOWS,
    graph.following: Kind.FOLLOWS,
    graph.mutuals: Kind.FOLLOWS,
    graph.not_following_back: Kind.FOLLOWS,
    graph.followers_you_know: Kind.FOLLOWS,
    graph.follow_requests: Kind.FOLLOW_REQUESTS,
    graph.blocked: Kind.BLOCKS,
    graph.muted: Kind.MUTES,
    lists.likers: Kind.LIKES,
    lists.liked_by: Kind.LIKES,
    lists.retweeters: Kind.TWEETS,
    lists.quotes: Kind.TWEETS,
    lists.bookmarks: Kind.BOOKMARKS,
}


def _listing(
    shape: type,
    present_page: Callable[[Page[Any, int], PageQuery], object],
    service: Callable[..., Page[Any, int]],
    summary: str,
    *,
    is_public: bool = False,
) -> type[View]:
    """A view of `service(viewer, the id in the path if any, bounds)`."""
    kind = _CURSOR_KINDS[service]

    class Listing(View):
        public = ("GET",) if is_public else ()

        @operation(f"list_{service.__name__}", summary, shape)
        def get(self, request: Request, **ids: int) -> HttpResponse:
            asked = page_request(request, kind)
            return json(present_page(service(self.viewer, *ids.values(), asked.bounds()), asked))

    return Listing


of_people = partial(_listing, shapes.UserList, present.users)
of_tweets = partial(_listing, shapes.TweetList, present.tweets)
