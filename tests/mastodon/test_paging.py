from dataclasses import replace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils.timezone import now

from core.paging import scan
from idgen import next_id
from search import results
from tests import planting
from tests.jobs import drain
from tests.mastodon.apps import links
from timelines import candidates, horizon, windows
from tweets import paging
from tweets.models import Tweet


@pytest.fixture
def small_budgets(monkeypatch):
    """So that a few dozen tweets go past every window, scan and pool."""
    monkeypatch.setattr(windows, "CAP", 8)
    monkeypatch.setattr(candidates, "BUDGET", scan.Budget(spare=0, refill_size=2, max_refills=1))
    monkeypatch.setattr(paging, "UPWARD_SPARE", 1)
    monkeypatch.setattr(scan, "FILL_BUDGET", replace(scan.FILL_BUDGET, seconds=60))
    monkeypatch.setattr(results, "POOL", 8)


def flood(author, count):
    """Rows alone, which will do before any window is built."""
    ids = [next_id() for _ in range(count)]
    planting.insert(
        Tweet(id=i, author_id=author.id, conversation_id=i, created_at=now(), text="x") for i in ids
    )


def test_every_timeline_pages_alike_by_any_id(ada, bob, cy, small_budgets):
    ada.follow(bob)
    posted = []
    for number in range(24):
        posted.insert(0, bob.tweet("#tea"))
        if number % 5 == 0:
            cy.tweet("#tea")
    ada.mute(cy)
    deleted = posted[10:14]
    for tweet in deleted:
        bob.delete(f"/v1/tweets/{tweet}")
    drain()
    live = [tweet for tweet in posted if tweet not in deleted]
    marks = [
        0,
        1,
        int(live[-1]),
        int(deleted[1]),
        int(live[4]) + 1,
        int(live[0]),
        2**63 - 1,
        10**30,
    ]
    paths = [
        "timelines/home",
        "timelines/public",
        "timelines/tag/tea",
        f"accounts/{bob.id}/statuses",
    ]
    for path in paths:
        assert ada.app.down(path, limit=3) == ada.app.up(path, limit=3) == live, path
        for mark in marks:
            older, newer = [t for t in live if int(t) < mark], [t for t in live if int(t) > mark]
            assert ada.app.ids(path, limit=3, max_id=mark) == older[:3], (path, mark)
            assert ada.app.ids(path, limit=3, since_id=mark) == newer[:3], (path, mark)
            assert ada.app.ids(path, limit=3, min_id=mark) == newer[-3:], (path, mark)
        between = {"max_id": live[2], "limit": 4}
        assert ada.app.ids(path, since_id=live[12], **between) == live[3:7], path
        assert ada.app.ids(path, min_id=live[12], **between) == live[8:12], path
        assert ada.app.ids(path, min_id=live[5], **between) == live[3:5], path


def test_home_is_the_same_list_as_in_v1_with_repeats_left_out(ada, bob, cy, person, small_budgets):
    outsider = person()
    ada.follow(bob), ada.follow(cy)
    for _ in range(6):
        tweet = outsider.tweet()
        bob.retweet(tweet), cy.retweet(tweet), bob.tweet(), cy.tweet(reply_to=tweet)
    drain()
    native = ada.home()
    assert len(native) == 12
    assert ada.app.down("timelines/home", limit=2) == native
    assert ada.app.up("timelines/home", limit=2) == native


def test_a_page_is_filled_across_what_is_hidden(ada, bob, cy, small_budgets, monkeypatch):
    ada.follow(bob), ada.follow(cy), ada.mute(cy)
    oldest = bob.tweet()
    flood(cy, 100)
    newest = bob.tweet()
    drain()
    assert ada.app.ids("timelines/home", limit=2) == [newest, oldest]

    monkeypatch.setattr(scan, "FILL_BUDGET", scan.Budget(max_refills=0))
    pages = list(ada.app.pages("timelines/home", "next", limit=2))
    assert [] in pages[:-1], "past the budget a page is empty, and its link goes on"
    assert [each for page in pages for each in page] == [newest, oldest]
    assert ada.app.up("timelines/home", limit=2) == [newest, oldest]


