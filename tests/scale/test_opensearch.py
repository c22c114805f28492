"""What is OpenSearch's own. The behaviour that it shares with Postgres is in tests/search."""

import math
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.management import CommandError, call_command

from core import sql
from core.cache import generation
from core.outages import Outage
from core.paging.bounds import TOP
from outbox import running
from outbox.models import Job
from search import engines, indexing, reindexing
from search.backends.opensearch import client, indices
from search.backends.opensearch import engine as opensearch_module
from search.engine import START
from search.query import Phrase, Query
from tests.jobs import drain, pending
from tests.scale.site import UNLIMITED, Member
from tests.stack.harness import Stack, wait_for
from tests.transfer import archives
from tweets.models import Tweet

pytestmark = pytest.mark.scale


@pytest.fixture
def engine(servers, opensearch_engine):
    return opensearch_engine


def posted(author, count):
    tweets = []
    for _ in range(count):
        tweets.append(author.tweet("tea"))
        drain()
    return tweets[::-1]


def test_changes_reach_a_tweet_in_an_index_that_has_rolled_over(
    engine, opensearch, ada, monkeypatch
):
    monkeypatch.setattr(indices, "FULL", {"max_docs": 2})
    monkeypatch.setattr(indices, "CHECK_SECONDS", 0)
    monkeypatch.setattr(opensearch_module, "PAGE", 2)
    *untouched, changed, deleted = posted(ada, 5)
    assert len(opensearch.call("GET", f"_alias/{engine.alias}").json()) == 3
    ada.delete(f"/v1/tweets/{deleted}")
    drain()
    Tweet.objects.filter(id=changed).update(text="coffee")
    call_command("reindex")
    assert ada.ids("/v1/search", q="tea", limit=2) == untouched
    assert ada.ids("/v1/search", q="coffee") == [changed]
    assert engine.holds(range(TOP)) == sorted(map(int, [*untouched, changed]))
    assert opensearch.call("GET", f"{engine.alias}/_count").json()["count"] == 4


def test_searches_go_on_through_rollovers_even_one_that_was_cut_short(
    engine, opensearch, ada, monkeypatch
):
    monkeypatch.setattr(indices, "FULL", {"max_docs": 1})
    monkeypatch.setattr(indices, "CHECK_SECONDS", 0)
    tweets, is_done = posted(ada, 1), threading.Event()
    opensearch.call("PUT", f"{engine.alias}-000002", json=indices._INDEX).raise_for_status()

    def keep_searching():
        while not is_done.is_set():
            assert engine.find(Query(((Phrase(("tea",)),),)), START, 9).items

    with ThreadPoolExecutor() as pool:
        searching = pool.submit(keep_searching)
        try:
            tweets = posted(ada, 3) + tweets
        finally:
            is_done.set()
        searching.result()
    assert len(opensearch.call("GET", f"_alias/{engine.alias}").json()) == 4
    assert ada.ids("/v1/search", q="tea") == tweets


def test_a_write_that_arrives_after_a_deletion_is_refused(engine, ada, monkeypatch):
    sent, call = [], engine.client.call

    def recording(*args, **options):
        sent.append(args)
        return call(*args, **options)

    monkeypatch.setattr(engine.client, "call", recording)
    (tweet,) = posted(ada, 1)
    (write,) = [args for args in sent if args[1] == "_bulk"]
    ada.delete(f"/v1/tweets/{tweet}")
    drain()
    call(*write)
    assert engine.holds(range(TOP)) == []


def test_a_site_moves_to_opensearch_with_every_search_answered_in_full(
    engine, ada, settings, monkeypatch
):
    monkeypatch.setattr(indexing, "BATCH", 2)
    url, settings.OPENSEARCH_URL = settings.OPENSEARCH_URL, ""
    tweets = posted(ada, 5)
    settings.OPENSEARCH_URL, settings.SEARCH_ENGINE = url, "postgres"
    for _ in reindexing.run():
        tweets = posted(ada, 1) + tweets
        assert ada.ids("/v1/search", q="tea") == tweets
    settings.SEARCH_ENGINE = "opensearch"
    sql.execute("DELETE FROM search_entry")
    assert ada.ids("/v1/search", q="tea") == tweets


