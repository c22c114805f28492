"""Keeping one generation of a second region's cache up to date with the replica."""

import time

from core.cache import region_lease
from core.cache.generation import Cache
from regions import jobs
from regions.fan_out import FanOut
from timelines import horizon

HORIZON_SECONDS = 0.5
# Few enough for the lease to be renewed in between.
_JOBS_A_STEP = 100


class Upkeep:
    def __init__(self, cache: Cache) -> None:
        self.cache = cache
        self.has_news = False  # Whether inline jobs have run since the last `report`.
        self._done: set[int] = set()  # Until the replica shows that they are deleted.
        self._fan_out = FanOut(cache)
        self._may_have_fan_out = True
        self._horizon_at = 0.0
        self._lease_end = 0

    def run_inline_jobs(self) -> bool:
        """Call this when the replica has moved on. True if more are waiting."""
        self._may_have_fan_out = True
        waiting = jobs.waiting(_JOBS_A_STEP, is_inline=True, besides=self._done)
        # They read the present state, so one run does for all that are alike.
        for job in {(job.handler, job.event): job for job in waiting}.values():
            jobs.run(self.cache, job)
        self._done.update(job.id for job in waiting)
        self.has_news = self.has_news or bool(waiting)
        return len(waiting) == _JOBS_A_STEP

    def vouch(self, lease_end: int, replayed: int) -> None:
        """Call this once the inline jobs are done that the replica had along with this lease."""
        self._lease_end = max(self._lease_end, lease_end)
        region_lease.grant(self.cache.name, self.cache.server, self._lease_end, applied=replayed)

    def tend(self) -> None:
        """Keep the workers supplied, and the horizon moving."""
        fan_out = self._fan_out
        finished = fan_out.collect()
        self._done.update(finished)
        if (finished or self._may_have_fan_out) and fan_out.room:
            taken = self._done | fan_out.ids
            fan_out.add(jobs.waiting(fan_out.room, is_inline=False, besides=taken))
        self._may_have_fan_out = False
        fan_out.send_due()
        if (now := time.monotonic()) >= self._horizon_at:
            self._horizon_at = now + HORIZON_SECONDS
            horizon.publish()

    def report(self) -> list[int]:
        """The jobs that the first region can delete."""
        self._done, self.has_news = jobs.still_stored(self._done), False
        return list(self._done)
