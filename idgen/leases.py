"""Worker ids, leased from Postgres for spans of time that never overlap.

A process stamps ids only with times inside its span. Two holders of a worker id therefore never
share a millisecond, whatever their clocks say and however they end.
"""

from contextlib import closing
from dataclasses import dataclass

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connections

from idgen.snowflake import MAX_WORKER

SPAN_MS = 60_000
IMPORT_WORKER = MAX_WORKER  # Never leased: it is reserved for imported tweets' ids.

# The worker id whose last span ended first. If another process gets there first, no row returns.
_TAKE = """
    INSERT INTO idgen_workerlease AS lease (worker, until_ms)
    SELECT worker, %(until)s
    FROM generate_series(0, %(last_worker)s) worker LEFT JOIN idgen_workerlease USING (worker)
    WHERE coalesce(until_ms, 0) <= %(start)s
    ORDER BY until_ms NULLS FIRST, random() LIMIT 1
    ON CONFLICT (worker) DO UPDATE SET until_ms = excluded.until_ms
    WHERE lease.until_ms <= %(start)s
    RETURNING worker
"""
_ATTEMPTS = 50


@dataclass(frozen=True, slots=True)
class Lease:
    worker: int
    start_ms: int
    until_ms: int  # The first millisecond that is no longer ours.


def take(start_ms: int) -> Lease | None:
    """A lease that starts at `start_ms`, or None if every worker id is taken until later."""
    until_ms = start_ms + SPAN_MS
    params = {"start": start_ms, "until": until_ms, "last_worker": IMPORT_WORKER - 1}
    # A connection of its own: the lease must be kept even if the caller's transaction rolls back.
    own = connections.create_connection(DEFAULT_DB_ALIAS)
    # Behind a pooler, transactions that wait for this lease could hold every other connection.
    own.settings_dict = {**own.settings_dict, **settings.LEASE_DATABASE}
    with closing(own), own.cursor() as cursor:
        for _ in range(_ATTEMPTS):
            cursor.execute(_TAKE, params)
            if row := cursor.fetchone():
                return Lease(row[0], start_ms, until_ms)
    return None
