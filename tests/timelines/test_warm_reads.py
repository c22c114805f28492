"""The cost of a warm home read, from the token check to the last author."""

import threading
from contextlib import contextmanager
from unittest import mock

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from redis.connection import AbstractConnection

from accounts.models import Delivery
from core.cache import generation
from tests.jobs import drain
from tests.timelines.history import HOME, delivery, past

# For a page with something that this process has not seen: the windows, the tweets, and the rest.
WITH_NEWS = 3


@pytest.fixture(autouse=True)
def _rate_limits(settings):
    settings.RATE_LIMITS = True


@contextmanager
def warm(round_trips=1):
    """No SQL and few writes to Redis's socket, by this thread. The poller has its own."""
    real, senders = AbstractConnection.send_packed_command, []

    def send(*args, **kwargs):
        senders.append(threading.current_thread())
        return real(*args, **kwargs)

    generation.poll()  # So that a starved poller cannot leave its work to the request.
    with (
        mock.patch.object(AbstractConnection, "send_packed_command", send),
        CaptureQueriesContext(connection) as queries,
    ):
        yield
    assert [query["sql"] for query in queries] == []
    assert 0 < senders.count(threading.current_thread()) <= round_trips


@pytest.mark.parametrize("celebrities", [0, 1, 60])
def test_a_warm_read_runs_no_sql_whatever_its_size(ada, bob, cy, person, settings, celebrities):
    settings.CELEBRITY_THRESHOLD = 1
    stars = [person() for _ in range(celebrities)]
    for star in stars:
        ada.follow(star)
    drain()
    settings.CELEBRITY_THRESHOLD = 1000
    ada.follow(bob)
    assert all(delivery(star) == Delivery.CELEBRITY for star in stars)
    past([bob] * 300 + stars)
    bob.retweet(cy.tweet(quote_of=person().tweet()))
    drain()
    for _ in range(2):  # One read builds only so many windows.
        ada.get(HOME, limit=100, cursor=ada.get(HOME, limit=100)["next_cursor"])
    for limit in (1, 20, 100):
        with warm():
            response = ada.send("get", HOME, limit=limit)
        assert "X-RateLimit-Remaining" in response
        assert len(response.json()["data"]) == limit
        with warm():
            ada.get(HOME, limit=limit, cursor=response.json()["next_cursor"])


@pytest.mark.parametrize("threshold", [1, 1000], ids=["merged", "pushed"])
def test_what_was_delivered_a_moment_ago_is_warm(ada, bob, cy, settings, threshold):
    settings.CELEBRITY_THRESHOLD = threshold
    ada.follow(bob)
    drain()
    theirs, quoted = cy.tweet(), cy.tweet()
    past([bob])
    cursor = ada.get(HOME)["poll_cursor"]
    writes = [bob.tweet, lambda: bob.retweet(theirs), lambda: bob.tweet(quote_of=quoted), ada.tweet]
    for written, write in enumerate(writes, start=1):
        write()
        drain()
        for since, size in [(None, written + 1), (cursor, written)]:
            with warm(WITH_NEWS):
                assert len(ada.get(HOME, since=since)["data"]) == size


def test_a_like_leaves_the_page_warm(ada, bob):
    ada.follow(bob)
    tweet = bob.tweet()
    ada.home()
    ada.like(tweet)
    drain()
    with warm(WITH_NEWS):
        (item,) = ada.get(HOME)["data"]
    assert (item["liked"], item["like_count"]) == (True, 1)


@pytest.mark.parametrize("path", [HOME, "/api/v1/timelines/home"])
def test_a_warm_page_and_an_idle_poll_take_one_round_trip_on_each_api(ada, bob, path):
    ada.follow(bob)
    (newest, *_) = sorted(map(int, past([bob] * 30)), reverse=True)
    ada.http.get(path)
    poll = {"since": ada.get(HOME)["poll_cursor"], "since_id": newest}
    with warm():
        assert str(newest) in ada.http.get(path).text
    with warm():
        assert str(newest) not in ada.http.get(path, poll).text
