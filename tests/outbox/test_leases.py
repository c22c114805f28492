import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.utils import timezone

from accounts import deletion
from core.models import OlderRelease
from outbox import leases, relay, running
from outbox.models import Job
from outbox.subscriptions import BULK, EVENTS, MEDIA, QUEUES
from tests import jobs
from tests.media.calls import upload
from tests.media.conftest import stored
from tweets import erasure
from tweets.models import LIVE, Tweet

__all__ = ["stored"]


def elsewhere(work):
    with ThreadPoolExecutor(1) as other:
        result = other.submit(work).result()
        other.submit(lambda: connection.close())
    return result


@pytest.mark.parametrize("queue", QUEUES, ids=lambda queue: queue.name)
def test_lost_work_is_due_again_within_fifteen_seconds(subscriber, queue):
    subscriber.subscribe(queue=queue)
    subscriber.emit()
    assert relay.lease(queue)
    assert Job.objects.get().due_at < timezone.now() + timedelta(seconds=14)


def test_a_running_job_keeps_its_lease_and_never_runs_twice_at_once(subscriber, monkeypatch):
    def slowly(event):
        first = Job.objects.get().due_at
        time.sleep(0.5)
        elsewhere(lambda: running.run(jobs.pending()))
        renewals.append(Job.objects.get().due_at > first)

    renewals = []
    monkeypatch.setattr(leases, "RENEW_SECONDS", 0.1)
    subscriber.behaviour = slowly
    subscriber.emit()
    jobs.drain()
    assert renewals == [True]


def test_a_running_job_is_not_taken_for_lost_because_postgres_was_away(subscriber):
    subscriber.emit(1, 2)
    lapsed, (running_id, lost_id) = timezone.now() - timedelta(seconds=30), jobs.pending()
    Job.objects.update(leased=True, due_at=lapsed)
    Job.objects.filter(id=running_id).update(running_until=lapsed)
    leases.extend_after_outage()
    assert relay.lease(EVENTS) == [[lost_id]]
    running.run([running_id])  # From a message that was sent twice.
    assert subscriber.seen == []


def test_a_worker_that_lost_its_lease_leaves_the_job_to_its_next_worker(subscriber):
    def fail_after_being_replaced(event):
        Job.objects.update(attempts=F("attempts") + 1)  # As the next worker begins it.
        raise ValueError("too late")

    subscriber.behaviour = fail_after_being_replaced
    subscriber.emit(1)
    running.run(jobs.pending())
    assert Job.objects.get().running_until > timezone.now()


def test_a_batch_that_is_out_of_time_gives_the_rest_back_untried(subscriber):
    subscriber.emit(1, 2, 3)
    (batch,) = relay.lease(EVENTS)
    running.run(batch, seconds=0)
    assert subscriber.seen == [1]
    assert relay.lease(EVENTS) == [batch[1:]]


def test_release_1_gets_long_leases_which_end_when_it_has_gone(subscriber):
    older = OlderRelease.objects.create(number=1, seen_at=timezone.now())
    subscriber.subscribe(queue=MEDIA)
    subscriber.emit()
    relay.lease(MEDIA)
    leases.end_those_of_release_1()
    assert Job.objects.get().due_at > timezone.now() + timedelta(seconds=MEDIA.time_limit)
    older.delete()
    leases.end_those_of_release_1()
    assert relay.lease(MEDIA)


def test_every_queue_is_run_by_workers_that_a_release_could_have_started():
    released = {"events", "fanout", "media", "search", "cdn"}
    assert {queue.run_by or queue.name for queue in QUEUES} == released


def test_erasing_goes_in_bounded_steps_and_queues_nothing_ahead_of_others(ada, stored, monkeypatch):
    for _ in range(3):
        ada.tweet(media_ids=[upload(ada)["id"]])
    jobs.drain()
    monkeypatch.setattr(erasure, "STEP_SECONDS", 0)
    deletion.delete(int(ada.id))
    assert len(relay.lease(BULK)) == 1
    running.run(jobs.pending())
    assert Tweet.objects.filter(LIVE).count() == 2
    assert Job.objects.filter(handler="attachments.removal.remove_files").exists()
    assert set(Job.objects.values_list("queue", flat=True)) == {"bulk", "events"}
