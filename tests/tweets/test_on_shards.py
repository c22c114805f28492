"""What must hold only on a cluster. These need `bin/test --sharded`."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from core import shards, sql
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


def test_a_lost_copy_and_a_wrong_count_are_found(ada, bob):
    ids = [int(tweet := ada.tweet()), int(bob.tweet(reply_to=tweet))]
    assert (layout.count_miscopied(ids), counters.recount(ids)) == (0, 0)
    sql.execute("DELETE FROM tweets_byconversation; DELETE FROM tweets_countershard")
    assert (layout.count_miscopied(ids), counters.recount(ids), counters.recount(ids)) == (1, 1, 0)
