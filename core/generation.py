"""When Redis may be believed.

Every cached key starts with the name of a generation, which Postgres keeps. A process trusts a
generation for `TRUST_SECONDS` after it last saw it live. When Redis may have missed a write, the
generation is retired; the next begins, empty, only when every process's trust has run out. So at
most one generation is ever in use, and a write either reaches it or outlasts it.
"""

import contextlib
import logging
import os
import secrets
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import Error as DatabaseError
from django.db import connection, transaction

from core import redis
from core.models import Generation

log = logging.getLogger(__name__)

TRUST_SECONDS = 1.0
POLL_SECONDS = 0.25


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
    abandoned_at: float  # For a retired one, when no process can trust it any longer.


_NEVER_SEEN = _Sighting("", None, expires=0, abandoned_at=0)
_latest = _NEVER_SEEN


def for_reading() -> Cache | None:
    """The cache, or None if Postgres must answer. Ask anew for each piece of work."""
    if connection.in_atomic_block:
        return None  # What a transaction reads may be rolled back, so it must not be cached.
    _poller.start()
    sighting = _latest
    if sighting.expires < time.monotonic():
        sighting = poll()
    return None if redis.is_down() else sighting.cache


def update(change: Callable[[Cache], object]) -> None:
    """Apply a committed change to the cache. On return, no reader can see the old state."""
    sighting = _latest
    if sighting.cache is None or sighting.expires < time.monotonic():
        sighting = _look()
    if sighting.cache is None:
        _outlast(sighting)
        return
    try:
        change(sighting.cache)
    except redis.RedisDown:
        _retire(sighting.cache, "Redis missed a write")
        _outlast(_look())


def retire() -> None:
    """Discard everything cached. In a transaction, this takes effect with its commit."""
    # The new name defeats a poller that was about to start a generation ahead of that commit.
    Generation.objects.update(name=_new_name(), server="")
    transaction.on_commit(lambda: _outlast(_look()))


def poll() -> _Sighting:
    """Renew this process's trust, and end or start a generation if it is time to."""
    server = redis.probe()
    sighting = _look(first_server=server)
    if server is None:
        return sighting
    if sighting.cache is None and sighting.abandoned_at <= time.monotonic():
        retired = Generation.objects.filter(name=sighting.name, server="")
        retired.update(name=_new_name(), server=server)
        return _look()
    if sighting.cache is not None and sighting.cache.server != server:
        _retire(sighting.cache, "Redis was restarted or replaced")
        return _look()
    return sighting


def _look(first_server: str | None = None) -> _Sighting:
    global _latest
    asked_at = time.monotonic()
    row = _read_row()
    if row is None:
        first = Generation(name=_new_name(), server=first_server or "")
        Generation.objects.bulk_create([first], ignore_conflicts=True)
        return _look()
    name, server = row
    previous = _latest
    if previous.name == name and previous.cache is None:
        abandoned_at = previous.abandoned_at
    else:
        abandoned_at = time.monotonic() + TRUST_SECONDS
    cache = Cache(name, server) if server else None
    sighting = _latest = _Sighting(name, cache, asked_at + TRUST_SECONDS, abandoned_at)
    return sighting


def _read_row() -> tuple[str, str] | None:
    with connection.cursor() as cursor:  # Every process does this all day: spare it the ORM.
        cursor.execute("SELECT name, server FROM core_generation")
        row: tuple[str, str] | None = cursor.fetchone()
    return row


def _retire(cache: Cache, reason: str) -> None:
    if Generation.objects.filter(name=cache.name, server=cache.server).update(server=""):
        log.warning("Retired cache generation %s: %s", cache.name, reason)


def _outlast(sighting: _Sighting) -> None:
    if sighting.cache is None:
        time.sleep(max(0.0, sighting.abandoned_at - time.monotonic()))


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
