from django.http import HttpResponse
from rest_framework.request import Request

from accounts import access, signin, tokens
from api.v1 import account_forms, parsing, present, shapes
from api.v1.schema import operation
from api.v1.view import View, json, no_content
from core.times import rfc3339


class Tokens(View):
    by_password = ("POST",)

    @operation("sign_in", "Sign in", shapes.SignedIn, takes=account_forms.SignIn, status=201)
    def post(self, request: Request) -> HttpResponse:
        fields = parsing.body(request, account_forms.SignIn)
        proof = {name: fields.pop(name, None) for name in ("username", "password", "otp")}
        user = signin.sign_in(address=self.address, **proof)
        profile = present.user(access.own_profile(user.id))
        return json(shapes.SignedIn(profile, signin.issue_token(user, **fields)), 201)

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
    while_suspended = ("DELETE",)

    def scope_for(self, method: str) -> None:
        return None  # Any token may give itself up.

    @operation("sign_out", "Revoke the token that you are using", None)
    def delete(self, request: Request) -> HttpResponse:
        tokens.revoke(self.viewer.id, self.token_id)
        return no_content()
