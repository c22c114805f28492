"""When the cache is valid.

Every cached key starts with the name of a generation, which Postgres keeps. A process trusts a
generation for `TRUST_SECONDS` after it last saw it live. When Redis may have missed a write, the
generation is retired; the next begins, empty, only when every process's trust has run out. So at
most one generation is ever in use, and a write either reaches it or waits until it is unused.

`leases` lets a web process trust it for longer, and `shards` retires only a part of a cluster. A
second region has a generation of its own, which it trusts for as long as its `region_lease` lasts.
"""

import contextlib
import logging
import math
import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection, transaction

from core import metrics, releases, sql
from core.cache import leases, prefetch, redis, region_lease, shards
from core.cache.poller import Poller
from core.cache.shards import Shards
from core.errors import unavailable

log = logging.getLogger(__name__)

TRUST_SECONDS = max(1.0, region_lease.SECONDS)  # Whoever waits this out outlasts that too.

# Plain SQL, as every process reads the row four times a second. `core.models` describes it.
_READ = sql.Prepared(f"""
    SELECT name, server, shards, {leases.VERSION}, ({releases.OLDEST_RUNNING}),
        postgres_started_at IS NOT DISTINCT FROM pg_postmaster_start_time(),
        ARRAY(SELECT name FROM core_switch)
    FROM core_generations WHERE core_check_in({releases.CURRENT})
""")
_CREATE = """
    INSERT INTO core_generations (id, name, server) VALUES (1, %(name)s, %(server)s)
    ON CONFLICT DO NOTHING
"""
_BEGIN = f"""
    UPDATE core_generations SET name = %(name)s, server = %(server)s
    WHERE name = %(retired)s AND server = '' AND {leases.NOBODY_IS_BEHIND}
"""
_SET_SHARDS = (
    f"UPDATE core_generations SET shards = %(shards)s WHERE {leases.VERSION} = %(version)s"
)
_BEGIN_SHARDS = f"{_SET_SHARDS} AND {leases.NOBODY_IS_BEHIND}"
_RETIRE = "UPDATE core_generations SET server = '' WHERE name = %(name)s AND server = %(server)s"
_RETIRE_ANY = "UPDATE core_generations SET name = %(name)s, server = '', resets = resets + 1"
_TIMELINE = "SELECT left(pg_walfile_name(pg_current_wal_lsn()), 8)"
_RETIRE_AFTER_FAILOVER = f"""
    {_RETIRE_ANY}, timeline = %(timeline)s WHERE timeline NOT IN ('', %(timeline)s)
"""
_NOTE_POSTGRES = """
    UPDATE core_generations
    SET timeline = %(timeline)s, postgres_started_at = pg_postmaster_start_time()
"""


@dataclass(frozen=True, slots=True)
class Cache:
    """Redis as one live generation sees it. Keys must start with `name`."""

    name: str
    server: str
    shards: Shards | None = None  # On a cluster, these stand in for `server`.
    is_logged: bool = False  # Whether every process that is running writes the change log.
    missed: set[int] = field(default_factory=set, compare=False)  # The slots that `run` left out.

    def run(self, commands: Sequence[redis.Command]) -> list[Any]:
        """On a cluster, a command for a part that is out of use gets None."""
        if replies := prefetch.take(commands):
            return replies
        if self.shards:
            with redis.cluster() as cluster:
                return cluster.run_where_possible(commands, self.shards, self.missed)
        return redis.round_trip(commands, server=self.server)


@dataclass(frozen=True, slots=True)
class _State:
    """The generation as this process last read it."""

    name: str
    version: str
    cache: Cache | None  # None: the generation is retired.
    expires: float
    since: float  # When this process first saw it in this state.
    switches: Sequence[str] = ()  # Not the cache's, but they come with the same read.

    @property
    def unused_at(self) -> float:
        """When no process trusts an earlier state any longer, unless under a lease."""
        return self.since + TRUST_SECONDS


