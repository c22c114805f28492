from django.http import HttpResponse
from rest_framework.request import Request

from accounts import access, tokens, users
from api.v1 import forms, parsing, present, shapes
from api.v1.schema import operation
from api.v1.view import View, json, no_content
from core.times import rfc3339


class Tokens(View):
    by_password = ("POST",)

    @operation("sign_in", "Sign in", shapes.SignedIn, takes=forms.SignIn, status=201)
    def post(self, request: Request) -> HttpResponse:
        fields = parsing.body(request, forms.SignIn)
        user = users.sign_in(username=fields.pop("username"), password=fields.pop("password"))
        profile = present.user(access.profile(user.id))
        return json(shapes.SignedIn(profile, tokens.issue(user.id, **fields)), 201)

    @operation("list_tokens", "Your tokens", shapes.TokenList)
    def get(self, request: Request) -> HttpResponse:
        page = tokens.of(self.viewer.id, parsing.page_request(request))
        listed = [
            shapes.Token(str(t.id), t.name, t.scopes, rfc3339(t.created_at), t.id == self.token_id)
            for t in page.items
        ]
        return json(shapes.TokenList(listed, page.next_cursor))


class Token(View):
    @operation("revoke_token", "Revoke one of your tokens", None)
    def delete(self, request: Request, token_id: int) -> HttpResponse:
        tokens.revoke(self.viewer.id, token_id)
        return no_content()


class CurrentToken(View):
    def scope_for(self, method: str) -> None:
        return None  # Any token may give itself up.

    @operation("sign_out", "Revoke the token that you are using", None)
    def delete(self, request: Request) -> HttpResponse:
        tokens.revoke(self.viewer.id, self.token_id)
        return no_content()
