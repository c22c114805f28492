"""Two hosts, each with a web server, a relay and workers, on one Postgres, cache and RabbitMQ."""

import itertools
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import psycopg
import pytest

from tests.scale.rabbitmq import RabbitMQ
from tests.scale.site import UNLIMITED, Member
from tests.stack.harness import Stack, wait_for
from tests.stack.observe import sql
from twitter.stack.application import WORKER_PROCESSES
from twitter.stack.folder import DataFolder

pytestmark = pytest.mark.scale

SHARED = ("DATABASE_URL", "REDIS_URL", "CELERY_BROKER_URL", "TWITE_SECRET_KEY", "TWITE_BASE_URL")


@pytest.fixture(scope="module")
def broker():
    with RabbitMQ() as broker:
        yield broker


@pytest.fixture(scope="module")
def hosts(broker):
    with Stack(env={**UNLIMITED, "CELERY_BROKER_URL": broker.url}) as first:
        settings = DataFolder(first.data_dir).running().settings
        with Stack(env=UNLIMITED | {name: settings[name] for name in SHARED}) as second:
            wait_for(lambda: broker.consumers("fanout") == 2)
            yield first, second


@pytest.fixture
def pair(hosts, numbers=itertools.count()):  # noqa: B008
    """An author, and a follower whose window is built: new tweets reach it only by fan-out."""
    author, reader = (Member(host.url, f"member{next(numbers)}") for host in hosts)
    reader.post(f"/v1/users/{author.id}/follow")
    assert reader.ids("/v1/timeline/home") == []
    return author, reader


def post(author, hosts, count):
    def one(host):
        return author.tweet(f"tea at {host.port}", via=host.url)

    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(one, itertools.islice(itertools.cycle(hosts), count)))


def test_what_is_written_on_either_host_is_read_on_both(hosts, pair):
    author, reader = pair
    tweets = post(author, hosts, 60)
    assert len(set(tweets)) == 60
    for host in hosts:
        reader.comes_to_see("/v1/timeline/home", tweets, via=host.url)
    author.send("DELETE", f"/v1/tweets/{tweets[0]}", via=hosts[0].url).raise_for_status()
    assert tweets[0] not in reader.ids("/v1/timeline/home", via=hosts[1].url)
    hosts[0].drain()
    assert len(author.get("/v1/notifications")["data"]) == 1
    for host, name in itertools.product(hosts, ("web", "relay", "worker")):
        assert "ERROR" not in host.log(name)


def test_tweets_posted_while_the_broker_is_down_arrive_afterwards(broker, hosts, pair):
    author, reader = pair
    tweets = post(author, hosts, 10)
    with broker.stopped():
        unsent = post(author, hosts, 10)
        assert not set(unsent) & set(reader.ids("/v1/timeline/home"))
    reader.comes_to_see("/v1/timeline/home", tweets + unsent)
    wait_for(lambda: broker.consumers("fanout") == 2)
    assert not any("Traceback" in host.log("relay") for host in hosts)


def test_a_frozen_broker_does_not_hang_the_relay(broker, hosts, pair):
    def complaints():
        return sum(host.log("relay").count("The relay is waiting") for host in hosts)

    (author, reader), before = pair, complaints()
    with broker.frozen():
        author.post("/v1/exports")  # Its queue is new to the relays, so they must await a reply.
        wait_for(lambda: complaints() > before, seconds=60)
    reader.comes_to_see("/v1/timeline/home", post(author, hosts, 4))
    hosts[0].drain()


def test_the_work_of_a_host_that_hangs_is_done_by_the_other(hosts, pair):
    (author, reader), (first, second) = pair, hosts
    launcher = psutil.Process(second.process.pid)
    processes = [launcher, *launcher.children(recursive=True)]
    for process in processes:
        process.send_signal(signal.SIGSTOP)
    try:
        reader.comes_to_see("/v1/timeline/home", post(author, [first], 20), via=first.url)
    finally:
        for process in processes:
            process.send_signal(signal.SIGCONT)


def test_a_lock_that_a_hung_host_holds_does_not_stop_the_others(hosts, pair):
    (author, reader), url = pair, hosts[0].status()["database_url"]
    waiting = "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock'"

    def is_every_worker_stuck():
        fan.post(f"/v1/users/{author.id}/follow")
        fan.send("DELETE", f"/v1/users/{author.id}/follow").raise_for_status()
        return sql(url, waiting) == len(hosts) * WORKER_PROCESSES

    fan = Member(hosts[0].url, "fan")
    hosts[0].drain()
    with closing(psycopg.connect(url)) as hung:
        # As a worker leaves it that froze while it was notifying the author.
        hung.execute("SELECT FROM notifications_inbox WHERE user_id = %s FOR UPDATE", [author.id])
        wait_for(is_every_worker_stuck, seconds=15)
        tweets = post(author, hosts, 1)
        # Before the minute at which Celery kills the stuck workers, only for the next to stick.
        wait_for(lambda: reader.ids("/v1/timeline/home") == tweets, seconds=40)
