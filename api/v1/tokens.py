from django.http import HttpResponse
from rest_framework import serializers
from rest_framework.request import Request

from accounts import access, models
from accounts.auth import signin, tokens
from accounts.oauth.scopes import MEANINGS
from api.http import parsing
from api.http.fields import Choice, Text
from api.http.forms import OPTIONAL, Form, otp_field, password_field
from api.http.paging import page_request
from api.http.responses import json, no_content
from api.v1 import present, shapes
from api.v1.schema import operation
from api.v1.view import View
from core.paging.cursors import Kind
from core.times import rfc3339


class SignIn(Form):
    username = Text(max_length=254, help_text="Or the account's e-mail address.")
    password = password_field()
    otp = otp_field(**OPTIONAL)
    scopes = serializers.ListField(
        child=Choice(list(MEANINGS)),
        required=False,
        allow_empty=False,
        help_text="By default, `read` and `write`.",
    )
    name = Text(
        max_length=100, required=False, allow_blank=True, help_text="Shown in the list of tokens."
    )


class Tokens(View):
    by_password = ("POST",)

    @operation("sign_in", "Sign in", shapes.SignedIn, takes=SignIn, status=201)
    def post(self, request: Request) -> HttpResponse:
        fields = parsing.body(request, SignIn)
        proof = {name: fields.pop(name, None) for name in ("username", "password", "otp")}
        user = signin.sign_in(address=self.address, **proof)
        profile = present.user(access.own_profile(user.id))
        return json(shapes.SignedIn(profile, signin.issue_token(user, **fields)), 201)

    @operation("list_tokens", "Your tokens", shapes.TokenList)
    def get(self, request: Request) -> HttpResponse:
        asked = page_request(request, Kind.TOKENS)
        page = tokens.of(self.viewer.id, asked.bounds())
        return json(shapes.TokenList([*map(self._present, page.items)], asked.cursor_at(page.next)))

    def _present(self, token: models.Token) -> shapes.Token:
        app = token.app
        return shapes.Token(
            id=str(token.id),
            name=app.name if app else token.name,
            scopes=token.scopes,
            created_at=rfc3339(token.created_at),
            current=token.id == self.token_id,
            app=shapes.App(str(app.id), app.name, app.website or None) if app else None,
        )


class Token(View):
    @operation("revoke_token", "Revoke one of your tokens", None)
    def delete(self, request: Request, token_id: int) -> HttpResponse:
        tokens.revoke(self.viewer.id, token_id)
        return no_content()


class CurrentToken(View):
    while_suspended = ("DELETE",)

    @operation("sign_out", "Revoke the token that you are using", None)
    def delete(self, request: Request) -> HttpResponse:
        tokens.revoke(self.viewer.id, self.token_id)
        return no_content()
