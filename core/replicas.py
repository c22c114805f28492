"""Asking Postgres replicas for candidate ids. Nothing else is ever read from one.

A replica is reached only by threads of its own, in which Django's connection leads to it. So a
request can stop waiting for one that hangs, and the code that runs there is the primary's too.
"""

import contextlib
import functools
import logging
import os
import random
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from queue import SimpleQueue
from typing import Any, NamedTuple, TypeVar

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db import Error as DatabaseError

from core import shards, sql

log = logging.getLogger(__name__)

T = TypeVar("T")

MAX_LAG_SECONDS = 1.0
WATCH_SECONDS = 0.25
# For the last moments' commits to be replayed, and for a whole answer.
CATCH_UP_SECONDS = 0.02
ANSWER_SECONDS = 1.0
# How long a replica is left alone after it has failed a request.
REST_SECONDS = 2.0
READERS = 4  # Connections to each replica, from each process.

# A commit is on disk before anyone can see it, unless the server was told not to wait for that.
_POSITION = """
    SELECT system_identifier, current_database(),
        ('x' || left(pg_walfile_name(lsn), 8))::bit(32)::int, lsn::text
    FROM pg_control_system(), coalesce(
        CASE current_setting('synchronous_commit') WHEN 'off' THEN pg_current_wal_insert_lsn() END,
        pg_current_wal_flush_lsn()
    ) lsn
"""
# Positions compare only within one history: after a failover, a replica may follow the old one.
_HAS_REPLAYED = """
    SELECT pg_is_in_recovery() AND pg_last_wal_replay_lsn() >= %(lsn)s::pg_lsn
        AND system_identifier = %(system)s AND current_database() = %(database)s
        AND greatest(timeline_id, min_recovery_end_timeline) = %(timeline)s
    FROM pg_control_system(), pg_control_checkpoint(), pg_control_recovery()
"""


class Position(NamedTuple):
    """A place in the primary's log, at or after every commit that could be seen by then."""

    system: int
    database: str
    timeline: int
    lsn: str

    @property
    def offset(self) -> int:
        high, low = self.lsn.split("/")
        return int(high, 16) << 32 | int(low, 16)


class Behind(Exception):
    """The replica has not replayed all that it would need."""


def exact(query: Callable[[], T]) -> T:
    """What the primary would answer: a replica first proves that it has every commit so far."""
    return _read(query, is_exact=True)


def recent(query: Callable[[], T]) -> T:
    """An answer that may lack the last `MAX_LAG_SECONDS`."""
    return _read(query, is_exact=False)


def _read(query: Callable[[], T], *, is_exact: bool) -> T:
    # A transaction must see its own writes, and a coordinator's replica has no tweets.
    if settings.REPLICAS and not connection.in_atomic_block and not shards.are_on():
        for replica in random.sample(configured(), len(configured())):
            if replica.is_usable(is_exact=is_exact) and replica.readers.acquire(blocking=False):
                if answer := replica.ask(query, is_exact=is_exact):
                    return answer[0]
                break
    return query()


class Replica:
    def __init__(self, database: Mapping[str, Any]) -> None:
        self.name = f"{database['HOST']}:{database['PORT'] or 5432}"
        self.readers = threading.Semaphore(READERS)
        self.complaint = ""  # Why the last check failed, if it did.
        self._database = database
        self._fresh_until = self._resting_until = self._behind_until = 0.0
        self._logged: set[type[Exception]] = set()
        self._stopping = threading.Event()
        self._errands: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()
        # Daemons, unlike an executor's threads, so that a replica that hangs holds up no exit.
        for job in (self._watch, *[self._serve] * (READERS + 1)):
            threading.Thread(target=job, name="replica", daemon=True).start()

    def is_usable(self, *, is_exact: bool = False) -> bool:
        back_at = max(self._resting_until, self._behind_until if is_exact else 0)
        return back_at <= time.monotonic() < self._fresh_until

    def ask(self, query: Callable[[], T], *, is_exact: bool) -> tuple[T] | None:
        """None if the primary must answer. Takes over the caller's hold on `readers`."""
        try:
            position = primary_position() if is_exact else None
        except BaseException:
            self.readers.release()
            raise
        answer = self._send(lambda: _once_replayed(position, query))
        answer.add_done_callback(lambda _: self.readers.release())
        try:
            return (answer.result(ANSWER_SECONDS),)
        except Behind:
            self._behind_until = time.monotonic() + REST_SECONDS
        except (DatabaseError, TimeoutError):
            self._resting_until = time.monotonic() + REST_SECONDS
        return None

    def stop(self) -> None:
        self._stopping.set()

    def _send(self, errand: Callable[[], T]) -> Future[T]:
        answer: Future[T] = Future()
        self._errands.put((errand, answer))
        return answer

    def _serve(self) -> None:
        own = connections[DEFAULT_DB_ALIAS]  # This thread's, and not yet open.
        own.settings_dict = {**own.settings_dict, **self._database}
        while sent := self._errands.get():
            errand, answer = sent
            try:
                own.close_if_unusable_or_obsolete()
                # One transaction, so that a pooler cannot send its parts to different servers.
                with transaction.atomic():
                    result = errand()
                answer.set_result(result)
            except Exception as error:
                answer.set_exception(error)
        own.close()

    def _watch(self) -> None:
        """Keep asking whether the replica has reached where the primary was a moment ago."""
        while not self._stopping.is_set():
            asked_at = time.monotonic()
            try:
                position = primary_position()
                self._stopping.wait(WATCH_SECONDS)
                answer = self._send(functools.partial(_once_replayed, position, bool))
                if wait([answer], MAX_LAG_SECONDS).not_done:
                    self._complain(TimeoutError("it does not answer"))
                answer.result()  # Asking again instead would pile errands up.
            except (Behind, DatabaseError) as error:
                self._complain(error)
                with contextlib.suppress(DatabaseError):
                    connection.close_if_unusable_or_obsolete()
                self._stopping.wait(WATCH_SECONDS)
            else:
                self._fresh_until, self.complaint = asked_at + MAX_LAG_SECONDS, ""
                self._logged.clear()
        connection.close()
        for _ in range(READERS + 1):
            self._errands.put(None)

    def _complain(self, error: Exception) -> None:
        self._fresh_until, self.complaint = 0.0, str(error)
        if type(error) not in self._logged:
            self._logged.add(type(error))
            log.warning("Bypassing the replica at %s: %s", self.name, error)


def primary_position() -> Position:
    return Position(*sql.rows(_POSITION)[0])


def _once_replayed(position: Position | None, query: Callable[[], T]) -> T:
    deadline = time.monotonic() + CATCH_UP_SECONDS
    while position and sql.column(_HAS_REPLAYED, **position._asdict()) != [True]:
        if time.monotonic() > deadline:
            raise Behind("it lags, or does not follow this database's primary")
        time.sleep(0.002)
    return query()  # Its statements take their snapshots after that check.


_starting = threading.Lock()
_started: list[Replica] = []
os.register_at_fork(after_in_child=_started.clear)


def configured() -> list[Replica]:
    """This process's replicas. It starts watching them at the first call."""
    with _starting:
        if not _started:
            _started.extend([Replica(database) for database in settings.REPLICAS])
    return _started


def stop_watching() -> None:
    while _started:
        _started.pop().stop()
