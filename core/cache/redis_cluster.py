"""Redis Cluster, as one server.

redis-py's cluster client follows a failover by itself, and would read from a replica that has
missed a delete. Here a command goes only to the processes that its generation trusts.
"""

import contextlib
import hashlib
import re
import time
from collections import defaultdict
from collections.abc import Collection, Container, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot
from redis.exceptions import AskError, RedisError, TryAgainError

from core.cache.redis_node import Command, Node, info_field
from core.cache.shards import FIRST_EPOCH, Shards, epochs, in_epoch

Address = tuple[str, int]

_MAX_REDIRECTS = 5
_SURVEY_SECONDS = 1
_FOR_EVERY_PRIMARY = ("FLUSHDB", "KEYS")


class PartlyDown(RedisError):
    """One primary cannot be used, which says nothing of the others."""


@dataclass(frozen=True, slots=True)
class _Layout:
    owners: list[Node]  # By slot.
    # Of the primaries that answer: `run_id` and `master_replid`, as a process that lost its role
    # and won it back has a new history.
    names: dict[Node, str]
    surveyed_at: float
    shards: Shards | None  # As they were when it was surveyed.

    @property
    def identity(self) -> str:
        parts = {part for name in list(self.names.values()) for part in name.split()}
        return hashlib.sha256(" ".join(sorted(parts)).encode()).hexdigest()

    def slots_of(self, nodes: Container[Node]) -> set[int]:
        return {slot for slot, owner in enumerate(self.owners) if owner in nodes}


class Cluster:
    """A command with several keys must mean the same as one command for each."""

    def __init__(self, url: str, seeds: Sequence[Address]) -> None:
        self._url = url
        self._nodes: dict[Address, Node] = {}
        self._seeds = self._contacts = list(seeds)
        self._members: list[Address] = []
        self._layout: _Layout | None = None

    def identify(self) -> str:
        return self._survey(self._layout.shards if self._layout else None).identity

    def members(self) -> list[Address]:
        """The primaries, and the replicas that could take their places."""
        self._find_owners()
        return self._members

    def run(self, commands: Sequence[Command], server: str | None) -> list[Any]:
        """Every primary concerned must answer."""
        layout, missed = self._current(None), set[int]()
        if server not in (None, layout.identity) and server != (layout := self._survey()).identity:
            raise RedisError("the cluster's primaries have changed")
        trusted = None if server is None else frozenset(layout.names.values())
        replies = self._run(commands, layout, trusted, None, missed)
        if missed:
            raise PartlyDown("one of the cluster's primaries is unavailable")
        return replies

    def run_where_possible(
        self, commands: Sequence[Command], shards: Shards, missed: set[int]
    ) -> list[Any]:
        """A command whose slot is retired or out of reach gets None, and its slot is `missed`."""
        return self._run(commands, self._current(shards), shards.primaries, epochs(shards), missed)

    def slots_beside(self, slots: Collection[int]) -> set[int]:
        """All that their primaries have."""
        layout = self._layout or self._survey()
        return layout.slots_of({layout.owners[slot] for slot in slots})

    def trusting(self, generation: str, server: str) -> Shards:
        """The shards of a generation that began on the primaries that `server` names."""
        layout = self._survey()
        if layout.identity != server:
            raise PartlyDown("the cluster's primaries have changed")
        return Shards(generation, frozenset(layout.names.values()))

    def next_step(self, shards: Shards) -> tuple[Shards, bool]:
        """What the shards should become, and whether that begins an epoch."""
        layout = self._current(None)
        names = frozenset(layout.names.values())
        newcomers = {
            node for node, name in list(layout.names.items()) if name not in shards.primaries
        }
        if not newcomers and None not in dict(shards.runs):
            return shards, False
        # A newcomer may have old copies of keys that were on their way to its predecessor.
        stale = layout.slots_of(newcomers) | (self._migrating(layout) if newcomers else set())
        if (retired := shards.retiring(stale)) != shards:
            return retired, False
        slots = {slot for slot in layout.slots_of(layout.names) if epochs(shards)[slot] is None}
        is_whole = set(layout.owners) <= set(layout.names)
        kept = names if is_whole else names | shards.primaries
        return (shards.beginning(slots, kept), True) if slots else (shards, False)

    def _run(
        self,
        commands: Sequence[Command],
        layout: _Layout,
        trusted: frozenset[str] | None,
        epoch_of: Sequence[str | None] | None,
        missed: set[int],
    ) -> list[Any]:
        run_ids = None if trusted is None else {name.split()[0] for name in trusted}
        parts = [_split(command, layout.owners) for command in commands]
        replies: list[list[Any]] = [[None] * len(each) for each in parts]
        batches: dict[Node, list[tuple[int, int, int, Command]]] = defaultdict(list)
        for i, split in enumerate(parts):
            for j, (slot, part) in enumerate(split):
                node, epoch = layout.owners[slot], epoch_of[slot] if epoch_of else FIRST_EPOCH
                name = layout.names.get(node)
                if epoch is None or name is None or (trusted is not None and name not in trusted):
                    missed.add(slot)
                else:
                    batches[node].append((i, j, slot, _in_epoch(part, epoch)))
        sent = {node: [each[-1] for each in batch] for node, batch in batches.items()}
        for node, answers in _exchange(sent, run_ids).items():
            if answers is None:
                layout.names.pop(node, None)  # Until the next survey, nobody waits for it.
            for at, (i, j, slot, part) in enumerate(batches[node]):
                try:
                    reply = PartlyDown() if answers is None else answers[at]
                    replies[i][j] = self._follow(part, reply, run_ids)
                except RedisError:
                    missed.add(slot)
        return [_join(command, each) for command, each in zip(commands, replies, strict=True)]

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

    def _current(self, shards: Shards | None) -> _Layout:
        """A worker has no poller to survey for it."""
        layout = self._layout
        if layout is None or time.monotonic() > layout.surveyed_at + _SURVEY_SECONDS:
            return self._survey(shards)
        return layout if shards in (None, layout.shards) else self._survey(shards)

    def _survey(self, shards: Shards | None = None) -> _Layout:
        owners = self._find_owners()
        asked: list[Command] = [("INFO", "server", "replication")]
        names = {}
        for node, answers in _exchange(dict.fromkeys(owners, asked), None).items():
            if answers and isinstance(info := answers[0], bytes) and b"role:master" in info:
                names[node] = f"{info_field(info, 'run_id')} {info_field(info, 'master_replid')}"
        if not names:
            raise RedisError("none of the cluster's primaries answers")
        layout = self._layout = _Layout(owners, names, time.monotonic(), shards)
        return layout

    def _migrating(self, layout: _Layout) -> set[int]:
        tables = [node.run([("CLUSTER", "NODES")], None)[0] for node in list(layout.names)]
        return {int(slot) for table in tables for slot in re.findall(rb"\[(\d+)->-", table)}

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


