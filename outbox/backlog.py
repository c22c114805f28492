"""How much work waits in each queue. It is read from Postgres, so every host sees the same."""

from dataclasses import dataclass
from typing import Any

from django.db import transaction

from core import sql
from outbox.subscriptions import QUEUES

_BACKLOG = """
    SELECT queue,
        count(*) FILTER (WHERE parked_at IS NULL),
        count(parked_at),
        extract(epoch FROM now() - min(created_at) FILTER (WHERE parked_at IS NULL))::float
    FROM outbox_job GROUP BY queue
"""
_LAG = """
    SELECT extract(epoch FROM now() - min(created_at))::float FROM outbox_job
    WHERE parked_at IS NULL AND handler = %(handler)s
"""


@dataclass(frozen=True, slots=True)
class Backlog:
    pending: int = 0
    parked: int = 0
    # The age of the oldest unfinished job, from the write that caused it.
    lag_seconds: float = 0


def by_queue() -> dict[str, Backlog]:
    rows = _briefly(_BACKLOG)
    found = {
        name: Backlog(pending, parked, max(lag or 0, 0)) for name, pending, parked, lag in rows
    }
    return {queue.name: Backlog() for queue in QUEUES} | found


def lag_of(handler: str) -> float:
    """The age in seconds of the oldest unfinished job of the subscription with this name."""
    ((lag,),) = _briefly(_LAG, handler=handler)
    return max(float(lag or 0), 0)


def _briefly(statement: str, **params: object) -> list[tuple[Any, ...]]:
    with transaction.atomic():
        sql.execute("SET LOCAL statement_timeout = '3s'")
        return sql.rows(statement, **params)
