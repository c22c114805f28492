"""What the first region does for the others: it copies jobs for them, and waits for their leases.

They are read from its log, and deleted, by each region's `regions.follower`.
"""

import logging
import math
import time
from collections.abc import Sequence
from contextvars import ContextVar
from typing import Any

from django.db import connection

from core import sql
from core.cache import region_lease
from outbox.subscriptions import Subscription

log = logging.getLogger(__name__)

# The row outlasts the region's own count, in case their clocks run at different rates.
LEASE_SECONDS = region_lease.SECONDS + 0.1
# No region's jobs are kept for longer. It starts again with an empty cache.
PATIENCE_SECONDS = 60
_POLL_SECONDS = 0.01

_awaited_at = ContextVar("awaited_at", default=-math.inf)

ANY = "EXISTS (SELECT FROM outbox_region)"
_COPY = sql.Prepared("""
    INSERT INTO outbox_regionjob (region, handler, event, is_inline)
    SELECT name, handler, %(event)s::jsonb, is_inline
    FROM outbox_region, unnest(%(handlers)s::text[], %(inline)s::bool[]) job(handler, is_inline)
""")
# The lock puts a renewal wholly before this, or after it, and so after our write in the log too.
_LEASES = sql.Prepared("""
    SELECT name, extract(epoch FROM expires_at - clock_timestamp())::float AS seconds_left,
        (SELECT max(id) FROM outbox_regionjob WHERE region = name AND is_inline) AS last_job
    FROM outbox_region WHERE set_config('synchronous_commit', 'off', true) = 'off' FOR SHARE
""")
_UNCONFIRMED = """
    SELECT FROM outbox_regionjob WHERE region = %(region)s AND is_inline AND id <= %(last)s
    ORDER BY id DESC LIMIT 1
"""
_LONG_AGO = "now() - make_interval(secs => %(patience)s)"
_DROP_SILENT = f"DELETE FROM outbox_region WHERE expires_at < {_LONG_AGO} RETURNING name"
_DROP_ORPHANS = "DELETE FROM outbox_regionjob WHERE region NOT IN (SELECT name FROM outbox_region)"
_RESET_SLOW = f"""
    UPDATE outbox_region SET basis = '' WHERE basis <> ''
        AND EXISTS (SELECT FROM outbox_regionjob WHERE region = name AND created_at < {_LONG_AGO})
    RETURNING name
"""
_IS_IN_USE = sql.Prepared(f"SELECT {ANY} OR EXISTS (SELECT FROM outbox_regionjob)")
_STATES = """
    SELECT name, count(job.id) AS pending,
        greatest(0, extract(epoch FROM now() - expires_at))::float AS silent_seconds,
        greatest(0, extract(epoch FROM now() - min(job.created_at)))::float AS lag_seconds
    FROM outbox_region LEFT JOIN outbox_regionjob job ON job.region = name
    GROUP BY name ORDER BY name
"""


def copy(event: str, subscribers: Sequence[Subscription]) -> None:
    """In the write's transaction, give each region the jobs that its cache needs."""
    if regional := [each for each in subscribers if each.is_regional]:
        handlers, inline = [each.name for each in regional], [each.is_inline for each in regional]
        sql.execute(_COPY, event=event, handlers=handlers, inline=inline)


def await_confirmation(written_at: float = math.inf) -> None:
    """On return, no region can show the state from before a commit that this thread has seen.

    `written_at` is a monotonic time in its own transaction, whose events then wait only once.
    """
    if _awaited_at.get() > written_at:
        return
    leases, began = sql.named(_LEASES), time.monotonic()
    for lease in leases:
        deadline = began + min(lease.seconds_left, LEASE_SECONDS)
        while time.monotonic() < deadline and _is_unconfirmed(lease):
            time.sleep(_POLL_SECONDS)
    if not connection.in_atomic_block:
        _awaited_at.set(began)


def _is_unconfirmed(lease: Any) -> bool:
    return bool(sql.rows(_UNCONFIRMED, region=lease.name, last=lease.last_job or 0))


def lease_left(region: str) -> float:
    """The seconds for which it may still lack a commit that this thread has seen."""
    left = [lease.seconds_left for lease in sql.named(_LEASES) if lease.name == region]
    return min(max([0.0, *left]), LEASE_SECONDS)


def drop_backlogs() -> None:
    """A chore, so that a region that is gone or cannot keep up does not fill the table."""
    if not sql.column(_IS_IN_USE)[0]:
        return
    for name in sql.column(_DROP_SILENT, patience=PATIENCE_SECONDS):
        log.warning("Keeping no more jobs for the region %s, which has been silent", name)
    sql.execute(_DROP_ORPHANS)
    for name in sql.column(_RESET_SLOW, patience=PATIENCE_SECONDS):
        log.warning("Discarding the cache of the region %s, which has fallen behind", name)


def states() -> list[Any]:
    """Each region's `name`, `pending` jobs, `lag_seconds` and `silent_seconds`."""
    return sql.named(_STATES)
