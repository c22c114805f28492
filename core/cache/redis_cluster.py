"""Redis Cluster, as one server whose identity is that of all its primaries.

redis-py's cluster client follows a failover by itself, and would read from a replica that has
missed a delete. Here a command goes only to the processes that its generation began with.
"""

import contextlib
import hashlib
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Any

from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot
from redis.exceptions import AskError, RedisError, TryAgainError

from core.cache.redis_node import Command, Node, checked, info_field

Address = tuple[str, int]

_MAX_REDIRECTS = 5
_FOR_EVERY_PRIMARY = ("FLUSHDB", "KEYS")


@dataclass(frozen=True, slots=True)
class _Layout:
    identity: str
    run_ids: frozenset[str]
    owners: list[Node]  # By slot.


class Cluster:
    """A command with several keys must mean the same as one command for each."""

    def __init__(self, url: str, seeds: Sequence[Address]) -> None:
        self._url = url
        self._nodes: dict[Address, Node] = {}
        self._seeds = self._contacts = list(seeds)
        self._members: list[Address] = []
        self._layout: _Layout | None = None

    def identify(self) -> str:
        return self._survey().identity

    def members(self) -> list[Address]:
        """The primaries, and the replicas that could take their places."""
        self._find_owners()
        return self._members

    def run(self, commands: Sequence[Command], server: str | None) -> list[Any]:
        layout = self._layout
        if layout is None or server not in (None, layout.identity):
            layout = self._survey()
        if server not in (None, layout.identity):
            raise RedisError("the cluster's primaries have changed")
        run_ids = None if server is None else layout.run_ids
        parts = [_route(command, layout.owners) for command in commands]
        batches: dict[Node, list[Command]] = defaultdict(list)
        for routed in parts:
            for node, part in routed:
                batches[node].append(part)
        awaited = {node: node.send(batch, run_ids) for node, batch in batches.items()}
        replies = {node: iter(receive()) for node, receive in awaited.items()}
        return [
            _join(command, [self._follow(p, next(replies[node]), run_ids) for node, p in routed])
            for command, routed in zip(commands, parts, strict=True)
        ]

    def _follow(
        self, command: Command, reply: Any, run_ids: Container[str] | None, hops: int = 0
    ) -> Any:
        """Chase a command whose slot is on the move. Keys move whole, so no write is lost."""
        if not isinstance(reply, RedisError):
            return reply
        if hops < _MAX_REDIRECTS and isinstance(reply, AskError):  # MOVED is one too.
            *_, reply = self._node(reply.node_addr).send([("ASKING",), command], run_ids)()
            return self._follow(command, reply, run_ids, hops + 1)
        if hops < _MAX_REDIRECTS and isinstance(reply, TryAgainError) and self._layout:
            singles = _for_each_key(command)
            replies = self._layout.owners[_slot(command)].send(singles, run_ids)()
            for single, each in zip(singles, replies, strict=True):
                self._follow(single, each, run_ids, hops + 1)
            return None
        raise reply

    def _survey(self) -> _Layout:
        owners = self._find_owners()
        asked = [node.send([("INFO", "server", "replication")], None) for node in set(owners)]
        infos = [checked(receive())[0] for receive in asked]
        run_ids = frozenset(info_field(info, "run_id") for info in infos)
        # A process that lost its role and won it back has the same run_id, but a new history.
        histories = {info_field(info, "master_replid") for info in infos}
        identity = hashlib.sha256(" ".join(sorted(run_ids | histories)).encode()).hexdigest()
        layout = self._layout = _Layout(identity, run_ids, owners)
        return layout

    def _find_owners(self) -> list[Node]:
        """From the first contact that knows them all. One that has left the cluster knows none."""
        *others, last = self._contacts
        for contact in others:
            with contextlib.suppress(RedisError):
                return self._owners_known_to(contact)
        return self._owners_known_to(last)

    def _owners_known_to(self, contact: Address) -> list[Node]:
        (slots,) = self._node(contact).run([("CLUSTER", "SLOTS")], None)
        owners: list[Node] = []
        known = []
        for first, last, *holders in sorted(slots):
            # No host means the one that was asked.
            addresses = [(host.decode() if host else contact[0], at) for host, at, *_ in holders]
            if first == len(owners):
                owners += [self._node(addresses[0])] * (last - first + 1)
            known += addresses
        if len(owners) != REDIS_CLUSTER_HASH_SLOTS:
            raise RedisError("some of the cluster's slots have no primary")
        self._members = sorted(set(known))
        self._contacts = list(dict.fromkeys([contact, *known, *self._seeds]))
        return owners

    def _node(self, address: Address) -> Node:
        if address not in self._nodes:
            self._nodes[address] = Node(self._url, host=address[0], port=address[1])
        return self._nodes[address]


def _route(command: Command, owners: list[Node]) -> list[tuple[Node, Command]]:
    if command[0] in _FOR_EVERY_PRIMARY:
        return [(node, command) for node in set(owners)]
    parts = _for_each_key(command) if command[0] in ("MGET", "DEL") else [command]
    return [(owners[_slot(part)], part) for part in parts]


def _join(command: Command, replies: list[Any]) -> Any:
    if command[0] in ("MGET", "KEYS"):
        return [value for reply in replies for value in reply]
    return sum(replies) if command[0] == "DEL" else replies[0]


def _for_each_key(command: Command) -> list[Command]:
    if command[0] != "EVALSHA":
        return [(command[0], key) for key in command[1:]]
    end = 3 + int(command[2])
    return [(*command[:2], 1, key, *command[end:]) for key in command[3:end]]


def _slot(command: Command) -> int:
    key = command[3 if command[0] == "EVALSHA" else 1]
    return int(key_slot(key if isinstance(key, bytes) else str(key).encode()))
