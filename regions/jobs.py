"""A second region's jobs, as its replica shows them."""

import logging
from collections.abc import Collection
from typing import NamedTuple

import msgspec
from django.conf import settings

from core import sql
from core.cache import generation
from core.cache.generation import Cache
from core.cache.redis import RedisDown
from core.outages import is_outage
from outbox import subscriptions

log = logging.getLogger(__name__)

_WAITING = """
    SELECT id, handler, event::text FROM outbox_regionjob
    WHERE region = %(region)s AND is_inline = %(is_inline)s AND id <> ALL(%(besides)s::bigint[])
    ORDER BY id LIMIT %(count)s
"""
_STORED = "SELECT id FROM outbox_regionjob WHERE id = ANY(%(ids)s::bigint[])"


class Job(NamedTuple):
    id: int
    handler: str
    event: str  # JSON.


class Failed(Exception):
    """By a fault of its own, or because this release lacks its handler."""


def waiting(count: int, *, is_inline: bool, besides: Collection[int]) -> list[Job]:
    """Oldest first."""
    asked = {"region": settings.REGION, "is_inline": is_inline, "besides": besides, "count": count}
    return [Job(*row) for row in sql.rows(_WAITING, **asked)]


def still_stored(ids: Collection[int]) -> set[int]:
    return set(sql.column(_STORED, ids=ids)) if ids else set()


def run(cache: Cache, job: Job) -> Job | None:
    """Returns the rest of its work, if there is more."""
    try:
        subscription, event = subscriptions.restore(job.handler, msgspec.json.decode(job.event))
        with generation.updating(cache):
            rest = subscription.handler(event)
    except Exception as error:
        if isinstance(error, RedisDown) or is_outage(error):
            raise
        log.exception("The region's job %s (%s) failed", job.id, job.handler)
        raise Failed(f"{job.handler} failed with {error!r}") from error
    return None if rest is None else job._replace(event=msgspec.json.encode(rest).decode())
