"""What must hold only on a cluster. These need `bin/test --sharded`."""

import re
import time
from types import SimpleNamespace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from core import shards, sql
from search.backends import strides
from search.engine import START
from tweets.cache import MARKS, TWEETS
from tweets.store import candidates, counters, layout, reply_tree


@pytest.fixture(autouse=True)
def _on_shards(servers):
    if not shards.are_on():
        pytest.skip("needs --sharded")


def shards_asked(read):
    with CaptureQueriesContext(connection) as queries:
        assert read()
    with connection.cursor() as cursor:
        plans = [str(cursor.execute(f"EXPLAIN {each['sql']}").fetchall()) for each in queries]
    return sum(int(count) for plan in plans for count in re.findall(r"Task Count: (\d+)", plan))


def test_a_tweet_a_profile_marks_and_a_thread_each_ask_one_shard(ada, bob):
    tweet = int(ada.tweet(poll={"options": ["a", "b"], "expires_in": 600}))
    reply = TWEETS.get(int(bob.tweet(reply_to=str(tweet))))
    TWEETS.forget(tweet)
    MARKS.forget(int(ada.id))
    assert shards_asked(lambda: TWEETS.get(tweet)) == 1
    assert shards_asked(lambda: candidates.on_profile(int(ada.id), 20)) == 1
    assert shards_asked(lambda: MARKS.get(int(ada.id))) == 1
    assert shards_asked(lambda: reply_tree.ancestors(reply, 20)) == 1
    assert shards_asked(lambda: candidates.public(2**62, 20).items) > 1


def test_a_few_authors_ask_only_their_shards_and_a_great_many_get_the_same_answer(ada, bob):
    ids = [int(each.tweet()) for each in (ada, bob, ada)][::-1]
    few = [int(ada.id), int(bob.id)]
    many = [*few, *range(1, layout.MOST_IDS_NAMED)]
    assert candidates.newest(few, 20) == candidates.newest(many, 20) == ids
    assert shards_asked(lambda: candidates.newest_of_each(few, 20)) <= len(few)
    assert shards_asked(lambda: candidates.newest_of_each(many, 20)) > len(few)


def test_a_search_from_the_top_reuses_its_stride_until_that_is_stale(servers, monkeypatch):
    def add(tweet_ids):
        rows = [(each, each * 1000, "", "") for each in tweet_ids]
        sql.insert("search_entry", ["tweet_id", "posted_ms", "lexemes", "wording"], rows)

    monkeypatch.setattr(strides, "_from_the_top", {})
    add(range(1001, 1101))
    edge = strides.edge_below(START, 500)
    assert edge.posted_ms / 1000 == pytest.approx(1100 - 500, abs=20)
    add(range(1101, 1201))
    assert strides.edge_below(START, 500) == edge
    later = time.monotonic() + strides.MAX_AGE_SECONDS
    monkeypatch.setattr(strides, "time", SimpleNamespace(monotonic=lambda: later))
    assert strides.edge_below(START, 500).posted_ms == edge.posted_ms + 100 * 1000


def test_a_lost_copy_and_a_wrong_count_are_found(ada, bob):
    ids = [int(tweet := ada.tweet()), int(bob.tweet(reply_to=tweet))]
    assert (layout.count_miscopied(ids), counters.recount(ids)) == (0, 0)
    sql.execute("DELETE FROM tweets_byconversation; DELETE FROM tweets_countershard")
    assert (layout.count_miscopied(ids), counters.recount(ids), counters.recount(ids)) == (1, 1, 0)
