from typing import Annotated

from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter
from msgspec import Meta, Struct
from rest_framework import serializers
from rest_framework.request import Request

from accounts import access
from accounts.oauth.scopes import KNOWN
from api.http import forms, parsing
from api.http.fields import Choice, Whole
from api.http.responses import json, no_content
from api.v1 import present, shapes
from api.v1.schema import operation
from api.v1.server.view import ServerView
from core.times import rfc3339
from integrations import members
from integrations.models import MAX_EXTERNAL_ID

IN_PATH = [
    OpenApiParameter(
        "external_id",
        {"type": "string", "minLength": 1, "maxLength": MAX_EXTERNAL_ID, "example": "user-42"},
        OpenApiParameter.PATH,
        description=f"Your own id for the person. {members.EXTERNAL_ID_RULE}",
    )
]


class ServerUser(forms.ProfileEdit):
    """What is left out stays as it is."""

    username = forms.username_field(required=False, help_text="A new account needs one.")


class NewUserToken(forms.Form):
    scopes = serializers.ListField(
        child=Choice([scope for scope in KNOWN if not scope.startswith("admin:")]),
        required=False,
        allow_empty=False,
        help_text="By default, `read` and `write`.",
    )
    expires_in = Whole(
        min_value=1,
        max_value=members.MAX_TOKEN_SECONDS,
        default=members.TOKEN_SECONDS,
        help_text="In seconds.",
    )


class UserToken(Struct):
    token: Annotated[str, Meta(description="Shown only here: Twite keeps just its hash.")]
    expires_at: shapes.Time


class User(ServerView):
    @operation("server_get_user", "An account that you made", shapes.User, parameters=IN_PATH)
    def get(self, request: Request, external_id: str) -> HttpResponse:
        return json(present.user(access.own_profile(members.id_of(self.key.server, external_id))))

    @operation(
        "server_put_user",
        "Make or update the account of one of your users",
        shapes.User,
        takes=ServerUser,
        parameters=IN_PATH,
    )
    def put(self, request: Request, external_id: str) -> HttpResponse:
        user_id = members.put(self.key.server, external_id, **parsing.body(request, ServerUser))
        return json(present.user(access.own_profile(user_id)))

    @operation("server_delete_user", "Delete an account, for good", None, parameters=IN_PATH)
    def delete(self, request: Request, external_id: str) -> HttpResponse:
        members.delete(self.key.server, external_id)
        return no_content()


class Tokens(ServerView):
    @operation(
        "server_issue_token",
        "Get a short-lived token for one of your users",
        UserToken,
        takes=NewUserToken,
        status=201,
        parameters=IN_PATH,
    )
    def post(self, request: Request, external_id: str) -> HttpResponse:
        fields = parsing.body(request, NewUserToken)
        token, expires_at = members.issue_token(self.key, external_id, **fields)
        return json(UserToken(token, rfc3339(expires_at)), 201)

    @operation("server_revoke_tokens", "Revoke a user's tokens", None, parameters=IN_PATH)
    def delete(self, request: Request, external_id: str) -> HttpResponse:
        members.revoke_tokens(self.key.server, external_id)
        return no_content()
