from typing import Annotated

from django.http import HttpResponse
from msgspec import Meta, Struct
from rest_framework.request import Request

from api.http import forms, parsing
from api.http.fields import Choice, Id, Seconds, Text
from api.http.responses import json
from api.v1 import shapes
from api.v1.schema import operation
from api.v1.server.view import ServerView
from core.times import rfc3339
from integrations import moderating
from moderation.models import MAX_REASON, Action, Kind

MAX_SUSPENSION_SECONDS = 10 * 365 * 24 * 3600


class ActionReason(forms.Form):
    reason = Text(max_length=MAX_REASON, help_text="The person affected reads this.")


class NewAction(ActionReason):
    kind = Choice(Kind.values)
    user_id = Id(required=False, allow_null=True)
    tweet_id = Id(required=False, allow_null=True)
    duration = Seconds(MAX_SUSPENSION_SECONDS)


class ServerAction(Struct):
    id: shapes.Id
    kind: str
    user_id: shapes.Id
    tweet_id: shapes.Id | None
    reason: str
    until: Annotated[shapes.Time | None, Meta(description="When a suspension ends, if it does.")]
    undone: bool


class Actions(ServerView):
    @operation("server_act", "Act as a moderator", ServerAction, takes=NewAction, status=201)
    def post(self, request: Request) -> HttpResponse:
        action = moderating.act(self.key.server, **parsing.body(request, NewAction))
        return json(_present(action), 201)


class Undo(ServerView):
    @operation("server_undo", "Undo one of your actions", ServerAction, takes=ActionReason)
    def post(self, request: Request, action_id: int) -> HttpResponse:
        fields = parsing.body(request, ActionReason)
        return json(_present(moderating.undo(self.key.server, action_id, **fields)))


def _present(action: Action) -> ServerAction:
    case = action.case
    return ServerAction(
        id=str(action.id),
        kind=action.kind,
        user_id=str(case.account_id),
        tweet_id=str(case.tweet_id) if case.tweet_id else None,
        reason=action.reason,
        until=rfc3339(action.until) if action.until else None,
        undone=action.undone_at is not None,
    )