def test_a_retweet_above_more_hidden_tweets_than_the_budget_is_shown(
    ada, bob, cy, small_budgets, monkeypatch
):
    ada.follow(bob), ada.follow(cy)
    outside = ada.tweet()
    flood(cy, 150)
    boost = bob.app.post(f"statuses/{outside}/reblog")["id"]
    ada.mute(cy)
    drain()
    assert ada.app.down("timelines/home", limit=1) == [boost, outside]


@pytest.mark.parametrize("poll", ["since_id", "min_id"])
def test_a_poll_does_not_pass_a_tweet_that_fan_out_has_yet_to_deliver(ada, bob, poll):
    ada.follow(bob)
    seen = ada.tweet()
    drain()
    assert ada.app.ids("timelines/home") == [seen]
    late, own = bob.tweet(), ada.tweet()
    assert ada.home() == [own, seen]
    assert ada.app.ids("timelines/home", **{poll: seen}) == [own, late]


def test_a_warm_home_needs_no_sql(ada, bob, monkeypatch):
    ada.follow(bob)
    first = bob.tweet("@ada #tea example.com")
    bob.tweet(quote_of=first), bob.retweet(ada.tweet()), ada.like(first)
    drain()
    monkeypatch.setattr(horizon, "MARGIN", -horizon.MARGIN)  # As if seconds had passed.
    horizon.publish()
    shown = ada.app.ids("timelines/home")
    with CaptureQueriesContext(connection) as queries:
        assert ada.app.ids("timelines/home") == shown
        assert ada.app.ids("timelines/home", max_id=shown[0]) == shown[1:]
        assert ada.app.ids("timelines/home", since_id=shown[0]) == []
        assert ada.app.ids("timelines/home", min_id=shown[-1]) == shown[:-1]
    assert (len(shown), len(queries)) == (3, 0)


def test_lists_by_time_page_through_their_links(ada, person):
    people = [person() for _ in range(9)]
    tweets = [each.tweet() for each in people]
    own = ada.tweet()
    for each, tweet in reversed(list(zip(people, tweets, strict=True))):
        each.follow(ada), each.like(own), ada.like(tweet), ada.bookmark(tweet)
    for each in people[2:6]:
        ada.block(each)
    visible = [0, 1, 6, 7, 8]
    expected = {
        f"accounts/{ada.id}/followers": [people[i].id for i in visible],
        f"statuses/{own}/favourited_by": [people[i].id for i in visible],
        "favourites": [tweets[i] for i in visible],
        "bookmarks": [tweets[i] for i in visible],
        "blocks": [each.id for each in reversed(people[2:6])],
    }
    for path, listed in expected.items():
        pages = list(ada.app.pages(path, "next", limit=2))
        assert pages == [listed[at : at + 2] for at in range(0, len(listed), 2)], path
        assert ada.app.up(path, limit=2) == listed, path


def test_links_keep_the_other_parameters_and_name_the_edges(ada, settings):
    tweets = [ada.tweet("#thé") for _ in range(3)]
    drain()
    response = ada.app.send("get", "timelines/tag/thé/", limit=2, local="true", max_id=10**20)
    here = f"{settings.BASE_URL}/api/v1/timelines/tag/th%C3%A9?limit=2&local=true"
    assert links(response) == {
        "next": f"{here}&max_id={tweets[1]}",
        "prev": f"{here}&min_id={tweets[2]}",
    }
    assert "Link" not in ada.app.send("get", "timelines/home", max_id=tweets[0])


def test_limits_are_capped_and_blanks_ignored(ada):
    flood(ada, 41)
    for limit, count in (("", 20), (0, 20), (-1, 20), (1, 1), (1000, 40)):
        assert len(ada.app.get("timelines/home", limit=limit, max_id="", min_id="")) == count
    assert "max_id" in ada.app.get("timelines/home", max_id="soon", status=422)["error"]
