from datetime import timedelta
from functools import partial
from urllib.parse import quote

import pytest
from django.utils import timezone

from accounts import deletion
from accounts.models import Token, User
from accounts.preferences import expiry
from integrations import members
from integrations.models import ExternalAccount
from moderation import staff
from tests.accounts.members import sign_in
from tests.client import Client
from tests.jobs import drain
from tests.races.together import together
from tests.server.apps import AppServer

ADA = "/v1/server/users/ada"


def test_put_makes_an_account_and_then_changes_only_what_it_names(app, settings, stranger):
    settings.SIGNUP, settings.CONFIRM_EMAIL = "closed", True
    made = app.put(ADA, {"username": "ada", "bio": "Sums.", "password": "a long password"})
    assert stranger.get("/v1/users/by/ada") == made == app.put(ADA, {"username": "ada"})
    changed = app.put(ADA, {"username": "lovelace", "display_name": "Ada L."})
    assert changed == made | {"username": "lovelace", "display_name": "Ada L."} == app.get(ADA)
    sign_in("lovelace", "a long password", status=401)


@pytest.mark.parametrize("external_id", ["auth0|5f7", "a@example.org", "é 1?%", "x" * 255, "me"])
def test_an_external_id_is_whatever_the_app_uses(app, external_id):
    path = f"/v1/server/users/{quote(external_id)}"
    assert app.put(path, {"username": "ada"}) == app.get(path)
    assert ExternalAccount.objects.get().external_id == external_id


@pytest.mark.parametrize(
    ("external_id", "body", "status", "field"),
    [
        ("x" * 256, {"username": "ada"}, 400, "external_id"),
        ("%00", {"username": "ada"}, 400, "external_id"),
        ("1", {"bio": "No name."}, 400, "username"),
        ("1", {"username": "a b"}, 400, "username"),
        ("1", {"username": "admin"}, 409, "username"),
        ("1", {"username": "ada", "display_name": "two\nlines"}, 400, "display_name"),
    ],
)
def test_a_refused_put_names_the_cause_and_leaves_nothing(app, external_id, body, status, field):
    assert field in app.put(f"/v1/server/users/{external_id}", body, status=status)["errors"]
    assert (User.objects.count(), app.news()) == (0, [])


def test_a_key_never_adopts_an_account_that_it_did_not_make(app, bob):
    ada, other = app.member("ada"), AppServer("other")
    for name, external_id in (("BOB", "bob"), ("bob", bob.id), ("ada", "ada")):
        path = f"/v1/server/users/{external_id}"
        assert other.put(path, {"username": name}, status=409)["code"] == "username_taken"
        other.post(f"{path}/tokens", status=404)
        other.delete(path, status=404)
    assert other.put(ADA, {"username": "another_ada"})["id"] != ada.id


def test_racing_puts_make_one_account(app):
    puts = [partial(Client(app.token).call, "put", ADA, {"username": "ada"}) for _ in range(6)]
    assert len({user["id"] for user in together(puts)}) == len(app.news()) == 1


def test_a_token_has_its_scopes_and_ends_on_time_with_no_worker(app, monkeypatch):
    ada = app.member("ada")
    reader = Client(app.token_for("ada", scopes=["read"], expires_in=60))
    reader.post("/v1/tweets", {"text": "no"}, status=403)
    assert reader.get("/api/v1/accounts/verify_credentials")["id"] == ada.id
    monkeypatch.setattr(expiry, "now", lambda: timezone.now() + timedelta(seconds=61))
    assert "has expired" in reader.get("/v1/timeline/home", status=401)["detail"]
    assert [each["name"] for each in ada.all("/v1/tokens")] == ["garden"]


def test_expired_tokens_are_purged_and_no_others(app, bob):
    app.member("ada")
    Token.objects.exclude(expires_at=None).update(expires_at=timezone.now())
    app.token_for("ada")
    members.end_expired_tokens()
    assert Token.objects.count() == 2


@pytest.mark.parametrize(
    "body",
    [{"expires_in": 0}, {"expires_in": 86_401}, {"scopes": []}, {"scopes": ["admin:read"]}],
)
def test_a_token_cannot_be_had_on_any_terms(app, body):
    app.member("ada")
    assert app.post(f"{ADA}/tokens", body, status=400)["errors"].keys() == body.keys()


def test_the_app_can_sign_a_user_out(app):
    ada, bob = app.member("ada"), app.member("bob")
    ada.get("/v1/users/me")
    app.delete(f"{ADA}/tokens", status=204)
    ada.get("/v1/users/me", status=401)
    bob.get("/v1/users/me")


def test_an_account_that_becomes_staff_is_out_of_the_key_s_reach(app):
    ada, _ = app.member("ada"), app.member("bob")
    ada.get("/v1/users/me")
    staff.appoint(None, int(ada.id))
    ada.get("/v1/users/me", status=401)
    assert "is staff" in app.post(f"{ADA}/tokens", status=403)["detail"]
    app.put(ADA, {"bio": "Mine."}, status=403)
    app.delete(ADA, status=403)
    app.act("suspend", user_id=ada.id, status=403)
    result = app.follow(("ada", "bob"), ("bob", "ada"))
    assert [(each["index"], each["code"]) for each in result["refused"]] == [(0, "not_owner")]
    staff.remove(None, int(ada.id))
    app.token_for("ada")


def test_no_token_outlives_a_promotion_that_races_it(app):
    ada = app.member("ada")
    asks = [partial(Client(app.token).send, "post", f"{ADA}/tokens") for _ in range(5)]
    together([*asks, partial(staff.appoint, None, int(ada.id))])
    assert not Token.objects.exists()


def test_deleting_holds_at_once_and_frees_the_external_id(app, stranger, root):
    ada = app.member("ada")
    tweet_id = ada.tweet()
    app.delete(ADA, status=204)
    ada.get("/v1/users/me", status=401)
    stranger.get(f"/v1/tweets/{tweet_id}", status=404)
    app.delete(ADA, status=404)
    assert "The server garden Delete account @ada" in root.read("audit-log/")
    assert app.put(ADA, {"username": "ada2"})["id"] != ada.id


def test_an_account_deleted_some_other_way_is_unknown_before_it_is_erased(app):
    deletion.delete(int(app.member("ada").id))
    app.post(f"{ADA}/tokens", status=404)
    again = app.put(ADA, {"username": "ada2"})
    drain()
    assert app.get(ADA) == again
