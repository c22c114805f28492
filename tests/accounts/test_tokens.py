import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.auth import credentials, signin
from accounts.cache import Grant
from accounts.models import Token
from accounts.oauth.scopes import cover
from core.cache import generation, redis
from core.errors import Problem
from tests.accounts.members import NEW_PASSWORD, PASSWORD, sign_in
from tests.client import Client


@pytest.mark.parametrize("name", ["dee", "DEE", "Dee@Example.org"])
def test_one_signs_in_by_name_or_address_in_any_case(dee, name):
    token = sign_in(name)["token"]
    assert Client(token).get("/v1/users/me")["id"] == dee.id
    assert token[-43:] not in str(list(Token.objects.values()))


def test_a_wrong_password_and_an_unknown_name_get_the_same_answer(dee):
    assert sign_in("dee", "wrong", status=401) == sign_in("nobody", "wrong", status=401)


def test_a_revoked_token_fails_on_its_next_request(dee):
    phone = Client(sign_in("dee", name="phone")["token"])
    phone.get("/v1/users/me")
    listed = dee.all("/v1/tokens", limit=1)
    assert [(token["name"], token["current"]) for token in listed] == [("phone", False), ("", True)]
    dee.delete(f"/v1/tokens/{listed[0]['id']}")
    assert phone.get("/v1/users/me", status=401)["code"] == "invalid_token"
    dee.delete("/v1/tokens/current")
    dee.get("/v1/users/me", status=401)


def test_a_token_is_good_only_for_its_own_account(ada, bob):
    (token,) = ada.ids("/v1/tokens")
    bob.delete(f"/v1/tokens/{token}", status=404)
    relabelled = f"{bob.token.partition('_')[0]}_{ada.token.partition('_')[2]}"
    Client(relabelled).get("/v1/users/me", status=401)


def test_a_token_does_only_what_its_scopes_say(dee):
    reader, writer = (Client(sign_in("dee", scopes=[s])["token"]) for s in ("read", "write"))
    reader.get("/v1/timeline/home")
    writer.post("/v1/tweets", {"text": "hi"})
    assert reader.post("/v1/tweets", {"text": "hi"}, status=403)["code"] == "insufficient_scope"
    writer.get("/v1/timeline/home", status=403)
    reader.delete("/v1/tokens/current")


def test_a_scope_covers_those_nested_in_it_and_not_the_reverse():
    grant = Grant(1, 1, frozenset({"read", "write:media"}))
    asked = ["read", "read:statuses", "write:media", "write", "write:statuses"]
    assert [scope for scope in asked if cover(grant.scopes, scope)] == asked[:3]


def test_a_sign_in_that_a_password_change_overtakes_gets_no_token(dee):
    user = signin.sign_in(username="dee", password=PASSWORD, address="192.0.2.1")
    credentials.change_password(user.id, password=PASSWORD, new_password=NEW_PASSWORD, token_id=0)
    with pytest.raises(Problem, match="wrong"):
        signin.issue_token(user)


def test_a_warm_read_takes_no_sql_and_one_trip_to_redis(ada, monkeypatch):
    ada.get("/v1/users/me")
    trips, real = [], redis.round_trip
    monkeypatch.setattr(redis, "round_trip", lambda *a, **k: trips.append(a) or real(*a, **k))
    generation.poll()
    with CaptureQueriesContext(connection) as queries:
        ada.get("/v1/users/me")
    assert (len(queries), len(trips)) == (0, 1)  # The change log and the limit.
