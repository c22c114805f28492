import pytest
from django.db import connection, transaction

import outbox
from core.cache import generation, redis
from outbox import progress
from outbox.models import Job
from tests import jobs
from tests.outbox.conftest import Happened, fail


def test_an_event_needs_a_transaction(subscriber):
    with pytest.raises(RuntimeError, match="in the transaction of its write"):
        outbox.emit(Happened())


@pytest.mark.parametrize("is_inline", [False, True])
def test_an_event_is_rolled_back_with_its_write(subscriber, is_inline):
    if is_inline:
        subscriber.become_inline()
    with transaction.atomic():
        subscriber.emit(1)
        with transaction.atomic():
            subscriber.emit(2)
            transaction.set_rollback(True)
        assert subscriber.seen == []
    jobs.drain()
    assert subscriber.seen == [1]


def test_an_inline_handler_runs_after_the_commit_and_leaves_no_job(subscriber):
    subscriber.become_inline()
    subscriber.behaviour = lambda event: subscriber.seen.append(connection.in_atomic_block)
    subscriber.emit(7)
    assert (subscriber.seen, jobs.pending()) == ([7, False], [])


def test_a_worker_repeats_an_inline_handler_that_did_not_finish(subscriber):
    subscriber.become_inline()
    subscriber.behaviour = fail
    with pytest.raises(ValueError, match="broken"):
        subscriber.emit(7)
    subscriber.behaviour = lambda event: None
    jobs.drain()
    assert subscriber.seen == [7, 7]


def test_the_events_of_one_commit_wait_out_one_generation(subscriber):
    missed = []

    def miss(cache):
        missed.append(cache.name)
        raise redis.RedisDown

    def handle(event):
        assert generation.poll().cache
        generation.update(miss)

    subscriber.become_inline()
    subscriber.behaviour = handle
    subscriber.emit(1, 2)
    assert len(missed) == 1
    subscriber.emit(3)
    assert len(missed) == 2


def test_progress_stops_at_the_oldest_job_until_it_is_done(subscriber):
    subscriber.subscribe(holds_horizon=True)
    subscriber.emit()
    written = Job.objects.get().created_at
    assert progress.settled_until() <= written
    jobs.drain()
    assert progress.settled_until() > written
