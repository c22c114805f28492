"""How far the outbox has got."""

from datetime import datetime

from core import sql
from outbox.subscriptions import MEDIA, OUTWARD, QUEUES

# A transaction has an xid from its first write or row lock until its commit can be seen.
_OLDEST_WRITER = """
    SELECT least(now(), min(xact_start)) FROM pg_stat_activity
    WHERE datname = current_database() AND backend_xid IS NOT NULL
"""
# Media jobs take minutes, an engine may be away for hours, and neither delivers a tweet.
_DELIVERING = [each.name for each in QUEUES if each.name not in (MEDIA.name, *OUTWARD)]
_OLDEST_JOB = """
    SELECT (SELECT min(created_at) FROM outbox_job WHERE queue = name AND parked_at IS NULL)
    FROM unnest(%(queues)s::text[]) name
"""


def settled_until() -> datetime:
    """A time, on Postgres's clock, such that every earlier write has had all its effects.

    Unfinished work either began later, or had not yet written or locked a row when we looked.
    """
    # In this order, a transaction that commits between the two is seen by at least one.
    moments = sql.column(_OLDEST_WRITER) + sql.column(_OLDEST_JOB, queues=_DELIVERING)
    oldest: datetime = min(moment for moment in moments if moment is not None)
    return oldest
