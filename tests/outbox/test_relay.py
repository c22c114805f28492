import base64
import json
import socket
import threading
import time
from dataclasses import replace

import pytest
import redis
from django.conf import settings
from django.db import connection
from django.db.models.functions import Now
from kombu import Connection
from kombu.exceptions import OperationalError as BrokerDown

import twitter.celery
from core import sql
from outbox import relay
from outbox.models import Job
from outbox.subscriptions import EVENTS
from tests import jobs, outages
from tests.stack.harness import wait_for

SMALL = replace(EVENTS, max_in_flight=5, batch_size=2)


@pytest.fixture
def broker():
    with redis.Redis.from_url(settings.CELERY_BROKER_URL) as server:
        server.flushall()
        yield server


@pytest.fixture
def start_relay():
    stopping, threads = threading.Event(), []

    def run(chores):
        try:
            relay.run(stopping, chores)
        finally:
            connection.close()

    def start(chores):
        threads.append(threading.Thread(target=run, args=[chores]))
        threads[-1].start()

    yield start
    stopping.set()
    for thread in threads:
        thread.join()


def sent(broker):
    bodies = [json.loads(message)["body"] for message in broker.lrange(EVENTS.name, 0, -1)]
    return sorted(job for body in bodies for job in json.loads(base64.b64decode(body))[0][0])


def end_leases():
    Job.objects.update(due_at=Now())


def test_jobs_are_leased_in_batches_up_to_the_bound(subscriber):
    subscriber.emit(*range(7))
    ids = jobs.pending()
    assert relay.lease(SMALL) == [ids[:2], ids[2:4], ids[4:5]]
    assert relay.lease(SMALL) == []
    Job.objects.filter(id=ids[0]).delete()
    assert relay.lease(SMALL) == [ids[5:6]]


def test_each_host_of_workers_raises_the_bound(subscriber, settings):
    settings.WORKER_HOSTS = 3
    subscriber.emit(*range(20))
    assert sum(map(len, relay.lease(SMALL))) == 15


def test_jobs_that_were_begun_come_back_one_by_one(subscriber):
    subscriber.emit(1, 2)
    (batch,) = relay.lease(SMALL)
    Job.objects.update(attempts=1)
    end_leases()
    assert sorted(relay.lease(SMALL)) == [[job] for job in batch]


def test_racing_relays_send_each_job_once(subscriber, broker, start_relay):
    for _ in range(3):
        start_relay({})
    for _ in range(40):
        subscriber.emit(1, 2, 3)
    wait_for(lambda: len(sent(broker)) >= 120)
    assert sent(broker) == jobs.pending()


def test_what_the_broker_lost_is_sent_again_when_its_lease_ends(subscriber, broker):
    subscriber.emit()
    assert relay.Rounds().relay_due_jobs() == 1
    broker.flushall()
    assert relay.Rounds().relay_due_jobs() == 0
    end_leases()
    assert relay.Rounds().relay_due_jobs() == 1
    assert sent(broker) == jobs.pending()


def test_jobs_that_the_broker_refused_do_not_wait_for_their_lease(subscriber, broker):
    subscriber.emit(*range(EVENTS.batch_size + 1))
    with outages.refusing_writes(settings.CELERY_BROKER_URL), pytest.raises(BrokerDown):
        relay.Rounds().relay_due_jobs()
    relay.Rounds().relay_due_jobs()
    assert sent(broker) == jobs.pending()


def test_jobs_gather_after_a_small_batch_but_not_after_a_full_one(subscriber, broker):
    rounds = relay.Rounds()
    subscriber.emit(*range(EVENTS.batch_size))
    assert rounds.relay_due_jobs() == EVENTS.batch_size
    subscriber.emit()
    began = time.monotonic()
    assert rounds.relay_due_jobs() == 1
    subscriber.emit(1, 2)
    assert wait_for(rounds.relay_due_jobs) == 2
    assert time.monotonic() - began >= EVENTS.gather_seconds


def test_the_relay_outlives_a_cut_connection(subscriber, broker, start_relay):
    cuts = ["SELECT pg_terminate_backend(pg_backend_pid())"]
    subscriber.emit()
    start_relay({lambda: cuts and sql.rows(cuts.pop()): 0})
    assert wait_for(lambda: sent(broker), seconds=10) == jobs.pending()
    assert not cuts


def test_a_write_wakes_an_idle_relay(ada, broker, start_relay, monkeypatch):
    monkeypatch.setattr(relay, "LISTENING_POLL_SECONDS", 20)
    monkeypatch.setattr(relay, "IDLE_POLL_SECONDS", 20)
    jobs.drain()
    start_relay({})
    wait_for(lambda: sql.rows("SELECT FROM pg_stat_activity WHERE query = 'LISTEN outbox'"))
    ada.tweet()
    assert wait_for(lambda: sent(broker), seconds=10)


def test_a_broken_chore_does_not_stop_the_relay(subscriber, broker, start_relay, caplog):
    subscriber.emit()
    start_relay({lambda: 1 / 0: 60})
    assert wait_for(lambda: sent(broker), seconds=10) == jobs.pending()
    assert "ZeroDivisionError" in caplog.text


def test_a_worker_asks_for_its_broker_at_a_steady_pace(monkeypatch):
    slept, asked_at = [], []
    monkeypatch.setattr("kombu.utils.functional.sleep", slept.append)

    def note(*message):
        asked_at.append(sum(slept))
        if len(asked_at) == 10:
            raise InterruptedError

    monkeypatch.setattr(twitter.celery.log, "warning", note)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        absent = Connection(f"redis://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises((InterruptedError, BrokerDown)):
            twitter.celery.Consumer.ensure_connected(None, absent)
    assert asked_at == list(range(0, 20, 2))
