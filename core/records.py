"""The object cache: small records that are loaded from Postgres and kept in Redis.

Whoever fills a key, reader or writer, takes a numbered ticket from it *before* reading Postgres,
and the key refuses a ticket older than the one that filled it last. Deleting or evicting the key
voids its tickets. So a slow fill can never put back what a later write has changed.
"""

import contextlib
import secrets
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any, Generic, TypeVar

import msgspec

from core import generation, metrics
from core.generation import Cache
from core.redis import RedisDown, Script

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

TTL_SECONDS = 24 * 3600
_HEADER_BYTES = 12  # See records_claim.lua.

_claim = Script(__file__, "records_claim.lua")
_store = Script(__file__, "records_store.lua")
_encode = msgspec.msgpack.Encoder().encode


class Records(Generic[K, V]):
    """One kind of record. `load` reads some from Postgres, leaving out those that don't exist."""

    def __init__(
        self, kind: str, shape: type[V], load: Callable[[Collection[K]], Mapping[K, V]]
    ) -> None:
        self._kind = kind
        self._decode = msgspec.msgpack.Decoder(shape).decode
        self._load = load

    def batch(self, keys: Iterable[K]) -> "Batch[K, V]":
        """Records to be filled in by `fetch`."""
        return Batch(self, list(keys))

    def get_many(self, keys: Iterable[K]) -> dict[K, V]:
        batch = self.batch(keys)
        fetch(batch)
        return batch

    def get(self, key: K) -> V | None:
        return self.get_many([key]).get(key)

    def refresh(self, *keys: K) -> None:
        """After a commit: reload these records, so that their readers stay warm."""
        generation.update(lambda cache: self._fill(cache, keys))

    def forget(self, *keys: K) -> None:
        """After a commit: drop these records, for their next reader to load."""
        if keys:
            generation.update(lambda cache: cache.run([("DEL", *self._names(cache, keys))]))

    def _names(self, cache: Cache, keys: Sequence[K]) -> list[str]:
        prefix = f"{cache.name}:{self._kind}:"
        return [f"{prefix}{key}" for key in keys]

    def _fill(self, cache: Cache, keys: Sequence[K]) -> Mapping[K, V]:
        names = self._names(cache, keys)
        nonce = secrets.token_bytes(4)
        tickets = cache.run([_claim([name], nonce) for name in names])
        loaded = self._load(keys)
        cache.run(
            [
                _store([name], ticket, _encode(loaded[key]) if key in loaded else b"", TTL_SECONDS)
                for key, name, ticket in zip(keys, names, tickets, strict=True)
            ]
        )
        return loaded

    def _read_through(self, keys: Sequence[K]) -> Mapping[K, V]:
        if cache := generation.for_reading():
            with contextlib.suppress(RedisDown):
                return self._fill(cache, keys)
        return self._load(keys)


class Batch(dict[K, V]):
    """After `fetch`, those of the wanted records that exist."""

    def __init__(self, records: Records[K, V], wanted: list[K]) -> None:
        self._records = records
        self._wanted = wanted

    def _complete(self, stored: Iterable[bytes | None]) -> None:
        decode = self._records._decode
        missing = []
        for key, value in zip(self._wanted, stored, strict=False):
            try:
                self[key] = decode(value[_HEADER_BYTES:] if value else b"")
            except msgspec.DecodeError:  # Absent, only claimed, or in another release's shape.
                missing.append(key)
        metrics.count_lookups(self._records._kind, wanted=len(self._wanted), missed=len(missing))
        if missing:
            self.update(self._records._read_through(missing))


def fetch(*batches: Batch[Any, Any]) -> None:
    """Fill the batches, in one round trip if the cache holds them all."""
    count = sum(len(batch._wanted) for batch in batches)
    if not count:
        return
    values: list[bytes | None] = [None] * count
    if cache := generation.for_reading():
        names = [name for b in batches for name in b._records._names(cache, b._wanted)]
        with contextlib.suppress(RedisDown):
            (values,) = cache.run([("MGET", *names)])
    stored = iter(values)
    for batch in batches:
        batch._complete(stored)
