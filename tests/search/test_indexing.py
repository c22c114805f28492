import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.management import call_command
from django.db import connection

from core import sql
from core.paging.bounds import TOP
from outbox import running
from outbox.models import Job
from search import indexing, reindexing
from search.backends import postgres
from search.models import Entry
from tests.jobs import drain, pending
from tests.stack.harness import wait_for
from tweets.events import TweetPosted
from tweets.models import Tweet


def held(engine):
    return sorted(map(str, engine.holds(range(TOP))))


def posted(author, tweet):
    return TweetPosted(
        tweet_id=int(tweet), author_id=int(author.id), counted_in=(), is_retweet=False
    )


def on_own_connection(function, *args):
    try:
        function(*args)
    finally:
        connection.close()


def test_a_late_or_repeated_event_does_not_bring_a_deleted_tweet_back(engine, ada):
    kept, deleted = ada.tweet("tea"), ada.tweet("secret")
    drain()
    ada.delete(f"/v1/tweets/{deleted}")
    drain()
    assert held(engine) == [kept]
    for tweet in (kept, deleted):
        indexing.index_tweet(posted(ada, tweet))
    assert held(engine) == [kept]


def test_an_indexer_that_read_a_tweet_before_its_deletion_does_not_have_the_last_word(
    engine, ada, monkeypatch
):
    tweet = ada.tweet("secret")
    has_read, may_write, put = threading.Event(), threading.Event(), engine.put

    def slow_put(documents):
        has_read.set()
        may_write.wait(30)
        put(documents)

    monkeypatch.setattr(engine, "put", slow_put)
    waiting = "SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(on_own_connection, indexing.index_tweet, posted(ada, tweet))
        assert has_read.wait(30)
        ada.delete(f"/v1/tweets/{tweet}")  # Not held up by the indexer.
        workers = pool.submit(on_own_connection, drain)
        wait_for(lambda: workers.done() or sql.rows(waiting))
        may_write.set()
        slow.result(), workers.result()
    assert held(engine) == []


def test_tweeting_goes_on_while_the_index_is_broken_and_it_catches_up(ada):
    sql.execute("ALTER TABLE search_entry RENAME TO broken")
    try:
        tweet = ada.tweet("tea")
        running.run(pending())
        assert ada.home() == ada.ids("/v1/timeline/public") == [tweet]
    finally:
        sql.execute("ALTER TABLE broken RENAME TO search_entry")
    assert [job.handler for job in Job.objects.all()] == ["search.indexing.index_tweet"]
    running.run(pending())
    assert ada.ids("/v1/search", q="tea") == [tweet]


def test_the_largest_text_fits_the_index(find, ada, imported):
    text = "".join(chr(0x20000 + n % 40_009) for n in range(0, 7 * 200_000, 7))
    tweet = imported(ada, 1, "2023-01-01", text)
    assert find(text[49_000:49_004]) == [tweet]


def test_a_look_up_that_takes_too_long_gives_way_to_walking(ada, monkeypatch):
    slow = postgres._LOOK_UP.replace("WHERE (posted", "WHERE pg_sleep(30) IS NULL AND (posted")
    assert slow != postgres._LOOK_UP
    for name, value in {"_LOOK_UP": slow, "STRIDE": 1, "INDEX_SECONDS": 0.005}.items():
        monkeypatch.setattr(postgres, name, value)
    tweets = [ada.tweet("tea"), *(ada.tweet() for _ in range(3)), ada.tweet("tea")]
    drain()
    assert ada.ids("/v1/search", q="tea") == [tweets[-1], tweets[0]]
    assert sql.column("SHOW statement_timeout") == ["0"]


def test_reindex_adds_corrects_and_removes(engine, find, ada, imported, monkeypatch, capsys):
    monkeypatch.setattr(indexing, "BATCH", 2)
    for tweet_id in range(1, 7):
        imported(ada, tweet_id, "2009-01-01", "tea")
    engine.remove([2])
    Tweet.objects.filter(id=3).update(text="coffee")
    Tweet.objects.filter(id__in=[1, 6]).delete()
    Tweet.objects.filter(id=4).update(deleted_at="2010-01-01T00:00Z")
    call_command("reindex")
    assert capsys.readouterr().out == "Checked 4 tweets against the index.\n"
    assert held(engine) == ["2", "3", "5"]
    assert (find("tea"), find("coffee")) == (["5", "2"], ["3"])


@pytest.mark.parametrize(("flags", "checked"), [((), 3), (("--restart",), 5)])
def test_an_interrupted_reindex_resumes(flags, checked, ada, monkeypatch, capsys):
    monkeypatch.setattr(indexing, "BATCH", 2)
    tweets = [ada.tweet("tea") for _ in range(5)][::-1]
    next(reindexing.run())
    assert ada.ids("/v1/search", q="tea") == tweets[:2]
    call_command("reindex", *flags)
    assert f"Checked {checked} tweets" in capsys.readouterr().out
    assert Entry.objects.count() == 5
    assert not reindexing.is_unfinished()
