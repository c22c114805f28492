from concurrent.futures import ThreadPoolExecutor

import pytest

from core import sql
from tests.scale.postgres import PgBouncer, url_of_test_database
from tests.scale.site import UNLIMITED, Member
from tests.stack.harness import Stack, wait_for
from tests.streaming.sse import Follower

pytestmark = pytest.mark.scale


@pytest.fixture(scope="module")
def stack(database):
    """From an empty database, so the migrations go through the pooler too."""
    sql.execute("CREATE DATABASE pooled")
    url = url_of_test_database().rpartition("/")[0] + "/pooled"
    try:
        with PgBouncer(url, pool_size=2) as pooler:
            urls = {"DATABASE_URL": pooler.url, "TWITE_LEASE_DATABASE_URL": pooler.lease_url}
            with Stack(env=UNLIMITED | urls) as stack:
                stack.pooler = pooler
                yield stack
    finally:
        sql.execute("DROP DATABASE pooled WITH (FORCE)")


def test_a_whole_stack_shares_two_connections(stack):
    reader = Member(stack.url, "reader")
    authors = [Member(stack.url, f"author{n}") for n in range(6)]
    for author in authors:
        reader.post(f"/v1/users/{author.id}/follow")

    def post(author):
        tweets = [author.tweet(f"tea {n} @reader") for n in range(8)]
        reader.post(f"/v1/tweets/{tweets[0]}/like")
        return tweets

    with Follower(stack, reader.token) as stream, ThreadPoolExecutor(len(authors)) as pool:
        tweets = [tweet for some in pool.map(post, authors) for tweet in some]
        heard = stream.take(2 * len(tweets))  # Each is a mention too.
    assert sorted(about for name, about in heard if name == "tweet") == sorted(tweets)
    reader.comes_to_see("/v1/timeline/home", tweets)
    reader.comes_to_see("/v1/search", tweets, q="tea")
    stack.drain()
    assert len(reader.get("/v1/notifications", limit=100)["data"]) == len(tweets)
    assert reader.ids("/v1/search", q="author", type="people")

    def a_poll_has_passed_them():
        since = reader.get("/v1/timeline/home")["poll_cursor"]
        return reader.ids("/v1/timeline/home", since=since) == []

    wait_for(a_poll_has_passed_them)
    for command in ("reindex", "recount", "outbox"):
        stack.twite(command)
    for name in ("web", "stream", "relay", "worker"):
        assert "ERROR" not in stack.log(name)


def test_an_id_can_be_leased_while_transactions_hold_the_whole_pool(stack):
    script = """
from django.db import connections, transaction
from core import sql
from idgen import next_id
other = connections.create_connection("default")
other.cursor().execute("BEGIN; SELECT 1")
with transaction.atomic():
    sql.rows("SELECT 1")
    print(next_id())
"""
    assert int(stack.twite("shell", "--no-imports", "--command", script).stdout)


def test_nothing_is_prepared_behind_the_pooler(stack):
    script = """
from django.db import transaction
from core import sql
with transaction.atomic():
    sql.rows(sql.Prepared("SELECT %(n)s"), n=1)
    print(sql.column("SELECT name FROM pg_prepared_statements"), sql.column("SHOW plan_cache_mode"))
"""
    assert stack.twite("shell", "--no-imports", "--command", script).stdout == "[] ['auto']\n"


def test_the_stack_outlives_a_restart_of_the_pooler(stack):
    ada = Member(stack.url, "ada")
    with stack.pooler.stopped():
        assert ada.send("POST", "/v1/tweets", json={"text": "coffee"}).status_code == 503
    ada.comes_to_see("/v1/search", [ada.tweet("coffee")], q="coffee")
