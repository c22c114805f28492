"""Signing up, and looking at accounts."""

from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpResponse
from rest_framework.request import Request

from accounts import access, signup, users
from accounts.auth import signin
from api.http import forms, limits, parsing
from api.mastodon import present
from api.mastodon.answers import json
from api.mastodon.view import View
from api.oauth.tokens import token_response
from core.errors import Code, Problem

_SIGN_UP_FIELDS = ("username", "email", "password", "invite_code", "reason", "proof")


def domain() -> str:
    return urlsplit(settings.BASE_URL).netloc


def local_name(acct: str, *, is_partial: bool = False) -> str:
    """`ada` for `@ada` or `ada@this.server`. Another server's address keeps its `@`.

    With `is_partial`, the beginning of our domain will do, as people search while they type.
    """
    name, _, host = acct.strip().removeprefix("@").partition("@")
    host, ours = host.lower(), domain().lower()
    is_ours = host in ("", ours, urlsplit(settings.BASE_URL).hostname)
    return name if is_ours or (is_partial and ours.startswith(host)) else acct


class Accounts(View):
    for_apps = ("POST",)
    public = ("GET",)
    scopes = {"GET": "read:accounts", "POST": "write:accounts"}

    def get(self, request: Request) -> HttpResponse:
        return json(present.accounts(access.profiles(self.params.ids("id"))))

    def post(self, request: Request) -> HttpResponse:
        """The token works once the account is active, which under open sign-up it already is."""
        grant = self.grant
        if grant is None or self.viewer.id:
            raise Problem(Code.INSUFFICIENT_SCOPE, "Sign up with the app's own token.")
        self._spend(limits.CREDENTIALS, self.address)
        agreed = bool(self.params.flag("agreement"))
        sent = {name: self.params.verbatim(name) for name in _SIGN_UP_FIELDS}
        fields = parsing.checked(forms.SignUp, sent | {"agreement": agreed})
        user = signup.sign_up(address=self.address, **fields)
        users.update(user.id, display_name="")  # Or apps would show the name twice.
        token = signin.issue_token(user, scopes=grant.scopes, app_id=grant.app_id)
        return json(token_response(token, sorted(grant.scopes)))


class AccountReading(View):
    public = ("GET",)
    scopes = {"GET": "read:accounts"}


class Account(AccountReading):
    def get(self, request: Request, user_id: int) -> HttpResponse:
        return json(present.account(access.profile(user_id)))


class Lookup(AccountReading):
    def get(self, request: Request) -> HttpResponse:
        name = local_name(self.params.text("acct") or "")
        return json(present.account(access.profile_named(name)))
