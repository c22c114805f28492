from typing import Annotated, Any

from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request

from accounts.preferences.models import Context
from api.http.paging import page_request
from api.http.responses import json
from api.v1 import present, shapes
from api.v1.schema import PAGING, operation
from api.v1.view import View
from core.errors import invalid
from core.paging.cursors import Kind
from search import engine, people, ranking, results, syntax
from timelines import public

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
        viewer, typed = self.viewer, request.query_params.get("q", "")
        match request.query_params.get("type") or "latest":
            case "latest":
                asked = page_request(request, Kind.LATEST)
                latest = results.latest(viewer, typed, asked.limit, asked.position(engine.Position))
                return json(present.filtered(self.viewer, Context.PUBLIC, latest, asked))
            case "top":
                asked = page_request(request, Kind.TOP)
                top = results.top(viewer, typed, asked.limit, asked.position(ranking.Rank))
                return json(present.filtered(self.viewer, Context.PUBLIC, top, asked))
            case "people":
                asked = page_request(request, Kind.PEOPLE)
                accounts = people.find(viewer, typed, asked.limit, asked.position(people.Rank))
                return json(present.users(accounts, asked))
        raise invalid("type", f"This must be one of: {', '.join(TYPES)}.")


class TagTimeline(View):
    public = ("GET",)

    @operation("tag_timeline", "The tweets with a hashtag", shapes.TweetList)
    def get(self, request: Request, tag: str) -> HttpResponse:
        asked = page_request(request, Kind.TAG)
        page = results.tagged(self.viewer, tag, asked.limit, asked.position(engine.Position))
        return json(present.filtered(self.viewer, Context.PUBLIC, page, asked))


class PublicTimeline(View):
    public = ("GET",)

    @operation("public_timeline", "Everyone's public tweets", shapes.TweetList)
    def get(self, request: Request) -> HttpResponse:
        asked = page_request(request, Kind.PUBLIC)
        return json(
            present.filtered(
                self.viewer, Context.PUBLIC, public.read(self.viewer, asked.bounds()), asked
            )
        )
