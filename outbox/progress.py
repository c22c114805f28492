"""How far the outbox has got."""

from datetime import datetime

from django.conf import settings

from core import shards, sql
from core.errors import unavailable
from outbox import subscriptions

# A transaction has an xid from its first write or row lock until its commit can be seen.
OLDEST_WRITER = sql.Prepared("""
    SELECT least(now(), min(xact_start)) FROM pg_stat_activity
    WHERE datname = current_database() AND backend_xid IS NOT NULL
""")
_OLDEST_JOB = sql.Prepared("""
    SELECT (SELECT min(created_at) FROM outbox_job WHERE handler = name AND parked_at IS NULL)
    FROM unnest(%(handlers)s::text[]) name
""")
_AT_LAST_RENEWAL = sql.Prepared("""
    SELECT committed_until FROM outbox_region
    WHERE name = %(region)s AND committed_until IS NOT NULL
""")
_OLDEST_REGION_JOB = "SELECT min(created_at) FROM outbox_regionjob WHERE region = %(region)s"


def committed_until() -> datetime:
    """A time, on Postgres's clock, such that every transaction that had written by then is over."""
    if settings.IS_SECOND_REGION:
        return _replayed_until()
    oldest: datetime = sql.column(OLDEST_WRITER)[0]
    shards.await_commits()
    return oldest


def settled_until() -> datetime:
    """A time, on Postgres's clock, such that every earlier write has reached every home.

    Unfinished work either began later, or had not yet written or locked a row when we looked.
    """
    # In this order, a transaction that commits between the two is seen by at least one.
    moments = [committed_until(), *_oldest_jobs()]
    oldest: datetime = min(moment for moment in moments if moment is not None)
    return oldest


def _replayed_until() -> datetime:
    moments: list[datetime] = sql.column(_AT_LAST_RENEWAL, region=settings.REGION)
    if not moments:
        raise unavailable("This region has not heard from the first one yet.")
    return moments[0]


def _oldest_jobs() -> list[datetime | None]:
    if settings.IS_SECOND_REGION:
        return sql.column(_OLDEST_REGION_JOB, region=settings.REGION)
    handlers = {each.name for _, each in subscriptions.every() if each.holds_horizon}
    return sql.column(_OLDEST_JOB, handlers=handlers)
