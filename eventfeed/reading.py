"""Putting events in order, and reading them.

Transactions commit in another order than they draw ids, so a reader who went by those ids would
skip a slow one's events. Instead, readers take turns to move the committed events from `Pending`
to `Entry`, each above all that is there already. A slow transaction holds nobody up.
"""

from django.db import transaction

from core import shards, sql
from core.errors import Code, invalid
from eventfeed.models import Entry, Extent, Pending
from idgen.snowflake import EPOCH_MS

BATCH = 1000
_MOST_BATCHES = 20

# Ids follow the clock, as Snowflakes do, so a restored backup uses none of them a second time.
ID_OF_NOW = f"(((extract(epoch FROM clock_timestamp()) * 1000)::bigint - {EPOCH_MS}) << 22)"

_LOCK = f"SELECT greatest(last, {ID_OF_NOW}) FROM eventfeed_extent FOR UPDATE"
_NUMBER = """
    WITH moved AS (
        DELETE FROM eventfeed_pending
        WHERE id = ANY(ARRAY(SELECT id FROM eventfeed_pending ORDER BY id LIMIT %(count)s))
        RETURNING *
    )
    INSERT INTO eventfeed_entry (id, type, data, created_at)
    SELECT %(above)s + row_number() OVER (ORDER BY id), type, data, created_at FROM moved
"""


def after(position: int | None, count: int) -> tuple[list[Entry], int]:
    """The next events, and the position after them. None starts at the oldest that is kept."""
    number_pending()
    start = Extent.objects.get().floor if position is None else position
    entries = list(Entry.objects.filter(id__gt=start).order_by("id")[:count])
    shards.await_commits()  # Or a consumer could ask for a tweet that does not show yet.
    # Checked last, in case a purge has just taken some.
    if start >= Extent.objects.get().floor:
        return entries, entries[-1].id if entries else start
    if position is None:
        return after(None, count)
    raise invalid(
        "cursor",
        "Events after this cursor are gone: they are kept for 7 days, and only while the site has",
        "a server key. Read the present state again, and poll without a cursor.",
        code=Code.CURSOR_EXPIRED,
    )


def end() -> int:
    """The position after what has happened so far, but for a great backlog."""
    for _ in range(_MOST_BATCHES):
        if number_pending() < BATCH:
            break
    return last()


def last() -> int:
    """Every event up to this id is committed, and no other will be put among them."""
    return Extent.objects.get().last


def number_pending() -> int:
    """Give a batch of committed events their places. Returns how many."""
    if not Pending.objects.exists():
        return 0
    with transaction.atomic():
        (above,) = sql.column(_LOCK)
        moved = sql.execute(_NUMBER, above=above, count=BATCH)
        if moved:
            Extent.objects.update(last=above + moved)
    return moved
