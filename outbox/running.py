"""A worker's side of the outbox: run jobs, and delete only those that succeeded."""

import logging
import time
from collections.abc import Sequence

import msgspec
from django.db import close_old_connections, transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

from core import logs, sql
from core.cache import generation
from core.outages import is_outage
from outbox import subscriptions
from outbox.models import Job

log = logging.getLogger(__name__)
journal = logging.getLogger("twite.jobs")

MAX_ATTEMPTS = 5

_BEGIN = """
    UPDATE outbox_job SET attempts = attempts + 1
    WHERE id IN (
        SELECT id FROM outbox_job WHERE id = ANY(%(ids)s) AND parked_at IS NULL
        ORDER BY id FOR UPDATE
    )
    RETURNING id, handler, event::text, attempts, request_id
"""
_RESCHEDULE = """
    UPDATE outbox_job
    SET leased = false, due_at = now() + make_interval(secs => %(wait)s),
        attempts = %(attempts)s, last_error = %(error)s, event = %(event)s::jsonb
    WHERE id = %(id)s
"""


def run(job_ids: Sequence[int]) -> None:
    """Run a batch. If Postgres goes away, the batch comes back when its lease ends."""
    done = []
    for job_id, handler, event, attempts, request in sorted(sql.rows(_BEGIN, ids=job_ids)):
        with logs.on_behalf_of(request):
            if attempts > MAX_ATTEMPTS:
                _park(job_id, handler, "Its worker died, or ran out of time, on every attempt.")
            elif _attempt(job_id, handler, event, attempts):
                done.append(job_id)
    if done:
        sql.execute("DELETE FROM outbox_job WHERE id = ANY(%(ids)s)", ids=done)


def parked() -> QuerySet[Job]:
    return Job.objects.exclude(parked_at=None).order_by("id")


def retry(jobs: QuerySet[Job]) -> int:
    """Give parked jobs a fresh set of attempts."""
    return jobs.update(parked_at=None, attempts=0, leased=False, due_at=Now())


def _attempt(job_id: int, handler: str, stored: str, attempts: int) -> bool:
    """Run one job and say whether it is finished. If it is not, arrange its next run."""
    started = time.perf_counter()
    try:
        subscription, event = subscriptions.restore(handler, msgspec.json.decode(stored))
        rest = subscription.handler(event)
    except Exception as error:
        close_old_connections()  # If this one was cut, the outcome needs another to be noted.
        if is_outage(error):
            _reschedule(job_id, stored, wait=1, attempts=attempts - 1, error=repr(error))
            return False
        log.exception("Job %s (%s) failed on attempt %s", job_id, handler, attempts)
        if attempts < MAX_ATTEMPTS:
            _reschedule(job_id, stored, wait=2**attempts, attempts=attempts, error=repr(error))
        else:
            _park(job_id, handler, repr(error))
    else:
        ms = round((time.perf_counter() - started) * 1000, 1)
        fields = {"job": job_id, "handler": handler, "ms": ms}
        journal.info("Job %s (%s) ran in %s ms", job_id, handler, ms, extra={"fields": fields})
        if rest is None:
            return True
        _reschedule(job_id, msgspec.json.encode(rest).decode(), wait=0, attempts=0, error="")
    return False


def _reschedule(job_id: int, event: str, *, wait: int, attempts: int, error: str) -> None:
    sql.execute(_RESCHEDULE, id=job_id, event=event, wait=wait, attempts=attempts, error=error)


def _park(job_id: int, handler: str, error: str) -> None:
    log.error("Parked job %s (%s); see `twite outbox`: %s", job_id, handler, error)
    with transaction.atomic():
        Job.objects.filter(id=job_id).update(parked_at=Now(), leased=False, last_error=error)
        if any(each.affects_cache for _, each in subscriptions.every() if each.name == handler):
            generation.retire()
