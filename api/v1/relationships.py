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


class RelationshipView(View):
    def relationship(self, user_id: int) -> HttpResponse:
        found = relationships.with_one(self.viewer.id, user_id)
        return json(msgspec.convert(found, shapes.Relationship, from_attributes=True))

    def change(self, action: Callable[[int, int], None], user_id: int) -> HttpResponse:
        action(self.viewer.id, user_id)
        return self.relationship(user_id)


class Relationship(RelationshipView):
    @operation("get_relationship", "How you stand with an account", shapes.Relationship)
    def get(self, request: Request, user_id: int) -> HttpResponse:
        return self.relationship(access.profile(user_id).id)


class Follow(RelationshipView):
    limited = {"POST": FOLLOWING}

    @operation("follow", "Follow an account, or ask to if it is protected", shapes.Relationship)
    def post(self, request: Request, user_id: int) -> HttpResponse:
        return self.change(edges.follow, user_id)

    @operation("unfollow", "Unfollow, or withdraw your request", shapes.Relationship)
    def delete(self, request: Request, user_id: int) -> HttpResponse:
        return self.change(edges.unfollow, user_id)


class Block(RelationshipView):
    @operation("block", "Block an account, which ends follows both ways", shapes.Relationship)
    def post(self, request: Request, user_id: int) -> HttpResponse:
        return self.change(edges.block, user_id)

    @operation("unblock", "Unblock an account", shapes.Relationship)
    def delete(self, request: Request, user_id: int) -> HttpResponse:
        return self.change(edges.unblock, user_id)


class Mute(RelationshipView):
    @operation("mute", "Keep an account out of your home", shapes.Relationship)
    def post(self, request: Request, user_id: int) -> HttpResponse:
        return self.change(edges.mute, user_id)

    @operation("unmute", "Unmute an account", shapes.Relationship)
    def delete(self, request: Request, user_id: int) -> HttpResponse:
        return self.change(edges.unmute, user_id)


class AcceptRequest(RelationshipView):
    @operation("accept_follow_request", "Let an account follow you", shapes.Relationship)
    def post(self, request: Request, user_id: int) -> HttpResponse:
        return self.change(edges.accept_request, user_id)


class RejectRequest(RelationshipView):
    @operation("reject_follow_request", "Turn a follow request down", shapes.Relationship)
    def post(self, request: Request, user_id: int) -> HttpResponse:
        return self.change(edges.reject_request, user_id)
