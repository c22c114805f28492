"""Having the link that confirms a new account's address mailed again."""

from django.http import HttpResponse
from rest_framework.request import Request

from accounts import signup
from api.http import forms, parsing
from api.http.fields import Email
from api.mastodon.answers import json
from api.mastodon.view import View


class _Address(forms.Form):
    email = Email(max_length=254, allow_null=True)


class Confirmations(View):
    """Only the app that signed an account up can hold a token of it while it is unconfirmed."""

    scopes = {"POST": "write:accounts"}
    is_for_new_accounts = True

    def post(self, request: Request) -> HttpResponse:
        fields = parsing.checked(_Address, {"email": self.params.text("email") or None})
        signup.confirm_again(self.viewer.id, **fields)
        return json({})