def _exchange(
    batches: Mapping[Node, list[Command]], run_ids: Container[str] | None
) -> dict[Node, list[Any] | None]:
    """With all the nodes at once. None for one that failed."""
    awaited, answers = {}, dict[Node, list[Any] | None].fromkeys(batches)
    for node, batch in batches.items():
        with contextlib.suppress(RedisError):
            awaited[node] = node.send(batch, run_ids)
    for node, receive in awaited.items():
        with contextlib.suppress(RedisError):
            answers[node] = receive()
    return answers


def _split(command: Command, owners: list[Node]) -> list[tuple[int, Command]]:
    """Commands for one slot each."""
    if command[0] in _FOR_EVERY_PRIMARY:
        return [(owners.index(node), command) for node in set(owners)]
    parts = _for_each_key(command) if command[0] in ("MGET", "DEL") else [command]
    return [(_slot(part), part) for part in parts]


def _join(command: Command, replies: list[Any]) -> Any:
    if command[0] in ("MGET", "KEYS"):
        return [value for reply in replies for value in ([None] if reply is None else reply)]
    return sum(filter(None, replies)) if command[0] == "DEL" else replies[0]


def _in_epoch(command: Command, epoch: str) -> Command:
    if epoch == FIRST_EPOCH:
        return command
    start, end = (3, 3 + int(command[2])) if command[0] == "EVALSHA" else (1, 2)
    keys = [in_epoch(str(key), epoch) for key in command[start:end]]
    return (*command[:start], *keys, *command[end:])


def _for_each_key(command: Command) -> list[Command]:
    if command[0] != "EVALSHA":
        return [(command[0], key) for key in command[1:]]
    end = 3 + int(command[2])
    return [(*command[:2], 1, key, *command[end:]) for key in command[3:end]]


def _slot(command: Command) -> int:
    key = command[3 if command[0] == "EVALSHA" else 1]
    return int(key_slot(key if isinstance(key, bytes) else str(key).encode()))
