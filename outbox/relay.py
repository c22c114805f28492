"""The relay: lease the jobs that are due and hand them to Celery. Any number may run."""

import logging
import threading
import time
from collections.abc import Callable, Mapping

from django.conf import settings
from django.db import connection
from django.db.models.functions import Now
from kombu.exceptions import OperationalError as BrokerDown

from core import heartbeat, releases, sql
from core.outages import is_outage
from outbox import leases, subscriptions
from outbox.models import Job
from outbox.subscriptions import EVENTS, FANOUT, HELD, QUEUES, Queue
from outbox.tasks import run_jobs

log = logging.getLogger(__name__)

BUSY_POLL_SECONDS = 0.05
IDLE_POLL_SECONDS = 0.1
OUTAGE_POLL_SECONDS = 0.5
_BUSY_FOR_SECONDS = 2
_HELD_A_BATCH = 5000

Chores = Mapping[Callable[[], object], float]

_DUE_QUEUES = """
    SELECT name FROM unnest(%(queues)s::text[]) name
    WHERE (SELECT min(due_at) FROM outbox_job WHERE queue = name AND parked_at IS NULL) <= now()
"""
_LEASE = """
    WITH due AS MATERIALIZED (
        SELECT id FROM outbox_job
        WHERE queue = %(queue)s AND parked_at IS NULL AND due_at <= now()
        ORDER BY due_at
        LIMIT greatest(0, %(max_in_flight)s - (
            SELECT count(*) FROM outbox_job
            WHERE queue = %(queue)s AND parked_at IS NULL AND due_at > now() AND leased
        ))
        FOR UPDATE SKIP LOCKED
    )
    UPDATE outbox_job SET leased = true, due_at = now() + make_interval(secs => %(seconds)s)
    WHERE id IN (SELECT id FROM due)
    RETURNING id, attempts
"""
_RELEASE = "UPDATE outbox_job SET leased = false, due_at = now() WHERE id = ANY(%(ids)s)"


def run(stopping: threading.Event, chores: Chores) -> None:
    """Relay until told to stop, and do each of the `chores` every so many seconds."""
    next_chore = dict.fromkeys(chores, 0.0)
    busy_until = 0.0
    failing = False
    while not stopping.is_set():
        now = time.monotonic()
        try:
            for chore, interval in chores.items():
                if now >= next_chore[chore]:
                    next_chore[chore] = now + interval
                    _do(chore)
            if relay_due_jobs():
                busy_until = now + _BUSY_FOR_SECONDS
        except Exception as error:
            if not (isinstance(error, BrokerDown) or is_outage(error)):
                raise
            if not failing:
                log.warning("The relay is waiting for Postgres or the broker: %s", error)
            failing = True
            connection.close()
            stopping.wait(OUTAGE_POLL_SECONDS)
        else:
            failing = False
            heartbeat.beat()
            stopping.wait(BUSY_POLL_SECONDS if now < busy_until else IDLE_POLL_SECONDS)


def _do(chore: Callable[[], object]) -> None:
    try:
        chore()
    except Exception as error:
        if is_outage(error):
            raise
        # Chores come first, so one that ended the relay would do so at every restart.
        log.exception("The relay's chore %s failed", chore)


def release_held_jobs() -> None:
    """A chore: give jobs to their queues once every running release can run them."""
    held = Job.objects.filter(queue=HELD, parked_at=None)
    if not held.exists():
        return
    oldest = releases.oldest_running()
    for kind, each in subscriptions.every():
        if 1 < each.since <= oldest:
            batch = held.filter(handler=each.name, event__type=kind.__name__)[:_HELD_A_BATCH]
            held.filter(id__in=batch).update(queue=each.queue.name, created_at=Now())


def relay_due_jobs() -> int:
    due = sql.column(_DUE_QUEUES, queues=[queue.name for queue in QUEUES])
    return sum(_send(queue, lease(queue)) for queue in QUEUES if queue.name in due)


def lease(queue: Queue) -> list[list[int]]:
    """Lease as many due jobs as the queue has room for, in batches."""
    bound = queue.max_in_flight * settings.WORKER_HOSTS
    jobs = sql.rows(_LEASE, queue=queue.name, max_in_flight=bound, seconds=_lease_seconds(queue))
    fresh = sorted(job_id for job_id, attempts in jobs if not attempts)
    batches = [fresh[i : i + queue.batch_size] for i in range(0, len(fresh), queue.batch_size)]
    # A job that was tried before goes alone, in case it is what killed its batch.
    return batches + [[job_id] for job_id, attempts in jobs if attempts]


def _lease_seconds(queue: Queue) -> int:
    # The workers of release 1 renew no leases, so for them a slow job needs a long one.
    is_long = queue not in (EVENTS, FANOUT) and releases.oldest_running() < 2
    return queue.time_limit + leases.SECONDS if is_long else leases.SECONDS


def _send(queue: Queue, batches: list[list[int]]) -> int:
    expires = _lease_seconds(queue) if batches else 0
    for sent, batch in enumerate(batches):
        try:
            run_jobs.apply_async(
                (batch,),
                queue=queue.run_by or queue.name,
                expires=expires,
                time_limit=queue.time_limit,
            )
        except BrokerDown:
            sql.execute(_RELEASE, ids=[job_id for rest in batches[sent:] for job_id in rest])
            raise
    return sum(map(len, batches))
