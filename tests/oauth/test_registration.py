import json
from datetime import datetime, timedelta
from urllib.parse import urlencode

import django.test
import pytest
from django.db.models import F

from accounts import expiry, limits, models
from core.ratelimit.tallies import DurableLimit
from tests.oauth.flow import CALLBACK, OOB, App, register

URIS = [CALLBACK, "finch://back", OOB]
FORM = "application/x-www-form-urlencoded"
BY_LINES = {"client_name": "Fínch", "redirect_uris": "\r\n".join(URIS), "scopes": "read+push"}
BY_ARRAY = {"client_name": "Fínch", "redirect_uris[]": URIS, "scopes": "read push"}

pytestmark = pytest.mark.usefixtures("servers")


@pytest.mark.parametrize(
    "request_",
    [
        {"data": BY_LINES, "content_type": "application/json"},
        {"data": BY_LINES | {"redirect_uris": URIS}, "content_type": "application/json"},
        {"data": json.dumps(BY_LINES), "content_type": FORM},
        {"data": urlencode(BY_LINES), "content_type": FORM},
        {"data": urlencode(BY_ARRAY, doseq=True), "content_type": FORM},
        {"data": BY_ARRAY},
        {"query_params": BY_LINES, "headers": {"Authorization": "Bearer stale"}},
    ],
    ids=["json", "json array", "json as form", "form", "form array", "multipart", "query"],
)
def test_an_app_registers_however_it_sends_its_fields(request_):
    response = django.test.Client(enforce_csrf_checks=True).post("/api/v1/apps/", **request_)
    app = response.json()
    assert (app["name"], app["scopes"], app["website"]) == ("Fínch", ["read", "push"], None)
    assert (app["redirect_uris"], app["redirect_uri"]) == (URIS, "\n".join(URIS))
    assert response["Cache-Control"] == "no-store"
    assert datetime.fromisoformat(response["X-RateLimit-Reset"]).tzinfo


def test_an_address_that_leads_to_no_app_is_refused():
    for uri in (
        *("javascript:alert(1)", "JavaScript://x/%0aalert(1)", "data:text/html,x", "file:///x"),
        *(f"{CALLBACK}#part", "finch://back#", "/back", "app.example", "https://", "https:/x"),
        *("https://[", "https://a.example\\@b.example", "https://é.example", "urn:other", ""),
        *(f"{CALLBACK}/{'x' * 2000}", "\x01javascript:x", [f"a:{n}" for n in range(21)], 7),
    ):
        assert "redirect_uris" in register(redirect_uris=uri, status=422)["error"]
    assert not models.App.objects.exists()


@pytest.mark.parametrize(
    ("field", "values"),
    [
        ("client_name", [None, " ", "x" * 101, "a\0", "\ud800", {"a": 1}, ["a", "b"]]),
        ("scopes", ["root", "read:everything", "admin", True]),
        ("website", ["javascript:alert(1)", "app.example", "http://["]),
    ],
)
def test_a_bad_field_is_named(field, values):
    for value in values:
        assert field in register(status=422, **{field: value})["error"]


@pytest.mark.parametrize(
    ("body", "content_type", "status"),
    [
        (b"{", "application/json", 400),
        (b"[]", "application/json", 400),
        (b"[" * 60_000, "application/json", 400),
        (b"\xff", "application/json", 400),
        (b"\xff=%ff", FORM, 422),
        (b"a&" * 2000, FORM, 400),
        (b"x", "multipart/form-data", 400),
        (b"x" * 70_000, FORM, 413),
    ],
    ids=range(8),
)
def test_a_body_that_cannot_be_read_gets_an_error(body, content_type, status):
    response = django.test.Client().generic("POST", "/api/v1/apps", body, content_type)
    assert (response.status_code, list(response.json())) == (status, ["error"])


def test_registrations_and_apps_own_tokens_are_limited(monkeypatch):
    monkeypatch.setattr(limits, "APPS", DurableLimit("apps", 1, 60))
    monkeypatch.setattr(limits, "APP_TOKENS", DurableLimit("tokens", 1, 60))
    app = App()
    register(status=429)
    app.as_itself()
    app.token(grant_type="client_credentials", status=429)


def test_only_an_app_that_never_got_a_token_is_purged(dee):
    unused, by_person, by_itself = App(), App(), App()
    by_person.signed_in().delete("/v1/tokens/current")
    by_itself.as_itself()
    unused.code()
    models.App.objects.update(expires_at=F("expires_at") - timedelta(days=31))
    new = App()
    unused.token(grant_type="client_credentials", status=401)
    expiry.purge_expired()
    left = {str(app.id) for app in models.App.objects.all()}
    assert left == {app.registered["id"] for app in (by_person, by_itself, new)}
