"""A webhook's deliveries, which `outbox.deliveries` sends and retries, and their attempts."""

from collections.abc import Iterable
from datetime import timedelta

import msgspec
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

import outbox
from accounts.models import User
from core.errors import Code, Problem, not_found
from core.outbound.messages import Outcome, Post
from eventfeed import retention, shapes
from eventfeed.models import Entry
from integrations import keys
from integrations.models import Attempt, Webhook
from integrations.webhooks import registry, signing
from moderation import audit
from outbox import deliveries
from outbox.deliveries import waiting
from outbox.models import Delivery

_PURGE_BATCH = 10_000


class AttemptsExpired(outbox.Event, frozen=True):
    pass


def add(webhook: Webhook, entries: Iterable[Entry]) -> None:
    subjects = ({"event_id": entry.id, "type": entry.type} for entry in entries)
    deliveries.add(KIND, webhook.id, webhook.url, subjects)


def body_of(entry: Entry) -> bytes:
    return msgspec.json.encode(shapes.present(entry))


def waiting_for(webhook_id: int, event_id: int | None = None) -> QuerySet[Delivery]:
    found = waiting.of(KIND, webhook_id).filter(expires_at__gt=Now())
    return found.filter(subject__event_id=event_id) if event_id else found


@transaction.atomic
def resend(by: User, attempt: Attempt, reason: str = "") -> None:
    """Send its event now. A retry that was waiting is replaced, so the three days begin anew."""
    keys.check_superuser(by)
    if (
        webhook := Webhook.objects.select_for_update().filter(id=attempt.webhook_id).first()
    ) is None:
        raise not_found("webhook")
    if (entry := Entry.objects.filter(id=attempt.event_id).first()) is None:
        raise Problem(Code.WRONG_STATE, "Its event is over 7 days old, and no longer kept.")
    waiting_for(webhook.id, entry.id).delete()
    add(webhook, [entry])
    audit.record(by, f"Resend event {entry.id}", registry.describe(webhook), reason)


def queue_purge() -> None:
    """A chore."""
    if _old_attempts().exists():
        with transaction.atomic():
            outbox.emit(AttemptsExpired())


def purge(event: AttemptsExpired) -> AttemptsExpired | None:
    deleted, _ = Attempt.objects.filter(id__in=_old_attempts().values("id")[:_PURGE_BATCH]).delete()
    return event if deleted == _PURGE_BATCH else None


def _old_attempts() -> QuerySet[Attempt]:
    return Attempt.objects.filter(created_at__lt=Now() - retention.KEPT_FOR)


def _build(delivery: Delivery) -> Post | None:
    webhook = Webhook.objects.filter(id=delivery.receiver_id).first()
    entry = Entry.objects.filter(id=delivery.subject["event_id"]).first()
    if not (webhook and entry):
        return None
    body = body_of(entry)
    signature = signing.headers(webhook.secret, str(entry.id), body)
    return Post(webhook.url, body, {"Content-Type": "application/json", **signature})


def _settle(delivery: Delivery, outcome: Outcome) -> bool:
    Attempt.objects.create(
        webhook_id=delivery.receiver_id,
        event_id=delivery.subject["event_id"],
        event_type=delivery.subject["type"],
        number=delivery.attempts + 1,
        milliseconds=round(outcome.seconds * 1000),
        status=outcome.status,
        error=outcome.error,
    )
    return outcome.is_success


KIND = deliveries.Kind("webhook", _build, _settle, give_up_after=timedelta(days=3), at_once=8)
