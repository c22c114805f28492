"""How far the outbox has got."""

from datetime import datetime

from core import shards, sql
from outbox import subscriptions

# A transaction has an xid from its first write or row lock until its commit can be seen.
_OLDEST_WRITER = sql.Prepared("""
    SELECT least(now(), min(xact_start)) FROM pg_stat_activity
    WHERE datname = current_database() AND backend_xid IS NOT NULL
""")
_OLDEST_JOB = sql.Prepared("""
    SELECT (SELECT min(created_at) FROM outbox_job WHERE handler = name AND parked_at IS NULL)
    FROM unnest(%(handlers)s::text[]) name
""")


def committed_until() -> datetime:
    """A time, on Postgres's clock, such that every transaction that had written by then is over."""
    oldest: datetime = sql.column(_OLDEST_WRITER)[0]
    shards.await_commits()
    return oldest


def settled_until() -> datetime:
    """A time, on Postgres's clock, such that every earlier write has reached every home.

    Unfinished work either began later, or had not yet written or locked a row when we looked.
    """
    handlers = {each.name for _, each in subscriptions.every() if each.holds_horizon}
    # In this order, a transaction that commits between the two is seen by at least one.
    moments = [committed_until(), *sql.column(_OLDEST_JOB, handlers=handlers)]
    oldest: datetime = min(moment for moment in moments if moment is not None)
    return oldest
