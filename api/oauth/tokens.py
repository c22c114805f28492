"""OAuth's token and revocation endpoints, and the server's metadata (RFC 8414)."""

import base64
import time
from urllib.parse import unquote_plus

from django.conf import settings
from django.http import HttpResponse
from rest_framework.request import Request

from accounts.models import App
from accounts.oauth import grants, scopes
from api.http.responses import json
from api.oauth.parameters import Parameters
from api.oauth.view import View, uncached_json
from core.errors import Code, Problem

GRANT_TYPES = ("authorization_code", "client_credentials", "password")
_CLIENT_METHODS = ("client_secret_basic", "client_secret_post")


class ClientView(View):
    """An app proves who it is with its secret, and errors take OAuth's form."""

    by_password = ("POST",)

    def client(self, given: Parameters) -> App:
        scheme, _, encoded = self.request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() != "basic":
            return grants.authenticate(given.text("client_id"), given.text("client_secret"))
        try:
            pair = base64.b64decode(encoded).decode()
        except ValueError:
            pair = ""
        client_id, _, client_secret = pair.partition(":")
        return grants.authenticate(unquote_plus(client_id), unquote_plus(client_secret))

    def refuse(self, problem: Problem) -> HttpResponse:
        if isinstance(problem, grants.Refusal):
            error = problem.error
        elif problem.code in (Code.RATE_LIMITED, Code.UNAVAILABLE):
            error = "temporarily_unavailable"
        else:
            error = "invalid_request"
        response = json({"error": error, "error_description": problem.detail}, problem.code.status)
        if response.status_code == 401:
            response["WWW-Authenticate"] = 'Basic realm="apps"'
        return response


class Token(ClientView):
    def post(self, request: Request) -> HttpResponse:
        given = Parameters(request._request)
        issued = self._grant(self.client(given), given)
        return uncached_json(token_response(issued.token, issued.scopes))

    def _grant(self, app: App, given: Parameters) -> grants.Issued:
        scope = " ".join(given.words("scope"))
        match _required(given, "grant_type"):
            case "authorization_code":
                return grants.grant_for_code(
                    app,
                    code=_required(given, "code"),
                    redirect_uri=given.text("redirect_uri"),
                    verifier=given.text("code_verifier"),
                )
            case "client_credentials":
                return grants.grant_to_app(app, scope=scope, address=self.address)
            case "password":
                proof = {name: _required(given, name) for name in ("username", "password")}
                return grants.grant_for_password(app, scope=scope, address=self.address, **proof)
        detail = f"`grant_type` must be one of: {', '.join(GRANT_TYPES)}."
        raise grants.Refusal("unsupported_grant_type", detail)


class Revoke(ClientView):
    def post(self, request: Request) -> HttpResponse:
        given = Parameters(request._request)
        grants.revoke(self.client(given), given.text("token"))
        return json({})


class Metadata(View):
    by_password = ("GET",)  # So that a stale token cannot keep an app from signing in again.

    def get(self, request: Request) -> HttpResponse:
        base = settings.BASE_URL
        return json(
            {
                "issuer": f"{base}/",
                "service_documentation": f"{base}/",
                "authorization_endpoint": f"{base}/oauth/authorize",
                "token_endpoint": f"{base}/oauth/token",
                "revocation_endpoint": f"{base}/oauth/revoke",
                "userinfo_endpoint": f"{base}/oauth/userinfo",
                "app_registration_endpoint": f"{base}/api/v1/apps",
                "scopes_supported": scopes.KNOWN,
                "response_types_supported": ["code"],
                "response_modes_supported": ["query"],
                "code_challenge_methods_supported": ["S256"],
                "grant_types_supported": GRANT_TYPES,
                "token_endpoint_auth_methods_supported": _CLIENT_METHODS,
                "revocation_endpoint_auth_methods_supported": _CLIENT_METHODS,
            }
        )


def token_response(token: str, granted: list[str]) -> dict[str, object]:
    return {
        "access_token": token,
        "token_type": "Bearer",
        "scope": " ".join(granted),
        "created_at": int(time.time()),
    }


def _required(given: Parameters, name: str) -> str:
    if value := given.text(name):
        return value
    raise grants.Refusal("invalid_request", f"`{name}` is missing.")
