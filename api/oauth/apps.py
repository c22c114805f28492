"""Mastodon's routes for registering an app."""

from django.http import HttpResponse
from rest_framework.request import Request

from accounts.models import App
from accounts.oauth import registration, scopes
from api.http.responses import json
from api.oauth.parameters import Parameters
from api.oauth.view import View, uncached_json
from core.errors import Code, Problem
from push import vapid


class Apps(View):
    by_password = ("POST",)

    def post(self, request: Request) -> HttpResponse:
        given = Parameters(request._request)
        app, client_secret = registration.register(
            name=given.text("client_name"),
            redirect_uris=given.words("redirect_uris"),
            scopes=scopes.parse(" ".join(given.words("scopes")), field="scopes"),
            website=given.text("website").strip(),
            address=self.address,
        )
        credentials = {"client_id": app.client_id, "client_secret": client_secret}
        return uncached_json(_application(app) | credentials | {"client_secret_expires_at": 0})


class VerifyCredentials(View):
    scopes = {"GET": None}
    for_apps = ("GET",)

    def get(self, request: Request) -> HttpResponse:
        if not (self.grant and self.grant.app_id):
            raise Problem(Code.INVALID_TOKEN, "This token was not issued to an app.")
        return json(_application(App.objects.get(id=self.grant.app_id)))


def _application(app: App) -> dict[str, object]:
    return {
        "id": str(app.id),
        "name": app.name,
        "website": app.website or None,
        "scopes": app.scopes,
        "redirect_uri": "\n".join(app.redirect_uris),
        "redirect_uris": app.redirect_uris,
        "vapid_key": vapid.public_key(),
    }
