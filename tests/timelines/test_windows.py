import pytest

from core.cache import redis
from tests.jobs import drain
from tests.timelines.history import HOME, past, window, window_key
from timelines import queries, windows
from tweets.store import candidates


def ask(*command):
    return redis.round_trip([command])[0]


def test_a_window_is_capped_and_stays_compact(ada, bob):
    ada.follow(bob)
    tweets = past([bob] * 798)
    ada.get(HOME)
    for _ in range(4):
        tweets.insert(0, bob.tweet())
        drain()
        assert window(ada) == tweets[:800]
    assert ask("ZCARD", window_key(ada)) == 800
    assert ask("OBJECT", "ENCODING", window_key(ada)) == b"listpack"


def test_reading_keeps_a_window_for_thirty_days_and_delivery_does_not(ada, bob):
    ada.follow(bob)
    ada.home()
    ask("EXPIRE", window_key(ada), 100)
    bob.tweet()
    drain()
    assert 0 < ask("TTL", window_key(ada)) <= 100
    ada.home()
    assert ask("TTL", window_key(ada)) == pytest.approx(30 * 24 * 3600, abs=60)


def test_an_inactive_reader_is_skipped_and_rebuilt_on_return(ada, bob):
    ada.follow(bob)
    before = bob.tweet()
    ada.home()
    ask("PEXPIREAT", window_key(ada), 1)
    meanwhile = bob.tweet()
    drain()
    assert not ask("EXISTS", window_key(ada))
    assert ada.home() == window(ada) == [meanwhile, before]


@pytest.fixture
def during_build(monkeypatch):
    """Does something once, after a build has read Postgres and before it has stored anything."""

    def arrange(action):
        real, actions = candidates.newest, [action]

        def newest(*args):
            ids = real(*args)
            if actions:
                actions.pop()()
                drain()
            return ids

        monkeypatch.setattr(candidates, "newest", newest)

    return arrange


@pytest.mark.parametrize("arrivals", [1, 3, 4, 5])
def test_tweets_that_arrive_during_a_build_are_kept(ada, bob, during_build, monkeypatch, arrivals):
    monkeypatch.setattr(windows, "CAP", 4)
    ada.follow(bob)
    tweets = [bob.tweet()]
    drain()
    during_build(lambda: tweets.extend(bob.tweet() for _ in range(arrivals)))
    ada.home()
    assert len(tweets) == 1 + arrivals
    assert ada.home() == tweets[::-1]
    assert window(ada) == tweets[::-1][:4]


def test_a_follow_during_a_build_discards_it(ada, bob, during_build):
    tweet = bob.tweet()
    drain()
    during_build(lambda: ada.follow(bob))
    ada.home()
    assert ada.home() == [tweet]


def test_a_reader_does_not_wait_for_another_requests_build(ada, during_build):
    tweet, seen = ada.tweet(), []
    during_build(lambda: seen.extend(ada.home()))
    assert ada.home() == seen == [tweet]


def test_fan_out_reaches_every_page_of_followers(bob, person, monkeypatch):
    monkeypatch.setattr(queries, "FOLLOWERS_A_PAGE", 2)
    readers = [person() for _ in range(5)]
    for reader in readers:
        reader.follow(bob)
        reader.home()
    tweet = bob.tweet()
    drain()
    assert [window(reader) for reader in readers] == [[tweet]] * 5
