"""Events, and the entries of the table that says what follows from each."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec
from django.conf import settings
from django.utils.module_loading import import_string


class Event(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    """Names what changed. Handlers read its present state from Postgres, so order is no matter."""


E = TypeVar("E", bound=Event)


@dataclass(frozen=True, slots=True)
class Queue:
    name: str
    # A job that is not done by then is taken for lost and sent again.
    lease_seconds: int
    # For each host of workers. More would outwait their leases in the broker.
    max_in_flight: int
    batch_size: int
    # Seconds after which Celery kills a batch.
    time_limit: int = 60


EVENTS = Queue("events", lease_seconds=10, max_in_flight=500, batch_size=50)
FANOUT = Queue("fanout", lease_seconds=10, max_in_flight=200, batch_size=20)
# The lease outlasts the time that a video is given to convert.
MEDIA = Queue("media", lease_seconds=360, max_in_flight=8, batch_size=1, time_limit=350)
# For OpenSearch and the public bucket, if they are in use. Either may be away for hours.
SEARCH = Queue("search", lease_seconds=30, max_in_flight=200, batch_size=20)
CDN = Queue("cdn", lease_seconds=60, max_in_flight=8, batch_size=1)
QUEUES = (EVENTS, FANOUT, MEDIA, SEARCH, CDN)
# Their jobs deliver no tweet and change nothing that is cached.
OUTWARD = (SEARCH.name, CDN.name)


@dataclass(frozen=True, slots=True)
class Subscription:
    # Stored with each job, so it stays as it is when the handler is moved or renamed.
    name: str
    # Safe to run twice, late and out of order. It may return an event for the rest of its work.
    handler: Callable[[Any], Event | None]
    queue: Queue
    is_inline: bool


def inline(name: str, handler: Callable[[E], None]) -> Subscription:
    """Run right after the commit, before the answer; and by a worker if that never finished.

    For carrying the commit to the cache. A handler that writes to Postgres must be `queued`.
    """
    return Subscription(name, handler, EVENTS, is_inline=True)


def queued(name: str, handler: Callable[[E], E | None], queue: Queue = EVENTS) -> Subscription:
    """Run by a worker."""
    return Subscription(name, handler, queue, is_inline=False)


def of(event: Event) -> Sequence[Subscription]:
    return _table()[type(event)]


def restore(handler: str, stored: Mapping[str, Any]) -> tuple[Subscription, Event]:
    """The subscription and the event that a job was written for."""
    for kind, subscriptions in _table().items():
        for subscription in subscriptions:
            if kind.__name__ == stored["type"] and subscription.name == handler:
                return subscription, msgspec.convert(stored, kind)
    raise LookupError(f"{handler} is not subscribed to {stored['type']}")


@functools.cache
def _table() -> Mapping[type[Event], Sequence[Subscription]]:
    # Named in the settings, because the table imports packages above this one.
    table: Mapping[type[Event], Sequence[Subscription]] = import_string(settings.SUBSCRIPTIONS)
    return table
