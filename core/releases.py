"""The gate between releases: may a process of an older one still be running, on any host?

Every process checks in with Postgres as it reads the cache's generation, four times a second and
before it trusts or changes the cache. `core_check_in` notes the time for any release that a
migration has marked as older. One that has been silent for ten seconds is gone.

It may still come back, as after a rollback. Its first check-in then retires the generation, so no
process goes on trusting a cache that was filled while the gate was open. Once `require` has shut a
release out, its check-ins fail, so it answers 503 where it would read a tweet or an account.

Each release that stores something new raises `CURRENT`, and adds a row for the one before.
"""

from datetime import datetime

from django.db.models import Model

from core import sql
from core.errors import unavailable

CURRENT = 2

# Twice the silence after which `core_check_in` takes a release to have come back.
_SILENCE = "interval '10 seconds'"
_IS_GONE = f"seen_at < clock_timestamp() - {_SILENCE}"
OLDEST_RUNNING = sql.Prepared(f"""
    SELECT coalesce(min(number), {CURRENT}) FROM core_olderrelease WHERE NOT {_IS_GONE}
""")
_DEPARTURES = f"SELECT seen_at + {_SILENCE} FROM core_olderrelease WHERE {_IS_GONE}"
_NEWLY_GONE = f"""
    SELECT seen_at FROM core_olderrelease
    WHERE number = %(release)s AND {_IS_GONE} AND seen_at NOT IN (SELECT seen_at FROM {{table}})
"""
_OLDER = "number < %(release)s AND NOT is_shut_out"
_ADMITTED = f"SELECT number FROM core_olderrelease WHERE {_OLDER}"
_SHUT_OUT = f"UPDATE core_olderrelease SET is_shut_out = true WHERE {_OLDER} AND {_IS_GONE}"


def oldest_running() -> int:
    return int(sql.column(OLDEST_RUNNING)[0])


def departures() -> list[datetime]:
    """When each older release that is gone was first taken to be so."""
    return sql.column(_DEPARTURES)


def newly_gone(release: int, noted: type[Model]) -> datetime | None:
    """When the release was last seen, if it is gone and `noted` has no row of that `seen_at`."""
    statement = _NEWLY_GONE.format(table=noted._meta.db_table)
    return next(iter(sql.column(statement, release=release)), None)


def require(release: int) -> None:
    """Call this before storing what an older release would get wrong. It shuts them out for good.

    While one is still running, the write is refused with 503.
    """
    sql.execute(_SHUT_OUT, release=release)
    if sql.column(_ADMITTED, release=release):
        raise unavailable("This has to wait until the server's upgrade has finished.")
