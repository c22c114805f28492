"""The connection to the cache's Redis: short time-outs, one call a round trip, and a breaker."""

import functools
import hashlib
import logging
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import redis
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from redis.exceptions import NoScriptError, RedisError

log = logging.getLogger(__name__)

# Postgres can answer everything, so giving up early is cheaper than waiting.
TIMEOUT_SECONDS = 0.3
ROOM_BYTES = 2**20

Argument = bytes | str | int
Command = tuple[Argument, ...]

_scripts: list[str] = []
_down_since: float | None = None


class RedisDown(Exception):
    """Redis did not answer, refused a command, or is not the process that was expected."""


class Script:
    """The Lua file `name`, which lies beside `module_file`. Calling it gives a command."""

    def __init__(self, module_file: str, name: str) -> None:
        source = Path(module_file).with_name(name).read_text()
        self._sha = hashlib.sha1(source.encode(), usedforsecurity=False).hexdigest()
        _scripts.append(source)

    def __call__(self, keys: Sequence[str], *args: Argument) -> Command:
        return ("EVALSHA", self._sha, len(keys), *keys, *args)


def round_trip(commands: Sequence[Command], *, server: str | None = None) -> list[Any]:
    """Pipeline `commands`, which must be safe to repeat, and return their raw replies.

    With `server`, they go only to the Redis process with that run_id.
    """
    return _send(commands, server)[0]


def probe() -> str | None:
    """The run_id of the Redis process, if it takes writes. Success closes the breaker."""
    try:
        _, server = _send([("SET", "probe", 1, "EX", 60)], None)
    except RedisDown:
        return None
    global _down_since
    if _down_since is not None:
        _down_since = None
        log.warning("Redis answers again")
    return server


def has_room() -> bool:
    """A full Redis that cannot evict takes a small write now and then, and refuses the next."""
    try:
        _send([("SETRANGE", "room", ROOM_BYTES, "."), ("SET", "room", 1, "EX", 60)], None)
    except RedisDown:
        return False
    return True


def is_down() -> bool:
    """The breaker: true from a failure until the next good probe. Readers skip Redis meanwhile."""
    return _down_since is not None


def went_down_after(moment: float) -> bool:
    """Is the breaker open, and did it open after this monotonic time?"""
    since = _down_since
    return since is not None and since > moment


def _send(commands: Sequence[Command], server: str | None) -> tuple[list[Any], str]:
    try:
        connection = _pool().get_connection()
        try:
            try:
                replies = _exchange(connection, commands, server)
            except NoScriptError:
                loads: list[Command] = [("SCRIPT", "LOAD", source) for source in _scripts]
                replies = _exchange(connection, [*loads, *commands], server)[len(loads) :]
            return replies, connection.run_id
        finally:
            _pool().release(connection)
    except RedisError as error:
        global _down_since
        if _down_since is None:
            _down_since = time.monotonic()
            log.warning("Redis is unavailable, so Postgres serves reads: %s", error)
        raise RedisDown(str(error)) from error


def _exchange(connection: Any, commands: Sequence[Command], server: str | None) -> list[Any]:
    if not connection.is_connected:
        connection.connect()
    if server not in (None, connection.run_id):
        raise RedisError("another Redis process has taken this address")
    try:
        connection.send_packed_command(connection.pack_commands(commands), check_health=False)
        return [connection.read_response() for _ in commands]
    except BaseException:
        connection.disconnect()  # Unread replies must not reach the next caller.
        raise


@functools.cache
def _pool() -> Any:
    if not settings.REDIS_URL:
        raise ImproperlyConfigured("Set REDIS_URL to the cache that the web servers use.")
    return redis.ConnectionPool.from_url(
        settings.REDIS_URL,
        protocol=2,
        socket_timeout=TIMEOUT_SECONDS,
        socket_connect_timeout=TIMEOUT_SECONDS,
        redis_connect_func=_identify_server,
    )


def _identify_server(connection: Any) -> None:
    # Asked on each connection, so that not one read reaches a Redis restarted from a snapshot.
    connection.on_connect()
    connection.send_command("INFO", "server")
    info: bytes = connection.read_response()
    if not (run_id := info.partition(b"run_id:")[2].split()):
        raise RedisError("INFO gives no run_id, so a restart could not be noticed")
    connection.run_id = run_id[0].decode()
