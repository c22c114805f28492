"""The limits that Postgres counts."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.utils import timezone

from accounts import expiry, limits
from core.cache import redis
from core.models import Tally
from core.ratelimit.tallies import DurableLimit
from tests.accounts.members import PASSWORD, client_at, member, sign_in, sign_up
from tests.client import Client


@pytest.fixture
def lower(servers, monkeypatch):
    def lower(name, limit):
        monkeypatch.setattr(limits, name, DurableLimit(getattr(limits, name).what, limit, 900))

    return lower


@pytest.fixture
def dee(servers):
    return member("dee")


def attempt(name, password="a guess", address="192.0.2.1"):
    body = {"username": name, "password": password}
    return client_at(address).send("post", "/v1/tokens", body)


def test_ten_guesses_stop_an_address_whatever_redis_forgets(dee):
    for _ in range(10):
        assert attempt("dee").status_code == 401
        redis.round_trip([("FLUSHDB",)])
    refusal = attempt("DEE", PASSWORD)
    assert (refusal.status_code, refusal["X-RateLimit-Limit"]) == (429, "10")
    assert 0 < int(refusal["Retry-After"]) <= 900
    assert attempt("dee", PASSWORD, "192.0.2.2").status_code == 201
    Tally.objects.update(expires_at=timezone.now())
    assert attempt("dee", PASSWORD).status_code == 201


def test_racing_guesses_get_exactly_the_limit(dee, lower):
    lower("FAILURES_BY_PAIR", 3)

    def race(name):
        try:
            return attempt(name).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        assert sorted(pool.map(race, ["dee"] * 6)) == [401] * 3 + [429] * 3


def test_guesses_from_many_addresses_stop_without_locking_the_owner_out(dee, lower):
    lower("FAILURES_BY_ACCOUNT", 2)
    assert attempt("dee", PASSWORD, "198.51.100.1").status_code == 201
    for name in ("dee", "nobody"):  # Alike, whether or not the account exists.
        tries = [attempt(name, address=f"192.0.2.{n}").status_code for n in range(3)]
        assert tries == [401, 401, 429]
    assert attempt("dee", PASSWORD, "198.51.100.1").status_code == 201


def test_one_address_cannot_use_up_an_account_s_limit(dee, lower):
    lower("FAILURES_BY_PAIR", 1), lower("FAILURES_BY_ACCOUNT", 2)
    assert [attempt("dee").status_code for _ in range(4)] == [401, 429, 429, 429]
    sign_in("dee")


def test_an_address_is_stopped_across_accounts_and_only_failures_count(dee, lower):
    lower("FAILURES_BY_ADDRESS", 2)
    assert [attempt("dee", PASSWORD).status_code for _ in range(3)] == [201] * 3
    assert [attempt(name).status_code for name in "abc"] == [401, 401, 429]


def test_a_stolen_token_gets_few_guesses_at_the_password(dee, lower):
    lower("WRONG_PASSWORDS", 1)
    dee.delete("/v1/users/me", {"password": "a guess"}, status=403)
    dee.delete("/v1/users/me", {"password": PASSWORD}, status=429)


def test_sign_ups_are_limited_by_address(lower):
    lower("SIGN_UPS", 1)
    sign_up("ada")
    sign_up("bob", status=429)
    sign_up("bob", client=client_at("192.0.2.1"))


def test_resets_are_limited_by_caller_and_by_recipient(lower):
    def ask(address, to):
        body = {"email": f"{to}@example.org"}
        return client_at(address).send("post", "/v1/password-resets", body).status_code

    lower("RESETS", 2), lower("RESET_MAILS", 1)
    assert [ask("192.0.2.1", to) for to in "abc"] == [202, 202, 429]
    assert [ask("192.0.2.2", to) for to in "Ac"] == [429, 202]


def test_with_rate_limits_off_nothing_is_counted(servers, settings):
    settings.RATE_LIMITS = False
    sign_in("nobody", status=401), sign_up("ada")
    Client().post("/v1/password-resets", {"email": "ada@example.org"})
    assert not Tally.objects.exists()


def test_only_expired_counts_are_purged(servers):
    attempt("a")
    Tally.objects.update(expires_at=timezone.now())
    attempt("b", address="192.0.2.2")
    expiry.purge_expired()
    assert Tally.objects.count() == 3
