"""A worker's side of the outbox: run jobs, and delete only those that succeeded."""

import logging
import math
import time
from collections import deque
from collections.abc import Sequence
from typing import Any

import msgspec
from django.db import OperationalError, close_old_connections, transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

from core import logs, shards, sql
from core.cache import generation
from core.outages import is_outage
from outbox import leases, subscriptions, writing
from outbox.models import Job

log = logging.getLogger(__name__)
journal = logging.getLogger("twite.jobs")

MAX_ATTEMPTS = 5

_BEGIN = sql.Prepared(f"""
    UPDATE outbox_job SET attempts = attempts + 1, leased = true,
        due_at = {leases.UNTIL}, running_until = {leases.UNTIL}
    WHERE id = ANY(ARRAY(
        SELECT id FROM outbox_job WHERE id = ANY(%(ids)s) AND parked_at IS NULL
            AND (running_until IS NULL OR running_until <= now())
        ORDER BY id FOR UPDATE
    ))
    RETURNING id, handler, queue, event::text, attempts, request_id
""")
# Both leave alone a job that another worker has begun since, which its attempts show.
_RESCHEDULE = sql.Prepared("""
    UPDATE outbox_job
    SET leased = false, running_until = NULL, due_at = now() + make_interval(secs => %(wait)s),
        attempts = %(attempts)s, last_error = %(error)s, event = %(event)s::jsonb
    WHERE id = %(id)s AND attempts = %(attempt)s
""")
# They keep their place in the queue. Only one that was begun has used an attempt.
_GIVE_BACK = """
    UPDATE outbox_job SET leased = false, running_until = NULL, due_at = created_at,
        attempts = attempts - (id <> %(begun)s)::int
    WHERE (id, attempts) IN (SELECT * FROM unnest(%(ids)s::bigint[], %(attempts)s::int[]))
        AND running_until IS NOT NULL
"""


def run(job_ids: Sequence[int], *, seconds: float = math.inf) -> None:
    """Run a batch, and give back whatever has not begun after so many seconds.

    If Postgres goes away, the batch comes back when its lease ends.
    """
    waiting = deque(sorted(sql.named(_BEGIN, ids=job_ids)))
    deadline, done, begun = time.monotonic() + seconds, [], 0
    try:
        with leases.renewed([job.id for job in waiting]):
            _await_writes(waiting)
            while waiting and not (begun and time.monotonic() > deadline):
                begun = waiting[0].id
                if _run_one(waiting[0]):
                    done.append(begun)
                waiting.popleft()
    finally:  # Also when the worker is told to stop.
        if done:
            writing.delete(done)
        if waiting:
            ids, attempts = [job.id for job in waiting], [job.attempts for job in waiting]
            sql.execute(_GIVE_BACK, ids=ids, attempts=attempts, begun=begun)


def _await_writes(jobs: deque[Any]) -> None:
    """On shards, a job shows before the rest of its write. Put them off while a worker is away."""
    try:
        shards.await_commits()
    except OperationalError as error:
        close_old_connections()
        while jobs:
            job = jobs.popleft()
            _reschedule(job, job.event, wait=1, attempts=job.attempts - 1, error=repr(error))


def _run_one(job: Any) -> bool:
    with logs.on_behalf_of(job.request_id), writing.in_bulk(job.queue == subscriptions.BULK.name):
        if job.attempts > MAX_ATTEMPTS:
            _park(job.id, job.handler, "Its worker died, or ran out of time, on every attempt.")
            return False
        return _attempt(job)


def parked() -> QuerySet[Job]:
    return Job.objects.exclude(parked_at=None).order_by("id")


def retry(jobs: QuerySet[Job]) -> int:
    """Give parked jobs a fresh set of attempts."""
    return jobs.update(parked_at=None, attempts=0, leased=False, due_at=Now())


def _attempt(job: Any) -> bool:
    """Run one job and say whether it is finished. If it is not, arrange its next run."""
    job_id, handler, stored, attempts = job.id, job.handler, job.event, job.attempts
    started = time.perf_counter()
    try:
        subscription, event = subscriptions.restore(handler, msgspec.json.decode(stored))
        rest = subscription.handler(event)
    except Exception as error:
        close_old_connections()  # If this one was cut, the outcome needs another to be noted.
        if is_outage(error):
            _reschedule(job, stored, wait=1, attempts=attempts - 1, error=repr(error))
            return False
        log.exception("Job %s (%s) failed on attempt %s", job_id, handler, attempts)
        if attempts < MAX_ATTEMPTS:
            _reschedule(job, stored, wait=2**attempts, attempts=attempts, error=repr(error))
        else:
            _park(job_id, handler, repr(error))
    else:
        ms = round((time.perf_counter() - started) * 1000, 1)
        fields = {"job": job_id, "handler": handler, "ms": ms}
        journal.info("Job %s (%s) ran in %s ms", job_id, handler, ms, extra={"fields": fields})
        if rest is None:
            return True
        _reschedule(job, msgspec.json.encode(rest).decode(), wait=0, attempts=0, error="")
    return False


def _reschedule(job: Any, event: str, *, wait: int, attempts: int, error: str) -> None:
    sql.execute(
        _RESCHEDULE,
        id=job.id,
        attempt=job.attempts,
        event=event,
        wait=wait,
        attempts=attempts,
        error=error,
    )


def _park(job_id: int, handler: str, error: str) -> None:
    log.error("Parked job %s (%s); see `twite outbox`: %s", job_id, handler, error)
    with transaction.atomic():
        Job.objects.filter(id=job_id).update(
            parked_at=Now(), leased=False, running_until=None, last_error=error
        )
        if any(each.affects_cache for _, each in subscriptions.every() if each.name == handler):
            generation.retire()
