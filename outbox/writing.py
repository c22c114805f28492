"""Storing an event with the write that caused it."""

import logging
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import msgspec
from django.db import Error as DatabaseError
from django.db import connection, transaction

from core import logs, releases, sql
from core.cache import generation, leases
from outbox import regions, subscriptions, waking
from outbox.subscriptions import BULK, HELD, MEDIA, Event, Subscription

log = logging.getLogger(__name__)

# How long a request has for its inline handlers before a worker runs them as well.
INLINE_HEAD_START_SECONDS = 0.6  # With the relay's pauses, about a second.

_is_bulk = ContextVar("is_bulk", default=False)

_INSERT = sql.Prepared(f"""
    INSERT INTO outbox_job (handler, queue, event, request_id, due_at)
    SELECT handler, queue, %(event)s::jsonb, %(request)s,
        statement_timestamp() + make_interval(secs => wait)
    FROM unnest(%(handlers)s::text[], %(queues)s::text[], %(waits)s::float[])
        AS job(handler, queue, wait)
    RETURNING handler, id, {regions.ANY}
""")
# Not worth waiting for the disk: if the delete is lost, the handlers run once more.
_DELETE = sql.Prepared(f"""
    DELETE FROM outbox_job WHERE id = ANY(%(ids)s)
        AND set_config('synchronous_commit', 'off', true) = 'off' AND {waking.NOTIFY}
""")


def emit(event: Event, *, is_repeat: bool = False) -> None:
    """Have every subscriber handle `event` if, and only if, the open transaction commits.

    A request that changed nothing emits with `is_repeat`, which only refreshes the cache: the
    request that made the change may have died before it did, and our answer says that it holds.
    """
    if not connection.in_atomic_block:
        raise RuntimeError("An event must be emitted in the transaction of its write.")
    subscribers = [
        each
        for each in subscriptions.of(event)
        if each.is_inline or (not is_repeat and each.only_if(event))
    ]
    if not subscribers:
        return
    oldest = releases.oldest_running() if any(each.since > 1 for each in subscribers) else 1
    encoded = msgspec.json.encode(event).decode()
    inserted = sql.rows(
        _INSERT,
        event=encoded,
        request=logs.request_id.get(),
        handlers=[each.name for each in subscribers],
        queues=[_queue_of(each) if each.since <= oldest else HELD for each in subscribers],
        waits=[INLINE_HEAD_START_SECONDS if each.is_inline else 0.0 for each in subscribers],
    )
    job_ids = {handler: job_id for handler, job_id, _ in inserted}
    if has_regions := inserted[0][2]:
        regions.copy(encoded, subscribers)
    if jobs := {job_ids[each.name]: each for each in subscribers if each.is_inline}:
        written_at = time.monotonic()
        transaction.on_commit(lambda: _run_inline(event, jobs, written_at))
        if has_regions and event.may_hide:
            transaction.on_commit(lambda: regions.await_confirmation(written_at))


def confirm() -> None:
    """For a write that finds its work done, and has no event to repeat. On return, it holds."""
    leases.confirm()
    regions.await_confirmation()


def delete(job_ids: Collection[int]) -> None:
    """Delete jobs whose handlers have succeeded, and wake the relay for any others."""
    sql.execute(_DELETE, ids=job_ids)


@contextmanager
def in_bulk(is_bulk: bool = True) -> Iterator[None]:
    """Put the videos and removals that bulk work causes in its queue, not ahead of others'."""
    token = _is_bulk.set(is_bulk)
    try:
        yield
    finally:
        _is_bulk.reset(token)


def _queue_of(subscription: Subscription) -> str:
    return (BULK if subscription.queue is MEDIA and _is_bulk.get() else subscription.queue).name


def _run_inline(event: Event, jobs: dict[int, Subscription], written_at: float) -> None:
    # A failure here fails the request: the write stands, but we cannot say yet that it holds.
    with generation.one_commit(written_at, hides=event.may_hide):
        for subscription in jobs.values():
            subscription.handler(event)
    try:
        delete(list(jobs))
    except DatabaseError:
        log.warning("Postgres went away after a write; a worker will repeat its handlers")
