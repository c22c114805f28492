from typing import Annotated, Any

from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request

from api.http.paging import page_request
from api.http.responses import json
from api.v1 import present, shapes
from api.v1.schema import PAGING, operation
from api.v1.view import View
from core.errors import invalid
from search import people, public, results, syntax

TYPES = ("latest", "top", "people")
QUERY = OpenApiParameter(
    "q",
    {"type": "string", "minLength": 1, "maxLength": syntax.MAX_CHARACTERS},
    required=True,
    description='Words, "phrases", `OR`, `-word`, `#tag`, `$TAG`, `@user`, `from:user`, '
    "`to:user`, `since:2024-01-31`, `until:2024-02-29` and `has:media`. For `people`, a name.",
)
TYPE = OpenApiParameter(
    "type", str, enum=TYPES, default="latest", description="`people` lists users, not tweets."
)
Results = Annotated[Any, shapes.one_of("TweetList", "UserList")]


class Search(View):
    public = ("GET",)

    @operation("search", "Search tweets or people", Results, parameters=[QUERY, TYPE, *PAGING])
    def get(self, request: Request) -> HttpResponse:
        typed, page = request.query_params.get("q", ""), page_request(request)
        match request.query_params.get("type") or "latest":
            case "latest":
                return json(present.tweets(results.latest(self.viewer, typed, page)))
            case "top":
                return json(present.tweets(results.top(self.viewer, typed, page)))
            case "people":
                return json(present.users(people.find(self.viewer, typed, page)))
        raise invalid("type", f"This must be one of: {', '.join(TYPES)}.")


class TagTimeline(View):
    public = ("GET",)

    @operation("tag_timeline", "The tweets with a hashtag", shapes.TweetList)
    def get(self, request: Request, tag: str) -> HttpResponse:
        page = results.tagged(self.viewer, tag, page_request(request))
        return json(present.tweets(page))


class PublicTimeline(View):
    public = ("GET",)

    @operation("public_timeline", "Everyone's public tweets", shapes.TweetList)
    def get(self, request: Request) -> HttpResponse:
        return json(present.tweets(public.timeline(self.viewer, page_request(request))))
