"""Fan-out by a second region's own workers. They cannot write to Postgres, so report in Redis."""

import logging
import time
from typing import Any

import msgspec
from celery import shared_task
from django.db import close_old_connections
from kombu.exceptions import OperationalError as BrokerDown

from core.cache.generation import Cache
from core.cache.redis import RedisDown
from core.outages import is_outage
from outbox.subscriptions import FANOUT
from regions import jobs
from regions.jobs import Job

log = logging.getLogger(__name__)

# A job that has not been reported by then is sent again, so a lost message is no loss.
RESEND_SECONDS = 5
_BROKER_RETRY_SECONDS = 2


class Report(msgspec.Struct, array_like=True):
    job: Job
    rest: Job | None = None
    failure: str = ""


class FanOut:
    """The follower's side: the jobs that are with the workers."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._due_at: dict[Job, float] = {}
        self._resting_until = 0.0

    @property
    def ids(self) -> set[int]:
        return {job.id for job in self._due_at}

    @property
    def room(self) -> int:
        return FANOUT.max_in_flight - len(self._due_at)

    def add(self, new: list[Job]) -> None:
        self._due_at.update(dict.fromkeys(new, 0.0))

    def send_due(self) -> None:
        if (now := time.monotonic()) < self._resting_until:
            return
        due = [job for job, at in self._due_at.items() if at <= now]
        for start in range(0, len(due), FANOUT.batch_size):
            batch = due[start : start + FANOUT.batch_size]
            try:
                fan_out.apply_async(
                    (self._cache.name, self._cache.server, batch),
                    queue=FANOUT.name,
                    expires=RESEND_SECONDS,
                    time_limit=FANOUT.time_limit,
                )
            except BrokerDown as error:
                if not self._resting_until:
                    log.warning("The follower is waiting for the broker: %s", error)
                self._resting_until = time.monotonic() + _BROKER_RETRY_SECONDS
                return
            self._due_at.update(dict.fromkeys(batch, now + RESEND_SECONDS))
            self._resting_until = 0.0

    def collect(self) -> list[int]:
        """The jobs that have finished. One with another page to do goes to the back."""
        if not self._due_at:
            return []
        (found,) = self._cache.run([("LPOP", _key(self._cache), FANOUT.max_in_flight)])
        finished = []
        for report in [msgspec.json.decode(each, type=Report) for each in found or ()]:
            if report.failure:
                raise jobs.Failed(report.failure)
            if self._due_at.pop(report.job, None) is None:
                continue  # It has run twice.
            if report.rest:
                self.add([report.rest])
            else:
                finished.append(report.job.id)
        return finished


@shared_task(name="regions.fan_out")
def fan_out(generation: str, server: str, batch: list[Any]) -> None:
    close_old_connections()
    cache = Cache(generation, server, is_logged=True)
    try:
        for job in map(Job._make, batch):
            report = msgspec.json.encode(_attempt(cache, job))
            cache.run([("RPUSH", _key(cache), report), ("EXPIRE", _key(cache), RESEND_SECONDS)])
    except Exception as error:
        if not (isinstance(error, RedisDown) or is_outage(error)):
            raise
        log.warning("The replica or Redis is unavailable; the jobs will come back: %s", error)


def _attempt(cache: Cache, job: Job) -> Report:
    try:
        return Report(job, jobs.run(cache, job))
    except jobs.Failed as failure:
        return Report(job, failure=str(failure))


def _key(cache: Cache) -> str:
    return f"{cache.name}:fanned-out"
