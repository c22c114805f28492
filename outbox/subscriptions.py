"""Events, and the entries of the table that says what follows from each."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, TypeVar

import msgspec
from django.conf import settings
from django.utils.module_loading import import_string


class Event(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    """Names what changed. Handlers read its present state from Postgres, so any order works."""

    # Could it take something out of somebody's sight? See `core.cache.leases`.
    may_hide: ClassVar[bool] = True


E = TypeVar("E", bound=Event)


@dataclass(frozen=True, slots=True)
class Queue:
    name: str
    # For each host of workers. More would outwait their leases in the broker.
    max_in_flight: int
    batch_size: int
    # Seconds after which Celery kills a batch, and after which the doctor calls the queue late.
    time_limit: int = 60
    late_after: int = 30
    # The queue whose workers run its jobs, if it has none of its own.
    run_by: str = ""
    # After a batch that was not full, jobs gather for this long: a message costs more than most.
    gather_seconds: float = 0


EVENTS = Queue("events", max_in_flight=500, batch_size=50, gather_seconds=0.3)
FANOUT = Queue("fanout", max_in_flight=200, batch_size=20, gather_seconds=0.2)
MEDIA = Queue("media", max_in_flight=8, batch_size=1, time_limit=350, late_after=720)
# Imports, exports and erasing. One at a time, so that a second media process stays free for videos.
BULK = replace(MEDIA, name="bulk", max_in_flight=1, run_by=MEDIA.name)
# For OpenSearch and the public bucket, if they are in use. Either may be away for hours.
SEARCH = Queue("search", max_in_flight=200, batch_size=20, late_after=60)
CDN = Queue("cdn", max_in_flight=8, batch_size=1, late_after=120)
QUEUES = (EVENTS, FANOUT, MEDIA, BULK, SEARCH, CDN)
# No worker reads this one. Jobs wait in it while a release that lacks their handler is running.
HELD = "held"


def _always(event: Event) -> bool:
    return True


@dataclass(frozen=True, slots=True)
class Subscription:
    # Stored with each job, so it stays as it is when the handler is moved or renamed.
    name: str
    # Safe to run twice, late and out of order. It may return an event for the rest of its work.
    handler: Callable[[Any], Event | None]
    queue: Queue = EVENTS
    is_inline: bool = False
    # If such a job is parked, the cache has missed a change for good, and is discarded.
    affects_cache: bool = False
    # The poll horizon waits for such a job, because homes are incomplete until it has run.
    holds_horizon: bool = False
    # The first release that can run it for this event. See `core.releases`.
    since: int = 1
    # For other events the handler would have nothing to do, so they get no job.
    only_if: Callable[[Any], bool] = _always

    @property
    def is_regional(self) -> bool:
        """Whether other regions run it too, for their own caches. It must not write to Postgres."""
        return self.holds_horizon


def inline(name: str, handler: Callable[[E], None], *, since: int = 1) -> Subscription:
    """Run right after the commit, before the answer; and by a worker if that never finished.

    For carrying the commit to the cache. A handler that writes to Postgres must be `queued`.
    """
    return Subscription(
        name, handler, is_inline=True, affects_cache=True, holds_horizon=True, since=since
    )


def queued(
    name: str,
    handler: Callable[[E], E | None],
    queue: Queue = EVENTS,
    *,
    affects_cache: bool = False,
    holds_horizon: bool = False,
    since: int = 1,
    only_if: Callable[[E], bool] = _always,
) -> Subscription:
    """Run by a worker."""
    return Subscription(name, handler, queue, False, affects_cache, holds_horizon, since, only_if)


def every() -> list[tuple[type[Event], Subscription]]:
    return [(kind, each) for kind, subscriptions in _table().items() for each in subscriptions]


def of(event: Event) -> Sequence[Subscription]:
    return _table()[type(event)]


def restore(handler: str, stored: Mapping[str, Any]) -> tuple[Subscription, Event]:
    """The subscription and the event that a job was written for."""
    for kind, subscription in every():
        if subscription.name == handler and kind.__name__ == stored["type"]:
            return subscription, msgspec.convert(stored, kind)
    raise LookupError(f"{handler} is not subscribed to {stored['type']}")


@functools.cache
def _table() -> Mapping[type[Event], Sequence[Subscription]]:
    # Named in the settings, because the table imports packages above this one.
    table: Mapping[type[Event], Sequence[Subscription]] = import_string(settings.SUBSCRIPTIONS)
    return table
