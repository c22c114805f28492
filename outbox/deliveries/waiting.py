"""The deliveries that wait in Postgres: adding, leasing, postponing and expiring them."""

from collections.abc import Collection, Iterable, Mapping
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from django.db import transaction
from django.db.models import F, Q, QuerySet, Value
from django.db.models.functions import Greatest, Least, Now

from core import sql
from core.outbound.messages import Outcome
from outbox.deliveries.kinds import Kind
from outbox.models import Delivery, Job
from outbox.subscriptions import Event
from outbox.writing import emit

# Well over the client's time limit, so it needs no renewing.
LEASE = timedelta(seconds=30)
SHORTEST_WAIT = timedelta(seconds=5)
LONGEST_WAIT = timedelta(hours=1)
_EXPIRED_A_BATCH = 5000

_ANY_DUE = sql.Prepared("SELECT FROM outbox_delivery WHERE due_at <= now() ORDER BY due_at LIMIT 1")


class DeliveriesDue(Event, frozen=True):
    pass


def add(kind: Kind, receiver_id: int, url: str, subjects: Iterable[Mapping[str, Any]]) -> None:
    """Store a delivery for each subject in the open transaction. A subject holds ids, not text."""
    host, expires_at = urlsplit(url).netloc.lower(), Now() + kind.give_up_after
    if Delivery.objects.bulk_create(
        Delivery(
            kind=kind.name, receiver_id=receiver_id, host=host, subject=each, expires_at=expires_at
        )
        for each in subjects
    ):
        emit(DeliveriesDue())


def of(kind: Kind, receiver_id: int) -> QuerySet[Delivery]:
    return Delivery.objects.filter(kind=kind.name, receiver_id=receiver_id)


def due(busy_receivers: Mapping[str, list[int]], busy_hosts: Collection[str]) -> QuerySet[Delivery]:
    """Oldest first, of the kinds that `busy_receivers` has as keys."""
    wanted = Q(pk__in=[])
    for kind, receiver_ids in busy_receivers.items():
        wanted |= Q(kind=kind) & ~Q(receiver_id__in=receiver_ids)
    return _due().filter(wanted).exclude(host__in=busy_hosts).order_by("due_at", "id")


def lease(ids: Collection[int]) -> list[Delivery]:
    """Those that no other sender has taken meanwhile."""
    with transaction.atomic():
        free = _due().filter(id__in=ids).select_for_update(skip_locked=True)
        leased = list(free.order_by("id"))
        Delivery.objects.filter(id__in=[each.id for each in leased]).update(due_at=Now() + LEASE)
    return leased


def give_back(ids: Collection[int]) -> None:
    Delivery.objects.filter(id__in=ids).update(due_at=Now())


def postpone(delivery: Delivery, outcome: Outcome | None) -> None:
    """It waits as long again as it has so far, within bounds.

    If the receiver gave no answer, so does its backlog, which every lease would otherwise read.
    """
    asked = timedelta(seconds=outcome.retry_after if outcome else 0)
    wait = Greatest(Now() - F("created_at"), Value(max(SHORTEST_WAIT, asked)))
    due_at = Now() + Least(wait, Value(LONGEST_WAIT))
    Delivery.objects.filter(id=delivery.id).update(due_at=due_at, attempts=F("attempts") + 1)
    if outcome and outcome.status is None:
        backlog = _due().filter(kind=delivery.kind, receiver_id=delivery.receiver_id)
        free = backlog.select_for_update(skip_locked=True)
        Delivery.objects.filter(id__in=free.values("id")).update(due_at=due_at)


def call_for_worker() -> None:
    """A chore, for retries and for what a dead worker had leased."""
    if not sql.rows(_ANY_DUE):
        return
    with transaction.atomic():
        expired = Delivery.objects.filter(due_at__lte=Now(), expires_at__lte=Now())
        free = expired.select_for_update(skip_locked=True)[:_EXPIRED_A_BATCH]
        Delivery.objects.filter(id__in=free.values("id")).delete()
        if not Job.objects.filter(parked_at=None, event__type=DeliveriesDue.__name__).exists():
            emit(DeliveriesDue())


def _due() -> QuerySet[Delivery]:
    return Delivery.objects.filter(due_at__lte=Now(), expires_at__gt=Now())
