"""The connection to the cache's Redis: short time-outs, one call a round trip, and a breaker."""

import functools
import hashlib
import logging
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

Argument = bytes | str | int
Command = tuple[Argument, ...]

_scripts: list[str] = []
_down = False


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
    global _down
    if _down:
        _down = False
        log.warning("Redis answers again")
    return server


def is_down() -> bool:
    """The breaker: true from a failure until the next good probe. Readers skip Redis meanwhile."""
    return _down


def _send(commands: Sequence[Command], server: str | None) -> tuple[list[Any], str]:
    try:
        connection = _pool().get_connection()
        try:
            if server not in (None, connection.run_id):
                raise RedisError("another Redis process has taken this address")
            try:
                replies = _exchange(connection, commands)
            except NoScriptError:
                loads: list[Command] = [("SCRIPT", "LOAD", source) for source in _scripts]
                replies = _exchange(connection, [*loads, *commands])[len(loads) :]
            return replies, connection.run_id
        finally:
            _pool().release(connection)
    except RedisError as error:
        global _down
        if not _down:
            _down = True
            log.warning("Redis is unavailable, so Postgres serves reads: %s", error)
        raise RedisDown(str(error)) from error


def _exchange(connection: Any, commands: Sequence[Command]) -> list[Any]:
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
    connection.run_id = info.partition(b"run_id:")[2].split()[0].decode()
