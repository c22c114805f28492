"""Starting and stopping the feed, and deleting its old events."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Greatest
from django.utils import timezone

import outbox
from core import sql, switches
from core.times import to_unix_ms
from eventfeed import reading
from eventfeed.models import Entry, Extent, Pending
from eventfeed.recording import SWITCH
from idgen import Snowflake

KEPT_FOR = timedelta(days=7)
_PURGE_BATCH = 10_000

_RESTART = f"""
    INSERT INTO eventfeed_extent AS extent (id, floor, last)
    SELECT 1, now, now FROM (SELECT {reading.ID_OF_NOW} AS now) clock
    ON CONFLICT (id) DO UPDATE SET floor = greatest(extent.last + 1, excluded.last),
        last = greatest(extent.last + 1, excluded.last)
"""


class FeedPurgeDue(outbox.Event, frozen=True):
    pass


def start() -> None:
    """In a transaction. Nothing was recorded while it was off, so earlier cursors expire."""
    if switches.turn_on(SWITCH):
        sql.execute(_RESTART)
        Pending.objects.all().delete()


def stop() -> None:
    switches.turn_off(SWITCH)


def queue_purge() -> None:
    """A chore. An event's age counts from its numbering, so that must not wait for a reader."""
    if Pending.objects.exists() or _expired().exists():
        with transaction.atomic():
            outbox.emit(FeedPurgeDue())


def purge(event: FeedPurgeDue) -> FeedPurgeDue | None:
    is_more_pending = reading.number_pending() == reading.BATCH
    if ids := list(_expired().order_by("id").values_list("id", flat=True)[:_PURGE_BATCH]):
        with transaction.atomic():
            Extent.objects.update(floor=Greatest("floor", ids[-1]))
            Entry.objects.filter(id__lte=ids[-1]).delete()
    return event if is_more_pending or len(ids) == _PURGE_BATCH else None


def _expired() -> QuerySet[Entry]:
    return Entry.objects.filter(id__lt=int(Snowflake(to_unix_ms(timezone.now() - KEPT_FOR))))
