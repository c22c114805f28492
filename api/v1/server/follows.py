from typing import Annotated

from django.http import HttpResponse
from msgspec import Meta, Struct
from rest_framework import serializers
from rest_framework.request import Request

from accounts.graph import bulk
from api.http import forms, parsing
from api.http.fields import Text
from api.http.responses import json
from api.v1.schema import operation
from api.v1.server.view import ServerView
from core.errors import Problem
from integrations import members
from integrations.models import MAX_EXTERNAL_ID


class NewFollows(forms.Form):
    pairs = serializers.ListField(
        child=serializers.ListField(
            child=Text(max_length=MAX_EXTERNAL_ID, trim_whitespace=False),
            min_length=2,
            max_length=2,
        ),
        max_length=bulk.MAX_PAIRS,
        help_text="Each is two external ids: who follows, and whom. The body may be 1 MiB.",
    )


class RefusedFollow(Struct):
    index: Annotated[int, Meta(description="Its place in `pairs`, from 0.")]
    code: Annotated[str, Meta(description="As in an error.")]
    detail: str


class FollowsResult(Struct):
    """Each pair is in one of these, whether or not it is new."""

    following: int
    requested: Annotated[int, Meta(description="Waiting for a protected account's consent.")]
    refused: list[RefusedFollow]


class Follows(ServerView):
    max_body_bytes = 2**20

    @operation("server_follow", "Make many follows", FollowsResult, takes=NewFollows)
    def post(self, request: Request) -> HttpResponse:
        sent = parsing.json_object(request._request, self.max_body_bytes)
        outcomes = members.follow(self.key.server, parsing.checked(NewFollows, sent)["pairs"])
        return json(
            FollowsResult(
                following=outcomes.count(bulk.Outcome.FOLLOWING),
                requested=outcomes.count(bulk.Outcome.REQUESTED),
                refused=[
                    RefusedFollow(index, each.code.slug, each.detail)
                    for index, each in enumerate(outcomes)
                    if isinstance(each, Problem)
                ],
            )
        )
