import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.auth import tokens
from accounts.oauth import scopes
from api.v1 import scopes as route_scopes
from api.v1.urls import ROUTES
from core.cache import generation, redis
from tests.client import Client
from tests.oauth.flow import App


@pytest.fixture
def given(app, dee):
    """Makes clients with the tokens that `dee` could give to an app."""
    app_id = int(app.registered["id"])
    return lambda *names: Client(tokens.issue(int(dee.id), scopes=names, app_id=app_id))


def operations(client):
    """Each operation's method, a path to it, and its description in the schema."""
    for template, methods in client.http.get("/v1/schema").json()["paths"].items():
        for method, described in methods.items():
            yield method, re.sub(r"\{\w+\}", "1", template), described


def is_kept_out(client, method, path):
    response = client.send(method, path)
    return response.status_code == 403 and response.json()["code"] == "insufficient_scope"


@pytest.mark.parametrize(
    ("held", "covered"),
    [
        ("read:accounts", "profile read:accounts"),
        ("profile", "profile"),
        ("push", "push"),
        (
            "follow",
            "follow read:blocks read:follows read:mutes write:blocks write:follows write:mutes",
        ),
    ],
)
def test_a_scope_covers_what_mastodon_nests_in_it_and_no_more(held, covered):
    assert [name for name in scopes.KNOWN if scopes.cover([held], name)] == covered.split()


def test_read_and_write_cover_their_own_kind_only():
    covered = {name.partition(":")[0] for name in scopes.KNOWN if scopes.cover(["write"], name)}
    assert covered == {"write"}
    assert not scopes.cover(["admin:read"], "read:accounts")
    assert not scopes.cover(["read"], "admin:read")


def test_every_route_has_been_given_its_scope():
    assert set(ROUTES) - route_scopes.LISTED == set(), "list them in api/v1/scopes.py"


def test_a_route_that_is_left_out_is_closed_to_apps():
    assert set(route_scopes.view_options("new")["closed_to_apps"]) == {
        "GET",
        "POST",
        "PATCH",
        "DELETE",
    }


def test_each_operation_needs_the_narrow_scope_that_the_schema_names(given, stranger):
    checked = set()
    for method, path, described in operations(stranger):
        needed = described["security"][0].get("token")
        if needed and not described.get("description"):
            (scope,) = needed
            assert scope in set(scopes.MEANINGS) - {"read", "write", "follow"}, path
            others = [name for name in scopes.KNOWN if not scopes.cover([name], scope)]
            assert is_kept_out(given(*others), method, path), (method, path)
            assert not is_kept_out(given(scope), method, path), (method, path)
            checked.add(scope)
    assert {"profile", "read:statuses", "write:favourites", "write:media"} < checked


def test_no_scope_lets_an_app_manage_the_account(given, dee):
    client = given(*scopes.KNOWN)
    for call in (
        *("get /v1/tokens", "delete /v1/tokens/1", "delete /v1/users/me"),
        *("get /v1/users/me/account", "post /v1/users/me/password", "post /v1/users/me/email"),
        *("post /v1/users/me/otp", "delete /v1/users/me/otp", "post /v1/users/me/otp/confirm"),
    ):
        assert is_kept_out(client, *call.split()), call
        assert not is_kept_out(dee, *call.split()), call
    given("push").delete("/v1/tokens/current")


def test_an_apps_own_token_is_a_strangers(app, stranger, person):
    client = app.as_itself(scope="read write")
    for method, path, described in operations(stranger):
        assert is_kept_out(client, method, path) != ({} in described["security"]), (method, path)
    client.get(f"/v1/tweets/{person().tweet()}")
    client.get(f"/v1/tweets/{person(protected=True).tweet()}", status=404)
    assert client.get("/api/v1/apps/verify_credentials")["id"] == app.registered["id"]


def test_only_a_token_of_an_app_verifies_one(dee, stranger):
    for client in (dee, stranger):
        assert list(client.get("/api/v1/apps/verify_credentials", status=401)) == ["error"]


@pytest.mark.parametrize(("kind", "most"), [(App.signed_in, 1), (App.as_itself, 2)])
def test_a_warm_read_by_an_app_takes_no_sql_and_no_more_trips(app, dee, monkeypatch, kind, most):
    client = kind(app)
    client.get(f"/v1/users/{dee.id}")
    trips, real = [], redis.round_trip
    generation.poll()
    monkeypatch.setattr(redis, "round_trip", lambda *a, **k: trips.append(a) or real(*a, **k))
    with CaptureQueriesContext(connection) as queries:
        client.get(f"/v1/users/{dee.id}")
    assert (len(queries), len(trips)) == (0, most)
