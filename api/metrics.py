"""`/metrics`, for Prometheus."""

import secrets
import threading
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from django.conf import settings
from django.db import DatabaseError, InterfaceError, connection
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from prometheus_client import Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

from accounts.mail import faults
from api.http import problems
from api.streams import stats as stream_stats
from core import backups, disk, metrics, sql
from core.cache import generation
from core.errors import Code, Problem
from outbox import backlog, regions
from outbox.backlog import Backlog
from timelines import fanout

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
PATIENCE_SECONDS = 4

_CACHE_IS_LIVE = "SELECT count(*) FROM core_generations WHERE server <> ''"
_BY_QUEUE = {
    "pending": ("twite_outbox_pending", "Jobs that wait or run."),
    "parked": ("twite_outbox_parked", "Jobs that kept failing, and wait for an operator."),
    "lag_seconds": ("twite_outbox_lag_seconds", "The age of the oldest unfinished job."),
}
_BY_REGION = {
    "silent_seconds": ("twite_region_silent_seconds", "Since another region's lease ended."),
    "lag_seconds": ("twite_region_lag_seconds", "The age of its oldest unfinished job."),
}

Reading = tuple[dict[str, Backlog], float, int, int, list[Any]]


@never_cache
def scrape(request: HttpRequest) -> HttpResponse:
    """An address proves nothing, as the public comes through a proxy on loopback too."""
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    is_right = secrets.compare_digest(token.strip().encode(), settings.METRICS_TOKEN.encode())
    if not (settings.METRICS_TOKEN and scheme.lower() == "bearer" and is_right):
        detail = "Send the value of TWITE_METRICS_TOKEN as a bearer token."
        return problems.respond(
            Problem(Code.INVALID_TOKEN if token else Code.TOKEN_REQUIRED, detail)
        )
    return HttpResponse(generate_latest(_Everything()), content_type=CONTENT_TYPE)


class _Everything:
    def collect(self) -> Iterable[Metric]:
        return [*metrics.collect(), *_from_this_host(), *_from_streams(), *_from_postgres()]


def _from_this_host() -> Iterator[Metric]:
    free = GaugeMetricFamily("twite_disk_free_bytes", "Free space on a disk.", labels=["disk"])
    size = GaugeMetricFamily("twite_disk_size_bytes", "The size of a disk.", labels=["disk"])
    for name, folder in disk.watched(settings.DATA_DIR, settings.MEDIA_ROOT).items():
        for family, value in zip((free, size), disk.usage(folder), strict=True):
            family.add_metric([name], value)
    yield from (free, size)
    yield GaugeMetricFamily(
        "twite_backup_failed", "Whether the last backup failed or was killed.", backups.has_failed()
    )
    yield GaugeMetricFamily(
        "twite_backup_last_success_timestamp_seconds",
        "When the last good backup ended, or 0.",
        backups.last_success(),
    )


def _from_streams() -> Iterator[Metric]:
    found = stream_stats.read()
    yield GaugeMetricFamily("twite_stream_up", "Whether the stream process answered.", bool(found))
    if found:
        yield GaugeMetricFamily("twite_streams_open", "Open streams.", found.open)
        yield GaugeMetricFamily("twite_streams_limit", "How many may be open.", found.most)
        yield GaugeMetricFamily(
            "twite_stream_lag_seconds", "Since the streams were up to date.", found.lag_seconds
        )
        yield CounterMetricFamily("twite_stream_messages", "Events and heartbeats.", found.messages)
        yield CounterMetricFamily("twite_streams_dropped", "Readers too slow.", found.dropped)


def _from_postgres() -> Iterator[Metric]:
    reading = _reader.read()
    yield GaugeMetricFamily("twite_postgres_up", "Whether Postgres answered.", reading is not None)
    if reading is None:
        return  # No figure is better than a soothing zero.
    queues, lag, is_live, letters, others = reading
    yield GaugeMetricFamily("twite_mail_stuck", "Letters that wait for the operator.", letters)
    yield GaugeMetricFamily("twite_fanout_lag_seconds", "The oldest undelivered tweet's age.", lag)
    yield GaugeMetricFamily("twite_cache_live", "Whether a cache generation is in use.", is_live)
    yield from _labelled(_BY_QUEUE, "queue", queues)
    yield from _labelled(_BY_REGION, "region", {each.name: each for each in others})


def _labelled(
    gauges: Mapping[str, tuple[str, str]], label: str, states: Mapping[str, object]
) -> Iterator[Metric]:
    for field, (name, meaning) in gauges.items():
        family = GaugeMetricFamily(name, meaning, labels=[label])
        for value, state in states.items():
            family.add_metric([value], getattr(state, field))
        yield family


class _Reader:
    """Asks from a thread of its own, because a frozen Postgres keeps no time-out."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="metrics")
        self._lock = threading.Lock()
        self._asked: Future[Reading] | None = None

    def read(self) -> Reading | None:
        with self._lock:
            if self._asked is None or self._asked.done():
                self._asked = self._thread.submit(self._ask)
            asked = self._asked
        try:
            return asked.result(PATIENCE_SECONDS)
        except (TimeoutError, DatabaseError, InterfaceError):
            return None

    def _ask(self) -> Reading:
        try:
            lag = backlog.lag_of(fanout.TO_FOLLOWERS)
            letters = stuck.letters if (stuck := faults.stuck()) else 0
            return backlog.by_queue(), lag, _is_cache_live(), letters, regions.states()
        finally:
            connection.close()


def _is_cache_live() -> int:
    if settings.IS_SECOND_REGION:
        return generation.is_vouched_for()
    return int(sql.column(_CACHE_IS_LIVE)[0])


_reader = _Reader()
