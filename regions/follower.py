"""The follower, which `twite relay` is in a second region. One works, and any others stand by.

It finds the region's jobs on the replica, carries them to the region's cache, and renews the lease.
A lease takes effect only when the replica shows its renewal and every inline job by then is done.
"""

import contextlib
import logging
import secrets
import threading
import time
from typing import Any

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection

from core import heartbeat, sql
from core.cache import redis, region_lease
from core.cache.generation import Cache
from core.errors import unavailable
from core.outages import is_outage
from regions import jobs
from regions.renewal import Link, Renewal
from regions.upkeep import Upkeep

log = logging.getLogger(__name__)

POLL_SECONDS = 0.02
RENEW_SECONDS = 0.25
ENROL_SECONDS = 1.0
OUTAGE_POLL_SECONDS = 0.25

_REPLAYED = sql.Prepared("""
    SELECT (pg_last_wal_replay_lsn() - '0/0')::bigint, pg_postmaster_start_time()::text
    WHERE pg_is_in_recovery()
""")
_REGION = sql.Prepared("""
    SELECT holder, split_part(basis, ' ', 1) AS server, generation, lease_end
    FROM outbox_region WHERE name = %(name)s
""")


class Follower:
    def __init__(self) -> None:
        self._holder = secrets.token_urlsafe(6)
        self._link = Link()
        self._region: Any = None  # Its row, as the replica last showed it.
        self._upkeep: Upkeep | None = None  # While that row is ours.
        self._discarded = ""  # A generation that may have missed a change.
        self._replayed = 0
        self._renew_at = 0.0
        self._renewed_from = -1

    def step(self) -> bool:
        """True if there is more to do at once."""
        if not (rows := sql.rows(_REPLAYED)):
            raise unavailable("DATABASE_URL must lead to a replica of the first region's Postgres.")
        ((replayed, replica_started),) = rows
        has_more = False
        try:
            if replayed != self._replayed:
                has_more = self._catch_up(replayed)
            if self._upkeep:
                self._upkeep.tend()
            if self._link.is_free() and self._is_renewal_due():
                self._renew(replica_started)
        except (jobs.Failed, redis.RedisDown) as error:
            self.discard(str(error))
        return has_more

    def discard(self, reason: str) -> None:
        """Let the lease run out, and begin again with an empty cache."""
        if self._upkeep:
            log.warning("Discarding the region's cache: %s", reason)
            self._discarded, self._upkeep = self._upkeep.cache.name, None

    def close(self) -> None:
        self._link.close()

    def _catch_up(self, replayed: int) -> bool:
        region = self._region = next(iter(sql.named(_REGION, name=settings.REGION)), None)
        if not (region and self._is_ours(region)):
            self._upkeep = None
        else:
            cache = Cache(region.generation, region.server, is_logged=True)
            if not (self._upkeep and self._upkeep.cache == cache):
                self._upkeep = Upkeep(cache)
            if self._upkeep.run_inline_jobs():
                return True
            region_lease.grant(cache.name, cache.server, region.lease_end, applied=replayed)
        self._replayed = replayed
        return False

    def _is_ours(self, region: Any) -> bool:
        is_live = region.server and region.generation != self._discarded
        return bool(is_live and region.holder == self._holder)

    def _is_renewal_due(self) -> bool:
        # A write may be waiting to hear of its jobs. The last renewal has to show first.
        if self._upkeep and self._upkeep.has_news and self._region.lease_end != self._renewed_from:
            return True
        return time.monotonic() >= self._renew_at

    def _renew(self, replica_started: str) -> None:
        region = self._region
        self._renew_at = time.monotonic() + (RENEW_SECONDS if region else ENROL_SECONDS)
        if not region:
            self._link.enrol()
            return
        self._renewed_from = region.lease_end
        if server := redis.probe():
            renewal = Renewal(
                holder=self._holder,
                basis=f"{server} {replica_started}",
                generation="" if region.generation == self._discarded else region.generation,
                last_end=region.lease_end,
                lease_end=region_lease.end_of_next(server),
                done=self._upkeep.report() if self._upkeep else [],
            )
            self._link.renew(renewal)


def run(stopping: threading.Event) -> None:
    """Follow until told to stop."""
    with contextlib.closing(Follower()) as follower:
        is_failing = False
        while not stopping.is_set():
            try:
                has_more, is_failing = follower.step(), False
                heartbeat.beat()
                stopping.wait(0 if has_more else POLL_SECONDS)
            except Exception as error:
                if not is_outage(error):
                    raise
                if not is_failing:
                    log.warning("The follower is waiting for the replica: %s", error)
                is_failing = True
                if isinstance(error, DatabaseError):
                    # After a crash it shows older rows for a moment, which a reader could cache.
                    follower.discard("the replica has failed")
                    connection.close()
                stopping.wait(OUTAGE_POLL_SECONDS)