def test_postgres_finds_new_tweets_while_the_engine_being_filled_refuses_them(
    engine, opensearch, ada, settings
):
    def block(on):
        body = {"index.blocks.write": on}
        opensearch.call("PUT", f"{engine.alias}/_settings", json=body).raise_for_status()

    settings.SEARCH_ENGINE = "postgres"
    old = posted(ada, 1)
    block(True)
    new = ada.tweet("tea")
    running.run(pending())
    assert ada.ids("/v1/search", q="tea") == [new, *old]
    block(False)
    running.run(pending())
    settings.SEARCH_ENGINE = "opensearch"
    assert ada.ids("/v1/search", q="tea") == [new, *old]


def test_a_lost_index_is_made_again(engine, opensearch, ada):
    tweets = posted(ada, 2)
    opensearch.call("DELETE", f"{engine.alias}-000001").raise_for_status()
    assert ada.ids("/v1/search", q="tea") == []
    call_command("reindex")
    assert ada.ids("/v1/search", q="tea") == tweets


def test_jobs_outwait_an_index_that_refuses_writes(engine, opensearch, ada):
    def block(on):
        body = {"index.blocks.write": on}
        opensearch.call("PUT", f"{engine.alias}/_settings", json=body).raise_for_status()

    old, cache = posted(ada, 1), generation.for_reading()
    block(True)
    new = ada.tweet("tea")
    for _ in range(running.MAX_ATTEMPTS + 2):
        running.run(pending())
    assert list(Job.objects.values_list("attempts", "parked_at")) == [(0, None)]
    assert generation.poll().cache == cache
    with pytest.raises(CommandError, match=r"Search is unavailable just now\. Run this again"):
        call_command("reindex")
    block(False)
    running.run(pending())
    assert ada.ids("/v1/search", q="tea") == [new, *old]


def test_an_import_outwaits_an_outage(engine, ada, monkeypatch):
    job = archives.start(ada, archives.archive(archives.tweet(1, "tea")))
    with monkeypatch.context() as patch:
        patch.setattr(engine.client, "_resting_until", math.inf)
        for _ in range(running.MAX_ATTEMPTS + 2):
            running.run(pending())
    running.run(pending())
    assert archives.finish(ada, job)["state"] == "done"
    assert len(ada.ids("/v1/search", q="tea")) == 1


def test_only_the_first_search_waits_for_a_server_that_hangs(engine, opensearch, ada, monkeypatch):
    monkeypatch.setattr(client, "REST_SECONDS", 600)
    with opensearch.frozen():
        assert ada.get("/v1/search", q="tea", status=503)["code"] == "unavailable"
    with pytest.raises(Outage):  # It would answer by now, so it was not asked.
        engines.current().holds(range(TOP))


def test_a_stack_goes_on_without_opensearch_and_catches_up(opensearch):
    with Stack(env={**UNLIMITED, "TWITE_OPENSEARCH_URL": opensearch.url}) as stack:
        ada, bob = Member(stack.url, "ada"), Member(stack.url, "bob")
        bob.post(f"/v1/users/{ada.id}/follow")
        deleted = ada.tweet("tea")
        bob.comes_to_see("/v1/search", [deleted], q="tea")
        bob.comes_to_see("/v1/timeline/home", [deleted])
        with opensearch.stopped():
            ada.send("DELETE", f"/v1/tweets/{deleted}").raise_for_status()
            tweets = [ada.tweet(f"tea {n}") for n in range(10)]
            bob.comes_to_see("/v1/timeline/home", tweets)
            assert bob.send("GET", "/v1/search?q=tea").status_code == 503

            def a_poll_has_passed_them():
                time.sleep(0.3)
                since = bob.get("/v1/timeline/home")["poll_cursor"]
                return bob.ids("/v1/timeline/home", since=since) == []

            wait_for(a_poll_has_passed_them)
            assert stack.status()["outbox_pending"] == 11
        stack.drain()
        bob.comes_to_see("/v1/search", tweets, q="tea")
        assert opensearch.call("GET", f"twite-tweets/_doc/{deleted}?_source=false").is_error
        assert "Retired" not in stack.log("search") + stack.log("worker")


def test_parking_one_of_its_jobs_leaves_the_cache_alone(servers):
    cache = generation.for_reading()
    job = Job.objects.create(handler="gone", queue="search", event={"type": "TweetPosted"})
    for _ in range(running.MAX_ATTEMPTS):
        running.run([job.id])
    assert list(running.parked()) == [job]
    assert generation.poll().cache == cache
