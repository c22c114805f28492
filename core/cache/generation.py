"""When Redis may be believed.

Every cached key starts with the name of a generation, which Postgres keeps. A process trusts a
generation for `TRUST_SECONDS` after it last saw it live. When Redis may have missed a write, the
generation is retired; the next begins, empty, only when every process's trust has run out. So at
most one generation is ever in use, and a write either reaches it or outlasts it.
"""

import contextlib
import logging
import math
import os
import secrets
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from django.db import Error as DatabaseError
from django.db import connection, transaction

from core import metrics, sql
from core.cache import redis

log = logging.getLogger(__name__)

TRUST_SECONDS = 1.0
POLL_SECONDS = 0.25

# Every process reads the row all day, so it is spared the ORM. `core.models` describes it.
_READ = "SELECT name, server FROM core_generation"
_CREATE = """
    INSERT INTO core_generation (id, name, server) VALUES (1, %(name)s, %(server)s)
    ON CONFLICT DO NOTHING
"""
_BEGIN = """
    UPDATE core_generation SET name = %(name)s, server = %(server)s
    WHERE name = %(retired)s AND server = ''
"""
_RETIRE = "UPDATE core_generation SET server = '' WHERE name = %(name)s AND server = %(server)s"
_RETIRE_ANY = "UPDATE core_generation SET name = %(name)s, server = ''"


@dataclass(frozen=True, slots=True)
class Cache:
    """Redis as one live generation sees it. Keys must start with `name`."""

    name: str
    server: str

    def run(self, commands: Sequence[redis.Command]) -> list[Any]:
        return redis.round_trip(commands, server=self.server)


@dataclass(frozen=True, slots=True)
class _Sighting:
    name: str
    cache: Cache | None  # None: the generation is retired.
    expires: float
    since: float  # When this process first saw it in this state.

    @property
    def abandoned_at(self) -> float:
        """For a retired one, when no process can trust it any longer."""
        return self.since + TRUST_SECONDS


_NEVER_SEEN = _Sighting("", None, expires=0, since=0)
_latest = _NEVER_SEEN
_written_at = ContextVar("written_at", default=math.inf)
_last_outlasted = ContextVar("last_outlasted", default=-math.inf)


def for_reading() -> Cache | None:
    """The cache, or None if Postgres must answer. Ask anew for each piece of work."""
    if connection.in_atomic_block:
        return None  # What a transaction reads may be rolled back, so it must not be cached.
    _poller.start()
    if redis.is_down():
        return None  # Only the poller spends time-outs on asking whether it is back.
    sighting = _latest
    if sighting.expires < time.monotonic():
        sighting = poll()
    return None if redis.is_down() else sighting.cache


def update(change: Callable[[Cache], object]) -> None:
    """Apply a committed change to the cache. On return, no reader can see the old state."""
    if _last_outlasted.get() > _written_at.get():
        return  # Whichever generation is live now began after the commit.
    sighting = _latest
    if sighting.cache is None or sighting.expires < time.monotonic():
        sighting = _look()
    if sighting.cache is None:
        _outlast(sighting)
        return
    # Trying a Redis that has just failed would add a second time-out to the wait.
    if not redis.went_down_after(sighting.since):
        with contextlib.suppress(redis.RedisDown):
            change(sighting.cache)
            return
    _retire(sighting.cache, "Redis missed a write")
    _outlast(_look())


@contextlib.contextmanager
def one_commit(written_at: float) -> Iterator[None]:
    """The updates inside all follow from one commit, so they wait out one generation at most.

    `written_at` is the monotonic time of a moment in its transaction, which this thread ran.
    """
    token = _written_at.set(written_at)
    try:
        yield
    finally:
        _written_at.reset(token)


def retire() -> None:
    """Discard everything cached. In a transaction, this takes effect with its commit."""
    # The new name defeats a poller that was about to start a generation ahead of that commit.
    sql.execute(_RETIRE_ANY, name=_new_name())
    transaction.on_commit(lambda: _outlast(_look()))


def poll() -> _Sighting:
    """Renew this process's trust, and end or start a generation if it is time to."""
    server = redis.probe()
    metrics.note_breaker("cache", is_open=redis.is_down())
    sighting = _look(first_server=server)
    if server is None:
        return sighting
    if sighting.cache is None and sighting.abandoned_at <= time.monotonic() and redis.has_room():
        sql.execute(_BEGIN, retired=sighting.name, name=_new_name(), server=server)
        return _look()
    if sighting.cache is not None and sighting.cache.server != server:
        _retire(sighting.cache, "Redis was restarted or replaced")
        return _look()
    return sighting


def _look(first_server: str | None = None) -> _Sighting:
    global _latest
    asked_at = time.monotonic()
    if not (rows := sql.rows(_READ)):
        sql.execute(_CREATE, name=_new_name(), server=first_server or "")
        return _look()
    ((name, server),) = rows
    cache = Cache(name, server) if server else None
    previous = _latest
    since = previous.since if (previous.name, previous.cache) == (name, cache) else time.monotonic()
    sighting = _latest = _Sighting(name, cache, asked_at + TRUST_SECONDS, since)
    return sighting


def _retire(cache: Cache, reason: str) -> None:
    if sql.execute(_RETIRE, name=cache.name, server=cache.server):
        log.warning("Retired cache generation %s: %s", cache.name, reason)


def _outlast(sighting: _Sighting) -> None:
    if sighting.cache is None:
        time.sleep(max(0.0, sighting.abandoned_at - time.monotonic()))
        if not connection.in_atomic_block:
            _last_outlasted.set(time.monotonic())


def _new_name() -> str:
    # Random, not counted, so that a new database never adopts the keys of an old one.
    return secrets.token_urlsafe(6)


class _Poller:
    """The thread that polls, so that requests need not."""

    def __init__(self) -> None:
        self._reset()
        os.register_at_fork(after_in_child=self._reset)

    def _reset(self) -> None:
        self._thread: threading.Thread | None = None
        self._lock = threading.Lock()
        self._stopping = threading.Event()

    def start(self) -> None:
        if self._thread is None:
            with self._lock:
                if self._thread is None:
                    self._thread = threading.Thread(target=self._run, name="poller", daemon=True)
                    self._thread.start()

    def stop(self) -> None:
        if self._thread is not None:
            self._stopping.set()
            self._thread.join()
            self._reset()

    def _run(self) -> None:
        while not self._stopping.wait(POLL_SECONDS):
            try:
                poll()
            except Exception as error:
                # Trust runs out by itself. Requests then meet an outage and report it.
                if not isinstance(error, DatabaseError):
                    log.exception("Could not poll the cache generation")
                with contextlib.suppress(DatabaseError):
                    connection.close()
        connection.close()


_poller = _Poller()
stop_polling = _poller.stop
