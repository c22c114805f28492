import base64
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import django.test
import pytest
from django.db import connection
from django.db.models import F

from accounts import expiry, models, standing
from tests.accounts.members import NEW_PASSWORD, PASSWORD
from tests.client import Client
from tests.oauth.flow import CALLBACK, App, post

# The pair in RFC 7636, appendix B.
VERIFIER = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk"
PKCE = {
    "code_challenge": "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM",
    "code_challenge_method": "S256",
}


def test_a_code_gives_a_token_with_the_scopes_that_were_shown(app, dee):
    issued = app.exchange(app.code(scope="write:media read"), scope="write")
    assert (issued["token_type"], issued["scope"]) == ("Bearer", "write:media read")
    client = Client(issued["access_token"])
    assert client.get("/v1/users/me")["id"] == dee.id
    client.post("/v1/tweets", {"text": "hi"}, status=403)
    assert client.get("/api/v1/apps/verify_credentials")["name"] == "Finch"


def test_no_secret_code_or_token_is_stored_in_the_clear(app):
    code = app.code()
    secrets = [code, app.keys["client_secret"], app.exchange(code)["access_token"][-43:]]
    stored = str(
        [[*m.objects.values()] for m in (models.App, models.AuthorizationCode, models.Token)]
    )
    assert not [secret for secret in secrets if secret in stored]


def test_a_replayed_code_revokes_the_token_that_it_gave(app):
    code = app.code()
    client = Client(app.exchange(code)["access_token"])
    client.get("/v1/users/me")
    assert app.exchange(code, status=400)["error"] == "invalid_grant"
    client.get("/v1/users/me", status=401)
    app.exchange(code, status=400)


def test_of_racing_exchanges_one_gets_a_token(app):
    body = app.keys | {"grant_type": "authorization_code", "code": app.code()}

    def exchange(_):
        try:
            return django.test.Client().post("/oauth/token", body).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(exchange, range(4))) == [200, 400, 400, 400]


def test_a_code_is_bound_to_its_app_and_its_address(dee):
    app = App(redirect_uris=[CALLBACK, f"{CALLBACK}2"])
    code = app.code()
    assert App().exchange(code, status=400)["error"] == "invalid_grant"
    for other in (f"{CALLBACK}2", ""):
        assert (
            "redirect_uri"
            in app.exchange(code, redirect_uri=other, status=400)["error_description"]
        )
    app.exchange(f" {code}\n")


def test_a_code_expires_and_is_purged(app):
    code = app.code()
    models.AuthorizationCode.objects.update(expires_at=F("expires_at") - timedelta(minutes=10))
    app.exchange(code, status=400)
    expiry.purge_expired()
    assert not models.AuthorizationCode.objects.exists()


def test_a_new_password_ends_apps_tokens_and_codes(app, dee):
    client, code = app.signed_in(), app.code()
    dee.post("/v1/users/me/password", {"password": PASSWORD, "new_password": NEW_PASSWORD})
    client.get("/v1/users/me", status=401)
    app.exchange(code, status=400)


def test_a_suspension_ends_a_code(app, dee):
    code = app.code()
    standing.suspend(int(dee.id))
    app.exchange(code, status=400)


def test_pkce_takes_the_right_verifier_and_a_thief_can_revoke_nothing(app):
    code = app.code(**PKCE)
    for wrong in (None, VERIFIER[::-1], PKCE["code_challenge"], "é"):
        assert app.exchange(code, code_verifier=wrong, status=400)["error"] == "invalid_grant"
    client = Client(app.exchange(code, code_verifier=VERIFIER)["access_token"])
    app.exchange(code, status=400)
    client.get("/v1/users/me")


def test_a_verifier_is_refused_if_the_challenge_was_removed(app):
    app.exchange(app.code(), code_verifier=VERIFIER, status=400)


def test_an_app_may_prove_itself_by_basic_authentication(app):
    def ask(pair, status):
        headers = {"Authorization": f"Basic {pair}"}
        return post(
            "/oauth/token", {"grant_type": "client_credentials"}, headers=headers, status=status
        )

    pair = ":".join(app.keys.values())
    assert ask(base64.b64encode(pair.encode()).decode(), 200)["scope"] == "read"
    for wrong in (base64.b64encode(f"{pair}x".encode()).decode(), "a", "/w==", "AAA6AA==", "é"):
        assert ask(wrong, 401)["error"] == "invalid_client"


@pytest.mark.parametrize(
    ("fields", "status", "error"),
    [
        ({"client_secret": "wrong"}, 401, "invalid_client"),
        ({"client_secret": None}, 401, "invalid_client"),
        ({"client_id": "nobody"}, 401, "invalid_client"),
        ({"client_secret": "\ud800"}, 400, "invalid_request"),
        ({"grant_type": "refresh_token"}, 400, "unsupported_grant_type"),
        ({"grant_type": None}, 400, "invalid_request"),
        ({"grant_type": "authorization_code"}, 400, "invalid_request"),
        ({"grant_type": "authorization_code", "code": 7}, 400, "invalid_request"),
        ({"grant_type": "password", "username": "\0", "password": "x"}, 400, "invalid_request"),
        ({"scope": "read push"}, 400, "invalid_scope"),
        ({"scope": "everything"}, 400, "invalid_scope"),
    ],
)
def test_a_bad_token_request_gets_oauths_name_for_it(app, fields, status, error):
    refused = app.token(status=status, **{"grant_type": "client_credentials", **fields})
    assert refused["error"] == error


def test_a_password_gives_a_token_that_is_still_an_apps(app, dee):
    proof = {"grant_type": "password", "username": "dee@example.org", "scope": "read write"}
    assert app.token(password="wrong", status=400, **proof)["error"] == "invalid_grant"
    client = Client(app.token(password=PASSWORD, **proof)["access_token"])
    assert client.get("/v1/users/me")["id"] == dee.id
    client.get("/v1/tokens", status=403)
    standing.suspend(int(dee.id))
    assert "suspended" in app.token(password=PASSWORD, status=400, **proof)["error_description"]


def test_an_app_revokes_its_own_tokens_and_no_others(app, dee):
    client, own = app.signed_in(), app.as_itself()
    for token in (dee.token, App().as_itself().token, ""):
        refused = post("/oauth/revoke", app.keys | {"token": token}, status=403)
        assert refused["error"] == "unauthorized_client"
    dee.get("/v1/users/me")
    for revoked in (client, own):
        revoked.get("/api/v1/apps/verify_credentials")
        for _ in range(2):
            assert post("/oauth/revoke", app.keys | {"token": revoked.token}) == {}
        revoked.get("/api/v1/apps/verify_credentials", status=401)


def test_a_person_sees_and_revokes_what_they_gave_to_an_app(dee):
    client = App(website="https://app.example").signed_in()
    given, own = dee.all("/v1/tokens")
    assert (given["name"], given["app"]["website"]) == ("Finch", "https://app.example")
    assert own["app"] is None
    dee.delete(f"/v1/tokens/{given['id']}")
    client.get("/v1/users/me", status=401)


def test_the_metadata_names_routes_that_answer(stranger, settings):
    metadata = Client("stale").get("/.well-known/oauth-authorization-server")
    paths = [
        url.removeprefix(settings.BASE_URL) for k, url in metadata.items() if "point" in k[-5:]
    ]
    assert [stranger.send("post", path).status_code for path in paths] == [400, 401, 401, 401, 422]
    App(scopes=metadata["scopes_supported"])
