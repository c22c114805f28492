import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from accounts.limits import FOLLOWING, POSTING
from api.http import limits
from core.cache import redis
from core.ratelimit.rates import RateLimit
from tests.accounts.members import client_at
from tests.client import Client


@pytest.fixture
def small_limits(servers, settings, monkeypatch):
    settings.ACTION_LIMITS = True
    for action in (POSTING, FOLLOWING):
        monkeypatch.setattr(action._new, "limit", 2)
        monkeypatch.setattr(action._usual, "limit", 3)


@contextmanager
def postgres_away():
    with socket.socket() as deaf, pytest.MonkeyPatch.context() as patch:
        deaf.bind(("127.0.0.1", 0))
        patch.setitem(connection.settings_dict, "PORT", deaf.getsockname()[1])
        connection.close()
        yield


def statuses(client, path, times):
    return [client.send("get", path).status_code for _ in range(times)]


def test_the_headers_count_down_to_a_refusal_of_that_account_alone(ada, bob, monkeypatch):
    monkeypatch.setattr(limits.USER, "limit", 2)
    answers = [ada.send("get", "/v1/users/me") for _ in range(3)]
    assert [(a.status_code, a["X-RateLimit-Remaining"]) for a in answers] == [
        (200, "1"),
        (200, "0"),
        (429, "0"),
    ]
    assert answers[2]["X-RateLimit-Limit"] == "2"
    assert 0 < int(answers[2]["Retry-After"]) <= 60
    assert time.time() < int(answers[2]["X-RateLimit-Reset"]) <= time.time() + 61
    bob.get("/v1/users/me")


def test_strangers_and_bad_tokens_are_counted_by_address(servers, monkeypatch):
    monkeypatch.setattr(limits.ADDRESS, "limit", 1)
    assert statuses(Client("bad"), "/v1/users/1", 2) == [401, 429]
    same = {"2001:db8::1": "2001:db8::2", "192.0.2.1": "::ffff:192.0.2.1"}
    for first, second in same.items():
        assert statuses(client_at(first), "/v1/users/1", 1) == [404]
        assert statuses(client_at(second), "/v1/users/1", 1) == [429]


def test_tokens_that_cannot_be_checked_cost_their_address_nothing(ada, monkeypatch):
    monkeypatch.setattr(limits.ADDRESS, "limit", 1)
    with postgres_away():
        assert statuses(ada, "/v1/users/me", 3) == [503, 503, 503]
    Client().get(f"/v1/users/{ada.id}")


@pytest.mark.parametrize("path", ["/v1/tweets", "/api/v1/statuses"])
def test_retrying_through_an_outage_uses_up_no_posts(small_limits, ada, path):
    ada.tweet()  # Now the token is cached, so the requests get as far as their limit.
    body = {"text" if path == "/v1/tweets" else "status": "again"}
    with postgres_away():
        assert [ada.send("post", path, body).status_code for _ in range(3)] == [503, 503, 503]
    assert ada.send("post", path, body)["X-RateLimit-Remaining"] == "0"
    ada.post(path, body, status=429)


@pytest.mark.parametrize("is_redis_down", [False, True])
def test_a_refund_gives_back_no_more_than_was_spent(servers, monkeypatch, is_redis_down):
    monkeypatch.setattr(redis, "is_down", lambda: is_redis_down)
    limit = RateLimit("refund", limit=5, seconds=60)
    limit.refund("a")
    assert [limit.spend("a").used for _ in range(2)] == [1, 2]
    limit.refund("a")
    assert limit.spend("a").used == 2
    for _ in range(3):
        limit.refund("a")
    assert limit.spend("a").used == 1


def test_racing_requests_get_exactly_the_limit(servers):
    limit = RateLimit("race", limit=50, seconds=60)
    with ThreadPoolExecutor(4) as pool:
        assert sum(not each.exceeded for each in pool.map(limit.spend, ["a"] * 200)) == 50


def test_without_redis_a_process_counts_by_itself(monkeypatch):
    monkeypatch.setattr(redis, "is_down", lambda: True)
    limit = RateLimit("alone", limit=1, seconds=60)
    assert [limit.spend(caller).exceeded for caller in "aab"] == [False, True, False]


def test_tweets_and_retweets_share_a_limit_that_is_lower_for_new_accounts(small_limits, person):
    new, old = person(), person(created_at=timezone.now() - timedelta(hours=25))
    tweet, _, _ = (old.tweet() for _ in range(3))
    old.post("/v1/tweets", {"text": "more"}, status=429)
    new.retweet(tweet)
    last = new.send("post", "/v1/tweets", {"text": "last"})
    assert (last["X-RateLimit-Limit"], last["X-RateLimit-Remaining"]) == ("2", "0")
    assert "2 posts" in new.post("/v1/tweets", {"text": "more"}, status=429)["detail"]
    new.unretweet(tweet)
    new.retweet(tweet, status=429)
    assert new.home() == [last.json()["id"]]


def test_unfollowing_buys_no_more_follows(small_limits, ada, bob):
    for _ in range(2):
        ada.follow(bob), ada.unfollow(bob)
    ada.follow(bob, status=429)


def test_with_rate_limits_off_no_rate_applies(small_limits, ada, settings, monkeypatch):
    settings.RATE_LIMITS = False
    monkeypatch.setattr(limits.USER, "limit", 1)
    assert len({ada.tweet() for _ in range(4)}) == 4


def test_follows_and_requests_count_towards_the_follow_limit(ada, bob, cy, person, settings):
    settings.FOLLOW_LIMIT = 2
    shy = person(protected=True)
    for _ in range(2):  # A repeat needs no room.
        ada.follow(bob), ada.follow(shy)
    assert ada.follow(cy, status=403)["code"] == "follow_limit"
    shy.post(f"/v1/follow-requests/{ada.id}/accept")
    ada.unfollow(bob)
    assert ada.follow(cy)["following"]
