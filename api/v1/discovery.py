"""Trends, suggestions and the directory."""

from datetime import date
from typing import Annotated, Any, Literal, cast

from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter
from msgspec import Meta, Struct
from msgspec.structs import asdict
from rest_framework.request import Request

from api.http import parsing
from api.http.paging import page_request
from api.http.responses import json, no_content
from api.v1 import present, shapes
from api.v1.schema import operation
from api.v1.view import View
from community.discovery import directory, suggestions, trends
from core.paging.cursors import Kind
from tweets.html import tag_url


class TrendDay(Struct):
    day: Annotated[date, Meta(description="In UTC.")]
    tweet_count: int
    account_count: int


class Trend(Struct):
    name: str
    url: shapes.Url
    account_count: Annotated[int, Meta(description="How many have used it in the last two days.")]
    history: Annotated[list[TrendDay], Meta(description="A week, today first.")]


class Trends(Struct):
    data: list[Trend]


class Suggestion(shapes.User):
    source: Literal["staff", "follows"]
    followed_by_count: Annotated[int, Meta(description="Among a sample of those you follow.")]


class Suggestions(Struct):
    data: list[Suggestion]


def _limit(most: int) -> OpenApiParameter:
    schema = {"type": "integer", "minimum": 1, "default": parsing.DEFAULT_LIMIT}
    return OpenApiParameter("limit", schema, description=f"The list has at most {most}.")


class TrendingTags(View):
    public = ("GET",)

    @operation(
        "list_trends",
        "The hashtags that most people are using",
        Trends,
        parameters=[_limit(trends.MAX_TRENDS)],
    )
    def get(self, request: Request) -> HttpResponse:
        found = trends.tags(self.viewer, _asked_limit(request))
        return json(Trends(list(map(_trend, found))))


class Suggested(View):
    @operation(
        "list_suggestions",
        "Whom to follow",
        Suggestions,
        parameters=[_limit(suggestions.MAX_SUGGESTIONS)],
    )
    def get(self, request: Request) -> HttpResponse:
        limit = min(_asked_limit(request), suggestions.MAX_SUGGESTIONS)
        return json(Suggestions(list(map(_suggestion, suggestions.for_viewer(self.viewer, limit)))))


class OneSuggestion(View):
    @operation("dismiss_suggestion", "Never be offered this account again", None)
    def delete(self, request: Request, user_id: int) -> HttpResponse:
        suggestions.dismiss(self.viewer, user_id)
        return no_content()


class Directory(View):
    public = ("GET",)

    @operation("list_directory", "Those who have asked to be listed", shapes.UserList)
    def get(self, request: Request) -> HttpResponse:
        asked = page_request(request, Kind.DIRECTORY)
        return json(present.users(directory.newest(self.viewer, asked.bounds()), asked))


def _asked_limit(request: Request) -> int:
    return page_request(request, kind="").limit  # These lists have no cursor.


def _trend(trend: trends.Trend) -> Trend:
    history = [TrendDay(*day) for day in trend.history]
    return Trend(trend.name, tag_url(trend.name), trend.accounts, history)


def _suggestion(found: suggestions.Suggestion) -> Suggestion:
    return Suggestion(
        **asdict(present.user(found.account)),
        source=cast(Any, found.source),
        followed_by_count=found.followed_by,
    )
