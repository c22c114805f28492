"""The follower, which `twite relay` is in a second region. One works, and any others stand by.

It finds the region's jobs on the replica, carries them to the region's cache, and renews the lease.
A lease takes effect only when the replica shows its renewal and every inline job by then is done.
"""

import contextlib
import logging
import secrets
import threading
from typing import Any

from django.conf import settings
from django.db import connection

from core import heartbeat, sql
from core.cache import redis, region_lease
from core.cache.generation import Cache
from core.errors import unavailable
from core.outages import is_outage
from outbox import regions
from regions import jobs
from regions.pace import Pace
from regions.renewal import Link, Renewal
from regions.upkeep import Upkeep

log = logging.getLogger(__name__)

POLL_SECONDS = 0.02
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
        self._pace = Pace()
        self._region: Any = None  # Its row, as the replica last showed it.
        self._upkeep: Upkeep | None = None  # While that row is ours.
        self._discarded = ""  # A generation that has missed a change.
        self._replayed = 0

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
            has_news = bool(self._upkeep and self._upkeep.has_news)
            if self._link.is_free() and self._pace.is_due(has_news=has_news):
                self._renew(replica_started)
        except (jobs.Failed, redis.RedisDown) as error:
            if self._upkeep:  # Its lease runs out, and the next begins with an empty cache.
                log.warning("Discarding the region's cache: %s", error)
                self._discarded, self._upkeep = self._upkeep.cache.name, None
        return has_more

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
            self._upkeep.vouch(region.lease_end, replayed)
            self._pace.note_in_effect(region.lease_end)
        self._replayed = replayed
        return False

    def _is_ours(self, region: Any) -> bool:
        is_live = region.server and region.generation != self._discarded
        return bool(is_live and region.holder == self._holder)

    def _renew(self, replica_started: str) -> None:
        region = self._region
        is_prompt = self._pace.ask(region.lease_end if region else None)
        if not region:
            self._link.enrol()
        elif server := redis.probe():
            # The first region's writes wait for a lease, so we take none that we could not use.
            seconds = region_lease.SECONDS if is_prompt else 0
            renewal = Renewal(
                holder=self._holder,
                basis=f"{server} {replica_started}",
                generation="" if region.generation == self._discarded else region.generation,
                last_end=region.lease_end,
                lease_end=region_lease.end_in(seconds, server),
                seconds=regions.LEASE_SECONDS if is_prompt else 0,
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
                connection.close()
                stopping.wait(OUTAGE_POLL_SECONDS)
