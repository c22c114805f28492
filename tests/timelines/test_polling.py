import time
from datetime import timedelta

import pytest

from accounts.cache import viewer_of
from accounts.models import Delivery, User
from api.v1.timelines import home_position
from core.paging import cursors
from outbox import running
from tests.jobs import drain, pending
from tests.timelines.history import HOME, past
from timelines import home, horizon


@pytest.fixture(autouse=True)
def _no_margin(monkeypatch):
    """Otherwise a poll this soon after the last would repeat everything, and prove nothing."""
    monkeypatch.setattr(horizon, "MARGIN", timedelta(milliseconds=1))


def poll(reader, since=None):
    time.sleep(0.005)
    horizon.publish()  # As the relay does by the clock.
    page = reader.get(HOME, since=since)
    return [item["id"] for item in page["data"]], page["poll_cursor"]


def test_a_tweet_delivered_after_a_newer_one_shows_in_the_next_poll(ada, bob, cy):
    ada.follow(bob)
    ada.follow(cy)
    drain()
    _, cursor = poll(ada)
    late = bob.tweet()
    held_up = pending()
    prompt = cy.tweet()
    running.run([job for job in pending() if job not in held_up])
    shown, cursor = poll(ada, cursor)
    assert shown == [prompt]
    drain()
    shown, cursor = poll(ada, cursor)
    assert late in shown
    assert poll(ada, cursor)[0] == []


def test_next_cursor_remembers_since(ada):
    past([ada] * 3)
    _, cursor = poll(ada)
    new = [ada.tweet() for _ in range(3)]
    first = ada.get(HOME, since=cursor, limit=2)
    second = ada.get(HOME, cursor=first["next_cursor"], limit=2)
    assert [item["id"] for item in first["data"] + second["data"]] == new[::-1]
    assert second["next_cursor"] is None


def test_what_a_follow_reveals_is_not_new(ada, bob):
    old = past([bob] * 3)
    _, cursor = poll(ada)
    ada.follow(bob)
    assert poll(ada, cursor)[0] == []
    assert ada.home() == old


def test_a_poll_drops_a_retweet_of_what_the_last_one_showed(ada, bob, cy):
    ada.follow(bob)
    ada.follow(cy)
    tweet = bob.tweet()
    drain()
    shown, cursor = poll(ada)
    assert shown == [tweet]
    cy.retweet(tweet)
    drain()
    assert poll(ada, cursor)[0] == []


def test_the_two_kinds_of_cursor_cannot_be_swapped(ada):
    past([ada] * 2)
    page = ada.get(HOME, limit=1)
    assert ada.get(HOME, since=page["next_cursor"], status=400)["code"] == "invalid_cursor"
    assert ada.get(HOME, cursor=page["poll_cursor"], status=400)["code"] == "invalid_cursor"


def test_a_read_that_stalled_across_a_follow_skips_nothing(ada, bob):
    _, cursor = poll(ada)
    stale, loaded_at = viewer_of(int(ada.id)), time.monotonic() - 5
    ada.follow(bob)
    tweet = bob.tweet()
    drain()
    poll(bob)
    page, polled_to = home.Home(stale).read(home_position(None, cursor), 20, viewer_as_of=loaded_at)
    assert page.items == []
    assert poll(ada, cursors.encode("poll", polled_to))[0] == [tweet]


def test_a_tweet_from_before_a_rise_is_pushed_however_late(ada, bob):
    ada.follow(bob)
    drain()
    assert ada.home() == []
    tweet = bob.tweet()
    User.objects.filter(id=bob.id).update(delivery=Delivery.CELEBRITY)
    drain()
    assert ada.home() == [tweet]  # With a cached viewer that does not merge.
