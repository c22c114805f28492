"""Leases, under which a web process goes on serving from the cache while Postgres is away.

Such a process cannot learn that the generation has been retired. So Postgres keeps a row for each
holder, with the state of the generation that it last saw. While any row is behind, no new
generation begins, and a write that hides something and has missed Redis is not acknowledged.
"""

import functools
import os
import socket
import time
import uuid
from pathlib import Path

import psutil

from core import releases, sql
from core.errors import unavailable

SECONDS = 60
RENEW_SECONDS = 2
# The row outlasts the holder's own count, in case their clocks run at different rates.
_MARGIN_SECONDS = 2
CONFIRM_SECONDS = 0.4

# Changes whenever any part of the cache is retired or begun.
VERSION = "md5(concat_ws(' ', name, server, shards))"
# A condition on the generation's row.
NOBODY_IS_BEHIND = f"""
    NOT EXISTS (SELECT FROM core_cachelease WHERE expires_at > now() AND version <> {VERSION})
"""
# The lock puts a renewal wholly before a retirement, whose writer then finds its row, or after.
_RENEW = f"""
    INSERT INTO core_cachelease (host, pid, version, expires_at)
    SELECT %(host)s, %(pid)s, %(version)s, now() + make_interval(secs => %(seconds)s)
    FROM core_generations WHERE {VERSION} = %(version)s FOR SHARE
    ON CONFLICT (host, pid) DO UPDATE
    SET version = excluded.version, expires_at = excluded.expires_at
"""
_END = """
    DELETE FROM core_cachelease WHERE host = %(host)s AND pid = ANY(%(pids)s) OR expires_at < now()
"""

_is_enabled = False
_version: str | None = None  # What our row may say.
_renewed_at = 0.0
_ends_at = 0.0


def enable() -> None:
    global _is_enabled
    _is_enabled = True


def is_enabled() -> bool:
    return _is_enabled


def cover(version: str) -> bool:
    return version == _version and time.monotonic() < _ends_at


def keep(version: str | None) -> None:
    """Hold a lease on this state of the generation, or none. Only the poller calls this."""
    global _version, _renewed_at, _ends_at
    asked_at = time.monotonic()
    if not _is_enabled or (version == _version and asked_at < _renewed_at + RENEW_SECONDS):
        return
    if version != _version:
        _ends_at = 0.0
    # An older release would not wait for us.
    if version and releases.oldest_running() >= 2:
        _version, _renewed_at = version, asked_at
        seconds = SECONDS + _MARGIN_SECONDS
        if sql.execute(_RENEW, host=_host(), pid=os.getpid(), version=version, seconds=seconds):
            _ends_at = asked_at + SECONDS
            return
    if _version:
        _ends_at = 0.0
        sql.execute(_END, host=_host(), pids=[os.getpid()])
        _version = None


def end_those_of_the_dead() -> None:
    """On this host. Others have to wait for them to run out."""
    host = _host()
    pids = sql.column("SELECT pid FROM core_cachelease WHERE host = %(host)s", host=host)
    if dead := [pid for pid in pids if not psutil.pid_exists(pid)]:
        sql.execute(_END, host=host, pids=dead)


def is_anyone_behind() -> bool:
    return not all(sql.column(f"SELECT {NOBODY_IS_BEHIND} FROM core_generations"))


def confirm() -> None:
    """Raise unless every holder has seen the generation as it now is."""
    deadline = time.monotonic() + CONFIRM_SECONDS
    while is_anyone_behind():
        if time.monotonic() > deadline:
            raise unavailable("This is stored, but not every server knows yet. Send it again.")
        end_those_of_the_dead()
        time.sleep(0.05)


@functools.cache
def _host() -> str:
    """The same only for processes that can see each other's pids."""
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        return f"{boot} {Path('/proc/self/ns/pid').readlink()}"
    except OSError:  # Not Linux, so not a container.
        return f"{socket.gethostname()} {uuid.getnode()}"
