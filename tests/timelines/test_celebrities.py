from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from accounts.models import Delivery
from outbox import running
from tests.jobs import drain, pending
from tests.timelines.history import delivery, window
from timelines import queries


def twite(*args):
    return call_command(*args, stdout=(out := StringIO())) or out.getvalue()


def test_an_author_switches_at_the_threshold_and_back_below_the_margin(ada, bob, person, settings):
    settings.CELEBRITY_THRESHOLD = 10
    fans, tweets = [person() for _ in range(9)], []

    def state_and_whether_pushed():
        drain()
        ada.home()
        tweets.insert(0, bob.tweet())
        drain()
        assert ada.home() == tweets
        return delivery(bob), tweets[0] in window(ada)

    for fan in (ada, *fans[1:]):
        fan.follow(bob)
    assert state_and_whether_pushed() == (Delivery.PUSHED, True)
    fans[0].follow(bob)
    assert state_and_whether_pushed() == (Delivery.CELEBRITY, False)
    fans[0].unfollow(bob)
    assert state_and_whether_pushed() == (Delivery.CELEBRITY, False)
    fans[1].unfollow(bob)
    assert state_and_whether_pushed() == (Delivery.FADED, True)
    fans[1].follow(bob)
    assert state_and_whether_pushed() == (Delivery.FADED, True)
    fans[0].follow(bob)
    assert state_and_whether_pushed() == (Delivery.CELEBRITY, False)


def test_no_tweet_is_lost_at_any_step_of_a_rise(bob, person, settings, monkeypatch):
    settings.CELEBRITY_THRESHOLD = 3
    monkeypatch.setattr(queries, "FOLLOWERS_A_PAGE", 1)
    fans, tweets, states = [person() for _ in range(3)], [], set()
    for fan in fans:
        fan.follow(bob)
        fan.home()
    while rise := pending():
        running.run(rise[:1])
        states.add(delivery(bob))
        waiting = set(pending())
        tweets.insert(0, bob.tweet())
        while fan_out := sorted(set(pending()) - waiting):
            running.run(fan_out)
        assert [fan.home() for fan in fans] == [tweets] * 3
    assert states >= {Delivery.RISING, Delivery.CELEBRITY}


def test_reclassify_applies_a_new_threshold_both_ways(ada, bob, settings):
    ada.follow(bob)
    drain()
    tweets = []
    for threshold, state in [(1, Delivery.CELEBRITY), (1000, Delivery.PUSHED)]:
        ada.home()
        settings.CELEBRITY_THRESHOLD = threshold
        assert f"{threshold:,} followers; 1 account moved" in twite("reclassify")
        assert delivery(bob) == state
        ada.home()
        tweets.insert(0, bob.tweet())
        drain()
        assert ada.home() == tweets
    assert "0 accounts moved" in twite("reclassify")


def test_the_timeline_command_shows_the_window_and_who_is_merged(ada, bob, cy, person, settings):
    settings.CELEBRITY_THRESHOLD = 2
    ada.follow(bob)
    ada.follow(cy)
    person().follow(cy)
    drain()
    assert "@ada has no window" in twite("timeline", "ADA")
    ada.home()
    pushed, deleted, merged = bob.tweet("two\nlines"), bob.tweet("secret"), cy.tweet()
    bob.retweet(pushed)
    drain()
    bob.delete(f"/v1/tweets/{deleted}")
    heading, *entries, count, celebrity = twite("timeline", "ada").splitlines()
    assert heading == "Home window of @ada: 3 entries (the whole history)"
    summaries = [entry.partition("@bob  ")[2] for entry in entries]
    assert summaries == [f"(retweet of {pushed})", "(deleted)", r"'two\nlines'"]
    assert merged not in "".join(entries)
    assert count == "Celebrities merged at read time: 1"
    assert celebrity.split() == ["@cy", "2", "followers", "celebrity"]


def test_the_timeline_command_names_an_unknown_account(servers):
    with pytest.raises(CommandError, match="No account is named nobody"):
        twite("timeline", "nobody")
