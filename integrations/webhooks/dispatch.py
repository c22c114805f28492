"""Turning the feed's events into deliveries. Each webhook reads the feed from its own position."""

from django.db import transaction

import outbox
from core import sql, switches
from eventfeed import reading
from eventfeed.models import Entry
from eventfeed.recording import SWITCH
from integrations.models import Webhook
from integrations.webhooks import sending

BATCH = 200

_NEEDS_JOB = sql.Prepared("""
    SELECT FROM integrations_webhook
    WHERE (position < (SELECT last FROM eventfeed_extent) OR EXISTS (SELECT FROM eventfeed_pending))
        AND NOT EXISTS (SELECT FROM outbox_job WHERE handler = %(handler)s AND parked_at IS NULL)
    LIMIT 1
""")
HANDLER = "webhooks.dispatch"


class WebhooksDue(outbox.Event, frozen=True):
    pass


def queue() -> None:
    """A chore."""
    if switches.may_be_on(SWITCH) and sql.rows(_NEEDS_JOB, handler=HANDLER):
        with transaction.atomic():
            outbox.emit(WebhooksDue())


def run(event: WebhooksDue) -> WebhooksDue | None:
    has_more = reading.number_pending() == reading.BATCH
    last = reading.last()
    for webhook_id in Webhook.objects.filter(position__lt=last).values_list("id", flat=True):
        has_more |= _advance(webhook_id, last)
    return event if has_more else None


@transaction.atomic
def _advance(webhook_id: int, last: int) -> bool:
    """Returns whether it has more to read."""
    behind = Webhook.objects.filter(id=webhook_id, position__lt=last)
    if (webhook := behind.select_for_update().first()) is None:
        return False
    unread = Entry.objects.filter(id__gt=webhook.position, id__lte=last).order_by("id")
    entries = list(unread[:BATCH])
    sending.add(webhook, [entry for entry in entries if entry.type in webhook.types])
    has_more = len(entries) == BATCH
    behind.update(position=entries[-1].id if has_more else last)
    return has_more
