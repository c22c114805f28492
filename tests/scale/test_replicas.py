from contextlib import contextmanager

import pytest

from core import replicas, sql
from search.indexing import index_tweets
from tests.jobs import drain
from tests.scale.postgres import Replica, url_of_test_database
from tests.stack.harness import wait_for
from timelines import windows
from tweets.models import Tweet
from twitter import engines

pytestmark = pytest.mark.scale

CANDIDATES = "WITH sample AS MATERIALIZED"  # How timelines ask for ids.


@pytest.fixture(scope="module")
def server(database):
    with Replica(url_of_test_database()) as server:
        yield server


@pytest.fixture
def use(servers, settings, monkeypatch):
    # Time enough that a busy machine does not pass for a slow replica.
    for name, value in {"CATCH_UP_SECONDS": 1, "ANSWER_SECONDS": 3, "REST_SECONDS": 0.5}.items():
        monkeypatch.setattr(replicas, name, value)
    monkeypatch.setattr(windows, "CAP", 3)

    def use(*urls):
        monkeypatch.setenv("TWITE_REPLICA_URLS", ", ".join(urls))
        settings.REPLICAS = engines.replicas()

    yield use
    replicas.stop_watching()


@pytest.fixture
def replica(server, use):
    use(server.url)
    wait_for(is_asked)
    return server


@contextmanager
def paused(replica):
    replica.ask("SELECT pg_wal_replay_pause()")
    wait_for(lambda: replica.ask("SELECT pg_get_wal_replay_pause_state()") == "paused")
    try:
        yield
    finally:
        replica.ask("SELECT pg_wal_replay_resume()")


def is_asked(how=replicas.exact):
    sql.rows("SELECT pg_current_xact_id()")  # A commit, which keeps the log moving.
    return how(lambda: sql.column("SELECT pg_is_in_recovery()")[0])


def posted(author, count):
    tweets = [author.tweet("tea") for _ in range(count)][::-1]
    drain()
    return tweets


def test_deep_pages_and_searches_get_only_their_candidates_from_it(replica, ada, bob):
    bob.follow(ada)
    tweets = posted(ada, 8)
    wait_for(is_asked)
    start = len(replica.log)
    assert bob.home(limit=2) == bob.ids("/v1/search", q="tea") == tweets
    asked = replica.log[start:]
    assert CANDIDATES in asked
    assert "search_entry" in asked
    assert "accounts_" not in asked
    assert "t.text" not in asked


def test_a_window_is_never_built_from_it(replica, ada, bob, monkeypatch):
    monkeypatch.setattr(windows, "CAP", 800)
    bob.follow(ada)
    tweets = posted(ada, 5)
    wait_for(is_asked)
    start = len(replica.log)
    assert bob.home(limit=2) == bob.ids(f"/v1/timeline/user/{ada.id}", limit=2) == tweets
    assert "tweets_tweet" not in replica.log[start:]


def test_lag_that_nobody_has_noticed_yet_costs_no_tweet(replica, ada, bob, monkeypatch):
    monkeypatch.setattr(replicas.Replica, "is_usable", lambda self, is_exact: True)
    bob.follow(ada)
    with paused(replica):
        monkeypatch.setattr(replicas, "CATCH_UP_SECONDS", 0.01)
        tweets = posted(ada, 8)
        # An import adds old ids, below any that a replica could be known to have.
        old = {"conversation_id": 7, "created_at": "2009-01-01T00:00Z", "imported": True}
        Tweet.objects.create(id=7, author_id=ada.id, text="tea", **old)
        index_tweets([7])
        assert bob.home(limit=2) == tweets
        assert bob.ids(f"/v1/timeline/user/{ada.id}", limit=2) == [*tweets, "7"]


def test_search_leaves_a_lagging_replica_and_returns_to_it(replica, ada):
    with paused(replica):
        tweets = posted(ada, 1)
        wait_for(lambda: not is_asked(replicas.recent))
        assert ada.ids("/v1/search", q="tea") == tweets
    wait_for(lambda: is_asked(replicas.recent))


@pytest.mark.parametrize("fault", ["stopped", "frozen"])
def test_a_dead_replica_is_bypassed_and_then_taken_back(fault, replica, ada, caplog):
    tweets = posted(ada, 8)
    for _ in range(4 * replicas.READERS):  # So that every thread has a connection to hang on.
        wait_for(is_asked)
    caplog.clear()
    with getattr(replica, fault)():
        assert ada.home(limit=2) == ada.ids("/v1/search", q="tea") == tweets
        assert not replicas.configured()[0].is_usable()  # So no later request waits for it.
        wait_for(lambda: "Bypassing the replica" in caplog.text)
    wait_for(is_asked)


def test_a_promoted_replica_and_a_wrong_database_are_never_asked(server, use, caplog):
    with Replica(url_of_test_database()) as promoted:
        assert promoted.ask("SELECT pg_promote()")
        promoted.ask("SELECT pg_switch_wal()")  # Its positions are now ahead of the primary's.
        use(promoted.url, server.url.rpartition("/")[0] + "/postgres")
        replicas.configured()
        wait_for(lambda: caplog.text.count("does not follow this database's primary") == 2)
        assert not any(each.is_usable() for each in replicas.configured())