_UNKNOWN = _State("", "", None, expires=0, since=0)
_latest = _UNKNOWN
_written_at = ContextVar("written_at", default=math.inf)
_last_waited = ContextVar("last_waited", default=-math.inf)
_last_missed = ContextVar("last_missed", default=-math.inf)
_target: ContextVar[Cache | None] = ContextVar("target", default=None)


def for_reading() -> Cache | None:
    """The cache, or None if Postgres must answer. Ask anew for each piece of work."""
    if sql.database().in_atomic_block:
        return None  # What a transaction reads may be rolled back, so it must not be cached.
    _poller.start()
    if redis.is_down():
        return None  # Only the poller spends time-outs on asking whether it is back.
    state = _latest
    if state.expires < time.monotonic() and not (
        _poller.is_waiting and leases.cover(state.version)
    ):
        state = poll()
    return None if redis.is_down() else state.cache


def for_chores() -> Cache | None:
    """`for_reading`, for a process that asks too seldom to need a poller while Redis answers."""
    if redis.is_down() or connection.in_atomic_block:
        return for_reading()
    state = _latest if time.monotonic() <= _latest.expires else poll()
    return None if redis.is_down() else state.cache


def known_switches() -> Sequence[str] | None:
    """For `core.switches`. None if the last read is too old to go by."""
    state = _latest
    return state.switches if time.monotonic() <= state.expires else None


def update(change: Callable[[Cache], object]) -> None:
    """Apply a committed change to the cache. On return, no reader can see the old state.

    That is, but for one who holds a lease: see `one_commit`.
    """
    if target := _target.get():
        change(target)
        return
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
            if state.cache.shards:
                _update_shards(state, state.cache.shards, change)
            else:
                change(state.cache)
            return
    _retire(state.cache, "Redis missed a write")
    _wait_out(_read_state())


def _update_shards(state: _State, before: Shards, change: Callable[[Cache], object]) -> None:
    missed: set[int] = set()
    change(Cache(state.name, "", before, missed=missed))
    if not missed:
        return
    if live := {slot for slot in missed if shards.epochs(before)[slot] is not None}:
        with redis.cluster() as cluster:
            after = before.retiring(cluster.slots_beside(live))
        if sql.execute(_SET_SHARDS, version=state.version, shards=shards.encode(after)):
            log.warning("Retired part of cache generation %s: Redis missed a write", state.name)
    else:
        after = before
    state = _read_state()
    if state.cache and state.cache.shards == after:
        time.sleep(max(0.0, state.unused_at - time.monotonic()))
        _last_missed.set(time.monotonic())
    else:  # Somebody else has moved it on.
        update(change)


@contextlib.contextmanager
def one_commit(written_at: float, *, hides: bool = False) -> Iterator[None]:
    """The updates inside all follow from one commit, so they wait out one generation at most.

    `written_at` is the monotonic time of a moment in its transaction, which this thread ran. If
    it `hides` something and an update missed Redis, this raises while a lease may still show that.
    """
    token = _written_at.set(written_at)
    try:
        yield
    finally:
        _written_at.reset(token)
    if hides and _last_missed.get() > written_at:
        leases.confirm()


@contextlib.contextmanager
def updating(cache: Cache) -> Iterator[None]:
    """For a second region, which has no writes of its own. Updates inside raise if they miss it."""
    token = _target.set(cache)
    try:
        yield
    finally:
        _target.reset(token)


def is_vouched_for() -> bool:
    """False only in a second region without a lease, whose replica may lack any write."""
    return not settings.IS_SECOND_REGION or for_reading() is not None


def require_vouched_for() -> None:
    if not is_vouched_for():
        raise unavailable("This region is not up to date. Try again shortly.")


def retire() -> None:
    """Discard everything cached, in every region. In a transaction, from its commit on."""
    # The new name defeats a poller that was about to start a generation ahead of that commit.
    sql.execute(_RETIRE_ANY, name=new_name())
    transaction.on_commit(lambda: _wait_out(_read_state()))


