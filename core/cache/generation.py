"""When the cache is valid.

Every cached key starts with the name of a generation, which Postgres keeps. A process trusts a
generation for `TRUST_SECONDS` after it last saw it live. When Redis may have missed a write, the
generation is retired; the next begins, empty, only when every process's trust has run out. So at
most one generation is ever in use, and a write either reaches it or waits until it is unused.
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

from core import metrics, releases, sql
from core.cache import redis

log = logging.getLogger(__name__)

TRUST_SECONDS = 1.0
POLL_SECONDS = 0.25

# Plain SQL, as every process reads the row four times a second. `core.models` describes it.
_READ = f"SELECT name, server FROM core_generations WHERE core_check_in({releases.CURRENT})"
_CREATE = """
    INSERT INTO core_generations (id, name, server) VALUES (1, %(name)s, %(server)s)
    ON CONFLICT DO NOTHING
"""
_BEGIN = """
    UPDATE core_generations SET name = %(name)s, server = %(server)s
    WHERE name = %(retired)s AND server = ''
"""
_RETIRE = "UPDATE core_generations SET server = '' WHERE name = %(name)s AND server = %(server)s"
_RETIRE_ANY = "UPDATE core_generations SET name = %(name)s, server = ''"


@dataclass(frozen=True, slots=True)
class Cache:
    """Redis as one live generation sees it. Keys must start with `name`."""

    name: str
    server: str

    def run(self, commands: Sequence[redis.Command]) -> list[Any]:
        return redis.round_trip(commands, server=self.server)


@dataclass(frozen=True, slots=True)
class _State:
    """The generation as this process last read it."""

    name: str
    cache: Cache | None  # None: the generation is retired.
    expires: float
    since: float  # When this process first saw it in this state.

    @property
    def unused_at(self) -> float:
        """For a retired one, when no process can trust it any longer."""
        return self.since + TRUST_SECONDS


_UNKNOWN = _State("", None, expires=0, since=0)
_latest = _UNKNOWN
_written_at = ContextVar("written_at", default=math.inf)
_last_waited = ContextVar("last_wait_outed", default=-math.inf)


def for_reading() -> Cache | None:
    """The cache, or None if Postgres must answer. Ask anew for each piece of work."""
    if connection.in_atomic_block:
        return None  # What a transaction reads may be rolled back, so it must not be cached.
    _poller.start()
    if redis.is_down():
        return None  # Only the poller spends time-outs on asking whether it is back.
    state = _latest
    if state.expires < time.monotonic():
        state = poll()
    return None if redis.is_down() else state.cache


def update(change: Callable[[Cache], object]) -> None:
    """Apply a committed change to the cache. On return, no reader can see the old state."""
    if _last_waited.get() > _written_at.get():
        return  # Whichever generation is live now began after the commit.
    state = _latest
    if state.cache is None or state.expires < time.monotonic():
        state = _read_state()
    if state.cache is None:
        _wait_out(state)
        return
    # Trying a Redis that has just failed would add a second time-out to the wait.
    if not redis.went_down_after(state.since):
        with contextlib.suppress(redis.RedisDown):
            change(state.cache)
            return
    _retire(state.cache, "Redis missed a write")
    _wait_out(_read_state())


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
    transaction.on_commit(lambda: _wait_out(_read_state()))


def poll() -> _State:
    """Renew this process's trust, and end or start a generation if it is time to."""
    server = redis.probe()
    metrics.note_breaker("cache", is_open=redis.is_down())
    state = _read_state(first_server=server)
    if server is None:
        return state
    if state.cache is None and state.unused_at <= time.monotonic() and redis.has_room():
        sql.execute(_BEGIN, retired=state.name, name=_new_name(), server=server)
        return _read_state()
    if state.cache is not None and state.cache.server != server:
        _retire(state.cache, "Redis was restarted or replaced")
        return _read_state()
    return state


def _read_state(first_server: str | None = None) -> _State:
    global _latest
    asked_at = time.monotonic()
    if not (rows := sql.rows(_READ)):
        sql.execute(_CREATE, name=_new_name(), server=first_server or "")
        return _read_state()
    ((name, server),) = rows
    cache = Cache(name, server) if server else None
    previous = _latest
    since = previous.since if (previous.name, previous.cache) == (name, cache) else time.monotonic()
    state = _latest = _State(name, cache, asked_at + TRUST_SECONDS, since)
    return state


def _retire(cache: Cache, reason: str) -> None:
    if sql.execute(_RETIRE, name=cache.name, server=cache.server):
        log.warning("Retired cache generation %s: %s", cache.name, reason)


def _wait_out(state: _State) -> None:
    if state.cache is None:
        time.sleep(max(0.0, state.unused_at - time.monotonic()))
        if not connection.in_atomic_block:
            _last_waited.set(time.monotonic())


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
