"""One Redis server: its connections, and pipelines on them.

redis-py's pool and packer would cost a warm home read a quarter of its time, so only its
connections are used.
"""

import os
import weakref
from collections.abc import Callable, Container, Sequence
from typing import Any

import hiredis
import redis
from redis.exceptions import NoScriptError, ReadOnlyError, RedisError, ResponseError

# Postgres can answer everything, so giving up early is cheaper than waiting.
TIMEOUT_SECONDS = 0.3

Argument = bytes | str | int
Command = tuple[Argument, ...]

# The source of every script, for a server that has not seen them.
SCRIPTS: list[str] = []

_pack: Callable[[Any], bytes] = hiredis.pack_command
_nodes: "weakref.WeakSet[Node]" = weakref.WeakSet()


class Node:
    def __init__(self, url: str, **address: Any) -> None:
        pool: Any = redis.ConnectionPool.from_url(
            url, protocol=2, socket_timeout=TIMEOUT_SECONDS, socket_connect_timeout=TIMEOUT_SECONDS
        )
        self._connection_class = pool.connection_class
        self._options = pool.connection_kwargs | address
        self._idle: list[Any] = []
        _nodes.add(self)

    def run(self, commands: Sequence[Command], server: str | None) -> list[Any]:
        return checked(self.send(commands, None if server is None else (server,))())

    def identify(self) -> str:
        return info_field(self.run([("INFO", "server")], None)[0], "run_id")

    def send(
        self, commands: Sequence[Command], run_ids: Container[str] | None
    ) -> Callable[[], list[Any]]:
        """Send to the process, if it has one of `run_ids`. The result waits for the replies.

        A command that the server refuses has the error as its reply.
        """
        packed = [b"".join(map(_pack, commands))]
        connection = self._reuse(run_ids)
        try:
            if connection is not None:
                connection.send_packed_command(packed, check_health=False)
        except redis.ConnectionError:  # Closed by the server while it lay idle, which is no outage.
            connection = None

        def receive() -> list[Any]:
            try:
                replies = None if connection is None else self._read(connection, len(commands))
            except redis.ConnectionError:
                replies = None
            if replies is None:
                fresh = self._connect(run_ids)
                fresh.send_packed_command(packed, check_health=False)
                replies = self._read(fresh, len(commands))
            if NoScriptError in map(type, replies):
                loads: list[Command] = [("SCRIPT", "LOAD", source) for source in SCRIPTS]
                checked(self.send(loads, run_ids)())
                return self.send(commands, run_ids)()
            return replies

        return receive

    def _reuse(self, run_ids: Container[str] | None) -> Any:
        while True:
            try:
                connection = self._idle.pop()
            except IndexError:
                return None
            if run_ids is None or connection.run_id in run_ids:
                return connection
            connection.disconnect()

    def _connect(self, run_ids: Container[str] | None) -> Any:
        connection = self._connection_class(**self._options)
        # Asked on each connection, so that not one read reaches a Redis restarted from a snapshot.
        connection.send_command("INFO", "server")
        connection.run_id = info_field(connection.read_response(), "run_id")
        if run_ids is not None and connection.run_id not in run_ids:
            connection.disconnect()
            raise RedisError("another Redis process has taken this address")
        return connection

    def _read(self, connection: Any, count: int) -> list[Any]:
        replies = []
        for _ in range(count):
            try:
                replies.append(connection.read_response())
            except ResponseError as error:
                replies.append(error)
        if ReadOnlyError in map(type, replies):
            self._idle = []  # It has become a replica, so its name may now lead to another server.
        else:
            self._idle.append(connection)  # Only now, or the next caller would get unread replies.
        return replies


def checked(replies: list[Any]) -> list[Any]:
    for reply in replies:
        if isinstance(reply, RedisError):
            raise reply
    return replies


def info_field(info: bytes, name: str) -> str:
    if not (value := info.partition(f"\n{name}:".encode())[2].split()):
        raise RedisError(f"INFO gives no {name}, so a restart could not be noticed")
    return value[0].decode()


def _forget_connections() -> None:
    for node in _nodes:
        node._idle = []


os.register_at_fork(after_in_child=_forget_connections)
