"""On a Redis Cluster, a generation is retired a primary at a time, so that the rest stay in use.

Each slot has an epoch, which its keys carry, and which goes through the same steps as a generation:
it is retired, and a new one begins once nobody trusts the old.
"""

import functools
import secrets
from collections.abc import Collection
from itertools import groupby

import msgspec
from redis.crc import REDIS_CLUSTER_HASH_SLOTS

FIRST_EPOCH = ""  # Its keys are as on a single server.


class Shards(msgspec.Struct, frozen=True):
    """As Postgres keeps them, in JSON."""

    generation: str
    primaries: frozenset[str]  # The processes that have had every write to their live slots.
    runs: tuple[tuple[str | None, int], ...] = ((FIRST_EPOCH, REDIS_CLUSTER_HASH_SLOTS),)
    step: int = 0  # So that no two states are alike, though a primary fails twice.

    def retiring(self, slots: Collection[int]) -> "Shards":
        return self._with(slots, None, self.primaries)

    def beginning(self, slots: Collection[int], primaries: frozenset[str]) -> "Shards":
        return self._with(slots, secrets.token_urlsafe(4), primaries)

    def _with(
        self, slots: Collection[int], epoch: str | None, primaries: frozenset[str]
    ) -> "Shards":
        new = (epoch if slot in slots else old for slot, old in enumerate(epochs(self)))
        runs = tuple((each, len(list(run))) for each, run in groupby(new))
        return (
            self if runs == self.runs else Shards(self.generation, primaries, runs, self.step + 1)
        )


@functools.lru_cache(maxsize=4)
def epochs(shards: Shards) -> list[str | None]:
    """By slot. None for a slot that is retired."""
    return [epoch for epoch, count in shards.runs for _ in range(count)]


def in_epoch(key: str, epoch: str) -> str:
    """The key stays in its slot, as only what is between braces is hashed."""
    if epoch == FIRST_EPOCH:
        return key
    return f"{key}~{epoch}" if "{" in key else f"{{{key}}}~{epoch}"


def encode(shards: Shards) -> str:
    return msgspec.json.encode(shards, order="deterministic").decode()


def decode(stored: str, generation: str) -> Shards | None:
    shards = msgspec.json.decode(stored, type=Shards) if stored else None
    return shards if shards and shards.generation == generation else None