def poll() -> _State:
    """Renew this process's trust, and end or start a generation if it is time to."""
    server = redis.probe()
    metrics.note_breaker("cache", is_open=redis.is_down())
    metrics.flush()
    if settings.IS_SECOND_REGION:
        return _read_region_lease(server)
    state = _read_state(first_server=server)
    if server is None:
        return state
    if state.cache is None:
        leases.end_those_of_the_dead()
        if state.unused_at <= time.monotonic() and redis.has_room():
            sql.execute(_BEGIN, retired=state.name, name=new_name(), server=server)
            return _read_state()
    elif state.cache.server != server and not state.cache.shards:
        _retire(state.cache, "Redis was restarted or replaced")
        return _read_state()
    elif settings.REDIS_CLUSTER and _advance_shards(state, state.cache):
        return _read_state()
    return state


def _advance_shards(state: _State, cache: Cache) -> bool:
    """Retire the slots of a primary that was replaced, or begin their next epoch."""
    if not (cache.shards or cache.is_logged):  # Release 1 knows no shards either.
        return False
    with contextlib.suppress(redis.RedisDown), redis.cluster() as cluster:
        after, begins = cluster.next_step(
            cache.shards or cluster.trusting(cache.name, cache.server)
        )
        if after != cache.shards and (state.unused_at <= time.monotonic() or not begins):
            leases.end_those_of_the_dead()
            statement = _BEGIN_SHARDS if begins else _SET_SHARDS
            return bool(sql.execute(statement, version=state.version, shards=shards.encode(after)))
    return False


def _read_state(first_server: str | None = None) -> _State:
    global _latest
    asked_at = time.monotonic()
    if not (rows := sql.rows(_READ)):
        sql.execute(_CREATE, name=new_name(), server=first_server or "")
        return _read_state()
    ((name, server, stored_shards, version, oldest_release, is_same_postgres, switches),) = rows
    if not is_same_postgres:
        _check_for_failover()
        return _read_state()
    known = shards.decode(stored_shards, name) if settings.REDIS_CLUSTER else None
    previous = _latest
    since = previous.since if previous.version == version else time.monotonic()
    cache = Cache(name, server, known, is_logged=oldest_release >= 2) if server else None
    state = _latest = _State(name, version, cache, asked_at + TRUST_SECONDS, since, switches)
    return state


def _read_region_lease(server: str | None) -> _State:
    global _latest
    lease = region_lease.read() if server else None
    if lease and lease.server == server:
        cache = Cache(lease.generation, lease.server, is_logged=True)
        _latest = _State(cache.name, cache.name, cache, lease.expires, since=0)
    else:
        _latest = _UNKNOWN
    return _latest


def _check_for_failover() -> None:
    """Postgres has restarted, or is another server. A promoted one may lack what is cached."""
    try:
        with transaction.atomic():
            (timeline,) = sql.column(_TIMELINE)
    except DatabaseError:  # Some managed servers do not tell, so any restart may be a failover.
        timeline = new_name()
    if sql.execute(_RETIRE_AFTER_FAILOVER, timeline=timeline, name=new_name()):
        log.warning("Retired the cache generation: Postgres has failed over")
    sql.execute(_NOTE_POSTGRES, timeline=timeline)


def _retire(cache: Cache, reason: str) -> None:
    if sql.execute(_RETIRE, name=cache.name, server=cache.server):
        log.warning("Retired cache generation %s: %s", cache.name, reason)


def _wait_out(state: _State) -> None:
    if state.cache is None:
        time.sleep(max(0.0, state.unused_at - time.monotonic()))
        _last_missed.set(time.monotonic())
        if not connection.in_atomic_block:
            _last_waited.set(time.monotonic())


def new_name() -> str:
    # Random, not counted, so that a new database never adopts the keys of an old one.
    return secrets.token_urlsafe(6)


def _version_in_use() -> str | None:
    state = poll()
    return state.version if state.cache else None


_poller = Poller(_version_in_use)
stop_polling = _poller.stop
