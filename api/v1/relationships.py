from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import msgspec
from django.http import HttpResponse
from rest_framework import serializers
from rest_framework.request import Request

from accounts import access
from accounts.graph import edges, relationships
from accounts.limits import FOLLOWING
from accounts.preferences import expiry, notes
from api.http import parsing
from api.http.fields import Flag, Seconds, Text
from api.http.forms import Form
from api.http.responses import json
from api.v1 import lookups, shapes
from api.v1.schema import operation
from api.v1.view import View
from core.times import rfc3339


class FollowOptions(Form):
    retweets = Flag(required=False, help_text="`false` hides its retweets from you.")
    notify = Flag(required=False, help_text="Be notified of its every post.")
    languages = serializers.ListField(
        child=Text(), required=False, help_text="Only its tweets in these. Empty for all."
    )


class MuteTerms(Form):
    duration = Seconds(expiry.MAX_SECONDS)
    notifications = Flag(required=False, help_text="`false` lets its notifications through.")


class NewNote(Form):
    note = Text(max_length=notes.MAX_NOTE, allow_blank=True, help_text="Blank removes it.")


def _options(request: Request, form: type[Form]) -> dict[str, Any]:
    """These routes have always ignored a body that is not JSON."""
    http = request._request
    if http.content_type == "application/json":
        return parsing.body(request, form)
    is_json = (raw := parsing.raw_body(http)).startswith(b"{")  # `curl -d` says form.
    return parsing.checked(form, parsing.decode_object(raw)) if is_json else {}


class RelationshipWith(shapes.Relationship, kw_only=True):
    id: shapes.Id


class RelationshipList(msgspec.Struct):
    data: list[RelationshipWith]


def _fields(found: relationships.Relationship) -> dict[str, Any]:
    ends = found.mute_expires_at
    return asdict(found) | {"id": str(found.other_id), "mute_expires_at": ends and rfc3339(ends)}


def _relationship(viewer_id: int, user_id: int) -> HttpResponse:
    found = relationships.with_one(viewer_id, user_id)
    return json(msgspec.convert(_fields(found), shapes.Relationship))


def _changing(
    action: Callable[[int, int], None], name: str, summary: str
) -> Callable[..., HttpResponse]:
    @operation(name, summary, shapes.Relationship)
    def handler(view: View, request: Request, user_id: int) -> HttpResponse:
        action(view.viewer.id, user_id)
        return _relationship(view.viewer.id, user_id)

    return handler


class Relationship(View):
    @operation("get_relationship", "How you stand with an account", shapes.Relationship)
    def get(self, request: Request, user_id: int) -> HttpResponse:
        return _relationship(self.viewer.id, access.profile(user_id).id)


class Relationships(View):
    @operation(
        "get_relationships",
        "How you stand with many accounts",
        RelationshipList,
        parameters=[lookups.IDS],
    )
    def get(self, request: Request) -> HttpResponse:
        ids = [account.id for account in access.profiles(lookups.asked_ids(request))]
        data = list(map(_fields, relationships.between(self.viewer.id, ids)))
        return json(msgspec.convert({"data": data}, RelationshipList))


class Follow(View):
    limited = {"POST": FOLLOWING}

    @operation(
        "follow",
        "Follow an account, or ask to if it is protected",
        shapes.Relationship,
        takes=FollowOptions,
    )
    def post(self, request: Request, user_id: int) -> HttpResponse:
        edges.follow(self.viewer.id, user_id, **_options(request, FollowOptions))
        return _relationship(self.viewer.id, user_id)

    delete = _changing(edges.unfollow, "unfollow", "Unfollow, or withdraw your request")


class Block(View):
    post = _changing(edges.block, "block", "Block an account, which ends follows both ways")
    delete = _changing(edges.unblock, "unblock", "Unblock an account")


class Mute(View):
    @operation("mute", "Keep an account out of your home", shapes.Relationship, takes=MuteTerms)
    def post(self, request: Request, user_id: int) -> HttpResponse:
        terms = _options(request, MuteTerms)
        edges.mute(
            self.viewer.id, user_id, expires_at=expiry.after(terms.pop("duration", None)), **terms
        )
        return _relationship(self.viewer.id, user_id)

    delete = _changing(edges.unmute, "unmute", "Unmute an account")


class Note(View):
    @operation(
        "write_note", "Keep a private note on an account", shapes.Relationship, takes=NewNote
    )
    def post(self, request: Request, user_id: int) -> HttpResponse:
        notes.write(self.viewer.id, user_id, parsing.body(request, NewNote)["note"])
        return _relationship(self.viewer.id, user_id)


class AcceptRequest(View):
    post = _changing(edges.accept_request, "accept_follow_request", "Let an account follow you")


class RejectRequest(View):
    post = _changing(edges.reject_request, "reject_follow_request", "Turn a follow request down")
