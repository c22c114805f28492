"""The express lane gives what the views give, and leaves them all that is not a plain success."""

import io
from typing import NamedTuple

import pytest
from django.core.handlers.wsgi import WSGIHandler

from accounts import standing
from accounts.auth import tokens
from api.express import Express
from api.http import limits
from tests.jobs import drain
from tests.timelines.history import HOME, past
from tests.timelines.test_warm_reads import warm

MASTODON_HOME = "/api/v1/timelines/home"
both_apis = pytest.mark.parametrize("path", [HOME, MASTODON_HOME])
DIFFER = {"X-Request-Id", "X-RateLimit-Remaining", "X-RateLimit-Reset"}


class Answer(NamedTuple):
    status: str
    headers: dict
    body: bytes

    def comparable(self):
        return self._replace(headers={k: k in DIFFER or v for k, v in self.headers.items()})


class Doors:
    def __init__(self):
        self.django, self.passed_on = WSGIHandler(), 0
        self.express = Express(self._pass_on)

    def _pass_on(self, *request):
        self.passed_on += 1
        return self.django(*request)

    def compare(self, path, token, query="", **extra):
        """The lane's answer, and whether it made that by itself."""
        get(self.express, path, token, query, **extra)
        before = self.passed_on
        answer = get(self.express, path, token, query, **extra)
        assert answer.comparable() == get(self.django, path, token, query, **extra).comparable()
        return answer, self.passed_on == before


def get(application, path, token, query="", **extra):
    started = []
    environ = {
        "REQUEST_METHOD": "GET",
        "PATH_INFO": path,
        "QUERY_STRING": query,
        "HTTP_HOST": "testserver",
        "HTTP_AUTHORIZATION": f"Bearer {token}",
        "REMOTE_ADDR": "127.0.0.1",
        "wsgi.input": io.BytesIO(),
        "wsgi.url_scheme": "http",
    }
    body = b"".join(application(environ | extra, lambda *head: started.extend(head)))
    return Answer(started[0], {name: value.strip() for name, value in started[1]}, body)


@pytest.fixture
def doors(settings, ada, bob, cy):
    settings.RATE_LIMITS = True
    ada.follow(bob)
    past([bob] * 30)
    bob.retweet(cy.tweet(quote_of=cy.tweet()))
    bob.tweet("A spoiler")
    ada.like(bob.tweet())
    ada.post(
        "/v1/filters",
        {"title": "Plots", "keywords": [{"keyword": "spoiler"}], "contexts": ["home"]},
    )
    drain()
    doors = Doors()
    for path in (HOME, MASTODON_HOME):
        get(doors.express, path, ada.token)
    return doors


def test_each_way_of_paging_gives_the_views_answer(doors, ada):
    first = ada.get(HOME, limit=5)
    middle = first["data"][3]["id"]
    for path, query in [
        *((HOME, each) for each in ("", "limit=5", f"cursor={first['next_cursor']}")),
        (HOME, f"since={first['poll_cursor']}"),
        *((MASTODON_HOME, f"{name}={middle}") for name in ("max_id", "since_id", "min_id")),
        *((MASTODON_HOME, each) for each in ("", "limit=3&local=false", "max_id=1")),
    ]:
        answer, is_own = doors.compare(path, ada.token, query)
        assert (answer.status, is_own) == ("200 OK", True), query


@both_apis
def test_a_warm_page_takes_one_round_trip_and_spends_the_limit_once(doors, ada, path):
    before = get(doors.express, path, ada.token).headers["X-RateLimit-Remaining"]
    with warm():
        answer = get(doors.express, path, ada.token)
    assert int(answer.headers["X-RateLimit-Remaining"]) == int(before) - 1


@both_apis
def test_a_browser_gets_its_cors_headers_and_others_do_not(doors, ada, path):
    answer, is_own = doors.compare(path, ada.token, HTTP_ORIGIN="https://app.example")
    assert (answer.headers["access-control-allow-origin"], is_own) == ("*", True)
    assert "access-control-allow-origin" not in doors.compare(path, ada.token)[0].headers


@both_apis
def test_plain_http_is_still_sent_to_https(doors, ada, path, settings):
    settings.SECURE_SSL_REDIRECT, settings.SECURE_HSTS_SECONDS = True, 60
    doors = Doors()
    answer, is_own = doors.compare(path, ada.token, **{"wsgi.url_scheme": "https"})
    assert ("Strict-Transport-Security" in answer.headers, is_own) == (True, True)
    for claim in ({}, {"HTTP_X_FORWARDED_PROTO": "https"}):
        assert doors.compare(path, ada.token, **claim)[0].status != "200 OK"


@both_apis
def test_a_refusal_is_the_views(doors, ada, bob, cy, path):
    narrow = tokens.issue(int(ada.id), scopes=["read:accounts"])
    for each in (bob, cy):
        get(doors.express, path, each.token)
    bob.delete("/v1/tokens/current")
    standing.suspend(int(cy.id))
    for token, query, status in [
        ("nonsense", "", 401),
        (bob.token, "", 401),
        (narrow, "", 403),
        (cy.token, "", 403),
        (ada.token, "limit=x", 400 if path == HOME else 422),
    ]:
        answer, is_own = doors.compare(path, token, query)
        assert (int(answer.status[:3]), is_own) == (status, False)


def test_the_limit_ends_where_it_would(doors, cy, monkeypatch):
    left = int(get(doors.express, HOME, cy.token).headers["X-RateLimit-Remaining"])
    monkeypatch.setattr(limits.USER, "limit", limits.USER.limit - left + 3)
    get(doors.express, HOME, cy.token, "limit=x")
    statuses = [get(doors.express, HOME, cy.token).status[:3] for _ in range(3)]
    assert statuses == ["200", "200", "429"]
