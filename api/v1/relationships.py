from collections.abc import Callable

import msgspec
from django.http import HttpResponse
from rest_framework.request import Request

from accounts import access
from accounts.graph import edges, relationships
from accounts.limits import FOLLOWING
from api.http.responses import json
from api.v1 import shapes
from api.v1.schema import operation
from api.v1.view import View


def _relationship(viewer_id: int, user_id: int) -> HttpResponse:
    found = relationships.with_one(viewer_id, user_id)
    return json(msgspec.convert(found, shapes.Relationship, from_attributes=True))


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


class Follow(View):
    limited = {"POST": FOLLOWING}

    post = _changing(edges.follow, "follow", "Follow an account, or ask to if it is protected")
    delete = _changing(edges.unfollow, "unfollow", "Unfollow, or withdraw your request")


class Block(View):
    post = _changing(edges.block, "block", "Block an account, which ends follows both ways")
    delete = _changing(edges.unblock, "unblock", "Unblock an account")


class Mute(View):
    post = _changing(edges.mute, "mute", "Keep an account out of your home")
    delete = _changing(edges.unmute, "unmute", "Unmute an account")


class AcceptRequest(View):
    post = _changing(edges.accept_request, "accept_follow_request", "Let an account follow you")


class RejectRequest(View):
    post = _changing(edges.reject_request, "reject_follow_request", "Turn a follow request down")
