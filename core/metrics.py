"""What the web processes count, added up over all of them by prometheus-client.

Each process writes to files of its own, named for a numbered seat that it holds a lock on. The
next process in that seat counts on in the same files. So totals survive any death, and there are
never more files than there were processes at one time.

The library maps those files into memory, and writing to a hole in one on a full disk kills the
process with SIGBUS. So a series is only begun once the files have real blocks for it.
"""

import fcntl
import functools
import itertools
import logging
import os
import sys
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from django.core.exceptions import ImproperlyConfigured
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Metric, values
from prometheus_client.multiprocess import MultiProcessCollector

from core import disk

log = logging.getLogger(__name__)

BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)

_FILES = ("counter", "histogram", "gauge_livesum")
_FIRST_SIZE = 2**16
_SERIES_BYTES = 2**14  # More than any one series takes.

_growing = threading.Lock()
_own = CollectorRegistry()
_folder: Path | None = None
_hits: defaultdict[str, int] = defaultdict(int)

_durations = Histogram(
    "twite_request_duration_seconds",
    "Time from a request's arrival in Django to its response.",
    ["method", "route"],
    buckets=BUCKETS,
    registry=_own,
)
_responses = Counter("twite_responses", "Responses.", ["route", "status"], registry=_own)
_lookups = Counter(
    "twite_cache_lookups", "Records asked of the object cache.", ["kind", "result"], registry=_own
)
_breakers = Gauge(
    "twite_breaker_open",
    "How many of this host's web processes bypass a server that failed.",
    ["server"],
    multiprocess_mode="livesum",
    registry=_own,
)


def share(folder: Path) -> None:
    """Count with the other processes that use `folder`. Earlier counts are dropped."""
    global _folder
    _folder = folder
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        _seat()
    except OSError as error:
        if disk.is_full(error):
            log.warning("TWITE_METRICS_DIR is full, so this process shows only its own counts")
            _folder = None
            return
        raise ImproperlyConfigured(f"TWITE_METRICS_DIR must be writable: {error}") from error
    for metric in (_durations, _responses, _lookups, _breakers):
        metric.clear()
    _hits.clear()
    _request_series.cache_clear()
    _lookup_series.cache_clear()
    _breaker_series.cache_clear()
    os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(folder)
    values.ValueClass = values.MultiProcessValue(lambda: _seat()[0])
    note_breaker("cache", is_open=False)  # The seat's last holder may have left it open.


def count_request(method: str, route: str, status: int, seconds: float) -> None:
    """The labels must come from small, fixed sets."""
    try:
        duration, responses = _request_series(method, route, status)
    except OSError:  # No room for a new series.
        return
    duration.observe(seconds)
    responses.inc()


def count_lookups(kind: str, *, hits: int, misses: int = 0) -> None:
    """Hits are so frequent that they wait in memory for `flush`."""
    _hits[kind] += hits
    if misses:
        with suppress(OSError):
            _lookup_series(kind)[1].inc(misses)


def flush() -> None:
    with suppress(OSError):
        for kind in list(_hits):
            _lookup_series(kind)[0].inc(_hits.pop(kind, 0))


def note_breaker(server: str, *, is_open: bool) -> None:
    with suppress(OSError):
        _breaker_series(server).set(is_open)


def collect() -> Iterable[Metric]:
    flush()
    if _folder is None:
        return _own.collect()
    # A dead process's counts still count. Its gauges no longer hold.
    files = [f for f in _folder.glob("*.db") if not f.name.startswith("gauge") or _is_held(f)]
    merged: Iterable[Metric] = MultiProcessCollector.merge(map(str, files))
    return merged


# Finding a series by its labels costs more than counting.
@functools.cache
def _request_series(method: str, route: str, status: int) -> tuple[Histogram, Counter]:
    with _room_for_series():
        return _durations.labels(method, route), _responses.labels(route, status)


@functools.cache
def _lookup_series(kind: str) -> tuple[Counter, Counter]:
    with _room_for_series():
        return _lookups.labels(kind, "hit"), _lookups.labels(kind, "miss")


@functools.cache
def _breaker_series(server: str) -> Gauge:
    with _room_for_series():
        return _breakers.labels(server)


@contextmanager
def _room_for_series() -> Iterator[None]:
    with _growing:
        if _folder:
            _allocate(_seat()[0])
        yield


def _allocate(seat: int) -> None:
    """Double a file just before the library would, which leaves holes."""
    assert _folder
    for kind in _FILES:
        with (_folder / f"{kind}_{seat}.db").open("a+b", buffering=0) as file:
            size = max(_FIRST_SIZE, file.seek(0, os.SEEK_END))
            used = int.from_bytes(os.pread(file.fileno(), 4, 0), sys.byteorder)  # Its header.
            disk.allocate(file, size if used + _SERIES_BYTES <= size else 2 * size)


@functools.cache
def _seat() -> tuple[int, IO[str]]:
    """The lowest free number, and its lock, which the kernel frees however we end."""
    seat = next((n, lock) for n in itertools.count() if (lock := _lock(str(n), fcntl.LOCK_EX)))
    _allocate(seat[0])
    return seat


def _is_held(file: Path) -> bool:
    if lock := _lock(file.stem.rpartition("_")[2], fcntl.LOCK_SH):
        lock.close()
    return lock is None


def _lock(seat: str, kind: int) -> IO[str] | None:
    assert _folder
    lock = (_folder / f"seat_{seat}.lock").open("a+")
    try:
        fcntl.flock(lock, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        return None
    return lock


os.register_at_fork(after_in_child=_seat.cache_clear)
os.register_at_fork(
    before=_growing.acquire, after_in_parent=_growing.release, after_in_child=_growing.release
)
