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
from outbox import leases, subscriptions, waking
from outbox.models import Job
from outbox.subscriptions import EVENTS, FANOUT, HELD, QUEUES, Queue
from outbox.tasks import run_jobs

log = logging.getLogger(__name__)

LARGE_POLL_SECONDS = 0.015  # While large fan-outs wait for their turns.
BUSY_POLL_SECONDS = 0.05
IDLE_POLL_SECONDS = 0.1
LISTENING_POLL_SECONDS = 0.5
OUTAGE_POLL_SECONDS = 0.5
_BUSY_FOR_SECONDS = 2
_HELD_A_BATCH = 5000

Chores = Mapping[Callable[[], object], float]

_IS_LARGE = f"""(queue = '{FANOUT.name}' AND event @> '{{"is_large": true}}')"""
_DUE_QUEUES = sql.Prepared(f"""
    SELECT name, is_large FROM unnest(%(queues)s::text[]) name, LATERAL (
        SELECT due_at, {_IS_LARGE} AS is_large FROM outbox_job
        WHERE queue = name AND parked_at IS NULL ORDER BY due_at LIMIT 1
    ) first
    WHERE due_at <= now()
""")
# Large fan-outs take turns, one for each host, which leaves a worker free for the small ones.
# One that has waited for half a second goes anyway, as the one before it may have been lost.
# The commit does not wait for the disk: if a lease is lost, its job is sent once more.
_LEASE = sql.Prepared(f"""
    WITH in_flight AS (
        SELECT count(*) jobs, count(*) FILTER (WHERE {_IS_LARGE}) large FROM outbox_job
        WHERE queue = %(queue)s AND parked_at IS NULL AND due_at > now() AND leased
    ), due AS MATERIALIZED (
        SELECT id, due_at, {_IS_LARGE} AS is_large FROM outbox_job
        WHERE queue = %(queue)s AND parked_at IS NULL AND due_at <= now()
        ORDER BY due_at LIMIT greatest(0, %(max_in_flight)s - (SELECT jobs FROM in_flight))
        FOR UPDATE SKIP LOCKED
    )
    UPDATE outbox_job SET leased = true, due_at = now() + make_interval(secs => %(seconds)s)
    WHERE id = ANY(ARRAY(
        SELECT id FROM due WHERE NOT is_large OR due_at < now() - interval '0.5 seconds'
        UNION ALL (
            SELECT id FROM due WHERE is_large
            ORDER BY due_at LIMIT greatest(0, %(hosts)s - (SELECT large FROM in_flight))
        )
    )) AND set_config('synchronous_commit', 'off', true) = 'off'
    RETURNING id, attempts > 0 OR {_IS_LARGE}
""")
_ANY_HELD = sql.Prepared(
    f"SELECT FROM outbox_job WHERE queue = '{HELD}' AND parked_at IS NULL ORDER BY due_at LIMIT 1"
)
_RELEASE = "UPDATE outbox_job SET leased = false, due_at = now() WHERE id = ANY(%(ids)s)"


class Rounds:
    """Looks at the queues, each as often as it needs."""

    def __init__(self) -> None:
        self._gathering_until = dict.fromkeys(QUEUES, 0.0)
        self._busy_until = 0.0
        self._has_large_due = False
        self._listener = waking.Listener()

    def relay_due_jobs(self) -> int:
        now, total = time.monotonic(), 0
        ready = {each.name: each for each, until in self._gathering_until.items() if until <= now}
        due = sql.named(_DUE_QUEUES, queues=list(ready))
        self._has_large_due = any(row.is_large for row in due)
        for row in due:
            queue = ready[row.name]
            self._busy_until = now + _BUSY_FOR_SECONDS
            sent = _send(queue, lease(queue))
            if 0 < sent < queue.batch_size and not row.is_large:
                self._gathering_until[queue] = now + queue.gather_seconds
            total += sent
        return total

    def wait(self, stopping: threading.Event) -> None:
        if (now := time.monotonic()) < self._busy_until:
            self._listener.stop()
            pause = LARGE_POLL_SECONDS if self._has_large_due else BUSY_POLL_SECONDS
            # No other queue is more urgent than fan-out.
            stopping.wait(max(pause, self._gathering_until[FANOUT] - now))
        elif not self._listener.wait(LISTENING_POLL_SECONDS):
            stopping.wait(IDLE_POLL_SECONDS)


def run(stopping: threading.Event, chores: Chores) -> None:
    """Relay until told to stop, and do each of the `chores` every so many seconds."""
    next_chore = dict.fromkeys(chores, 0.0)
    rounds = Rounds()
    failing = lost_postgres = False
    while not stopping.is_set():
        now = time.monotonic()
        try:
            if lost_postgres:
                leases.extend_after_outage()
                lost_postgres = False
            for chore, interval in chores.items():
                if now >= next_chore[chore]:
                    next_chore[chore] = now + interval
                    _do(chore)
            rounds.relay_due_jobs()
            failing = False
            heartbeat.beat()
            rounds.wait(stopping)
        except Exception as error:
            if not (isinstance(error, BrokerDown) or is_outage(error)):
                raise
            if not failing:
                log.warning("The relay is waiting for Postgres or the broker: %s", error)
            failing, lost_postgres = True, is_outage(error)
            connection.close()
            stopping.wait(OUTAGE_POLL_SECONDS)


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
    if not sql.rows(_ANY_HELD):
        return
    held = Job.objects.filter(queue=HELD, parked_at=None)
    oldest = releases.oldest_running()
    for kind, each in subscriptions.every():
        if 1 < each.since <= oldest:
            batch = held.filter(handler=each.name, event__type=kind.__name__)[:_HELD_A_BATCH]
            held.filter(id__in=batch).update(queue=each.queue.name, created_at=Now())


def lease(queue: Queue) -> list[list[int]]:
    """Lease as many due jobs as the queue has room for, in batches."""
    jobs = sql.rows(
        _LEASE,
        queue=queue.name,
        hosts=settings.WORKER_HOSTS,
        max_in_flight=queue.max_in_flight * settings.WORKER_HOSTS,
        seconds=_lease_seconds(queue),
    )
    fresh = sorted(job_id for job_id, goes_alone in jobs if not goes_alone)
    batches = [fresh[i : i + queue.batch_size] for i in range(0, len(fresh), queue.batch_size)]
    # A large fan-out goes alone. So does a job that was tried before: it may have killed its batch.
    return batches + [[job_id] for job_id, goes_alone in jobs if goes_alone]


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
