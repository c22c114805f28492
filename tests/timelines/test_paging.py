import pytest

from accounts.models import Delivery
from core.cache import generation
from tests.jobs import drain
from tests.timelines.history import HOME, delivery, past, window
from timelines.candidates import BUDGET


def test_a_thousand_tweets_page_out_once_each_in_order(ada, bob, cy):
    ada.follow(bob)
    ada.follow(cy)
    older = past([bob, cy] * 490)
    ada.get(HOME)
    newer = [author.tweet() for author in [ada, bob, cy, bob] * 5]
    drain()
    expected = newer[::-1] + older
    assert window(ada) == expected[:800]
    assert ada.home(limit=97) == expected


def test_consecutive_ids_page_one_at_a_time(ada, bob):
    ada.follow(bob)
    tweets = past([bob] * 50)
    assert len({float(tweet) for tweet in tweets}) == 1  # As scores, they would all be equal.
    pages = [[item["id"] for item in page["data"]] for page in ada.pages(HOME, limit=1)]
    assert pages == [[tweet] for tweet in tweets]
    assert ada.ids(f"/v1/timeline/user/{bob.id}", limit=1) == tweets


def test_a_few_celebrity_tweets_keep_their_places_among_a_thousand(ada, bob, cy, person, settings):
    settings.CELEBRITY_THRESHOLD = 2
    star = person("star")
    cy.follow(star)
    ada.follow(star)
    ada.follow(bob)
    drain()
    assert (delivery(star), delivery(bob)) == (Delivery.CELEBRITY, Delivery.PUSHED)
    authors = [bob] * 1000
    for place in (0, 199, 201, 600, 950, 1005):
        authors.insert(place, star)
    tweets = past(authors)
    assert ada.home(limit=100) == tweets
    assert tweets[0] not in window(ada)


def test_five_visible_tweets_under_two_hundred_hidden_ones_are_reached(ada, bob, cy):
    ada.follow(bob)
    ada.follow(cy)
    ada.mute(cy)
    visible = past([bob] * 5)
    past([cy] * 200)
    page = ada.get(HOME)
    assert ([item["id"] for item in page["data"]], page["next_cursor"]) == (visible, None)


def test_a_page_that_runs_out_of_budget_is_empty_and_has_a_cursor(ada, bob, cy):
    ada.follow(bob)
    ada.follow(cy)
    ada.mute(cy)
    visible = past([bob] * 5)
    past([cy] * (BUDGET.refill_size * (BUDGET.max_refills + 1)))
    pages = [[item["id"] for item in page["data"]] for page in ada.pages(HOME)]
    assert pages == [[], visible]


def test_home_is_the_same_without_redis(ada, bob, monkeypatch):
    ada.follow(bob)
    tweets = past([bob, ada] * 40)
    first = ada.get(HOME, limit=30)
    monkeypatch.setattr(generation, "for_reading", lambda: None)
    assert ada.get(HOME, limit=30)["data"] == first["data"]
    rest = ada.get(HOME, limit=100, cursor=first["next_cursor"])
    assert [item["id"] for item in first["data"] + rest["data"]] == tweets


def test_tweets_posted_between_pages_do_not_shift_them(ada):
    tweets = past([ada] * 4)
    first = ada.get(HOME, limit=2)
    ada.tweet()
    second = ada.get(HOME, limit=2, cursor=first["next_cursor"])
    assert [item["id"] for item in first["data"] + second["data"]] == tweets


@pytest.mark.parametrize(("limit", "size"), [(None, 20), (100, 100), (101, 100)])
def test_page_sizes(ada, limit, size):
    past([ada] * 120)
    assert len(ada.get(HOME, limit=limit)["data"]) == size


def test_an_empty_home_ends_at_once(ada):
    assert [page["data"] for page in ada.pages(HOME)] == [[]]
