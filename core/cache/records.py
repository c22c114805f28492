"""The object cache: small records that are loaded from Postgres and kept in Redis.

Whoever fills a key, reader or writer, takes a numbered ticket from it *before* reading Postgres,
and the key refuses a ticket older than the one that filled it last. Deleting or evicting the key
voids its tickets. So a slow fill can never put back what a later write has changed.

Each record carries the version of its shape, and any other version is a miss. Releases share the
keys, so a write by either invalidates what the other reads.
"""

import contextlib
import secrets
import zlib
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from itertools import compress
from typing import Any, Generic, TypeVar

import msgspec

from core import metrics
from core.cache import changes, generation, local
from core.cache.generation import Cache
from core.cache.redis import Command, RedisDown, Script

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

TTL_SECONDS = 24 * 3600
_HEADER_BYTES = 12  # See records_claim.lua.

_DECODED_BYTES = 400  # What a small record's objects take, beyond their content.

_claim = Script(__file__, "records_claim.lua")
_store = Script(__file__, "records_store.lua")
_encode = msgspec.msgpack.Encoder().encode


class Records(Generic[K, V]):
    """One kind of record. `load` reads some from Postgres, leaving out those that don't exist."""

    def __init__(
        self,
        kind: str,
        shape: type[V],
        load: Callable[[Collection[K]], Mapping[K, V]],
        *,
        is_kept_encoded: bool = False,
    ) -> None:
        """`is_kept_encoded` is for sets of ids, which decode to ten times their size."""
        self._is_kept_encoded = is_kept_encoded
        self._kind = kind
        self._version = _version_of(shape)
        self._decode = msgspec.msgpack.Decoder(shape).decode
        # A request needs its viewer twice: to guess what to prefetch, and then for certain.
        self._decode_kept = lru_cache(maxsize=16)(self._decode)
        self._load = load

    def batch(self, keys: Iterable[K]) -> "Batch[K, V]":
        """Records to be filled in by `fetch` or `refresh`."""
        return Batch(self, list(keys))

    def get_many(self, keys: Iterable[K]) -> dict[K, V]:
        batch = self.batch(keys)
        fetch(batch)
        return batch

    def get(self, key: K) -> V | None:
        return self.get_many([key]).get(key)

    def from_postgres(self, keys: Collection[K]) -> Mapping[K, V]:
        """For a reader who has seen a commit that its writer may not have carried to the cache."""
        return self._load(keys) if keys else {}

    def refresh(self, *keys: K) -> None:
        """After a commit: reload these records, so that their readers stay warm."""
        refresh(self.batch(keys))

    def forget(self, *keys: K) -> None:
        """After a commit: drop these records, for their next reader to load."""
        if keys:
            generation.update(partial(self._delete, keys))

    def unverified(self, key: K) -> V | None:
        """What the process cache has, which may be stale. Only for guessing what to prefetch."""
        value = local.process.shelf(self._kind).get(key)
        return self._decode_kept(value) if type(value) is bytes else value

    def _delete(self, keys: Sequence[K], cache: Cache) -> None:
        changes.make(cache, [("DEL", *self._names(cache, keys))], _logged([self.batch(keys)]))

    def _names(self, cache: Cache, keys: Sequence[K]) -> list[str]:
        prefix = f"{cache.name}:{self._kind}:"
        return [f"{prefix}{key}" for key in keys]

    def _read_through(self, keys: Sequence[K]) -> Mapping[K, V]:
        if cache := generation.for_reading():
            with contextlib.suppress(RedisDown):
                cache.run(_reload(cache, [batch := self.batch(keys)]))
                return batch
        return self._load(keys)


class Batch(dict[K, V]):
    """After `fetch`, those of the wanted records that exist."""

    def __init__(self, records: Records[K, V], wanted: list[K]) -> None:
        self._records = records
        self._wanted = wanted

    def _recall(self) -> None:
        """Take what the process cache has, and go on wanting only the rest."""
        records, wanted = self._records, self._wanted
        values: list[Any] = list(map(local.process.shelf(records._kind).get, wanted))
        if records._is_kept_encoded:
            values = [value and records._decode_kept(value) for value in values]
        self.update(compress(zip(wanted, values, strict=True), values))
        self._wanted = [] if all(values) else [key for key in wanted if key not in self]
        if self:
            metrics.count_lookups(records._kind, hits=len(self))

    def _complete(self, stored: Iterable[bytes | None], read_after: int | None) -> None:
        records = self._records
        start = _HEADER_BYTES + len(records._version)
        found, missing = {}, []
        for key, value in zip(self._wanted, stored, strict=False):
            if value and value[_HEADER_BYTES:start] == records._version:
                found[key] = encoded = value[start:]
                self[key] = records._decode(encoded)
            else:  # Absent, only claimed, or in another release's shape.
                missing.append(key)
        metrics.count_lookups(records._kind, hits=len(found), misses=len(missing))
        if missing:
            self.update(records._read_through(missing))
        if read_after is not None and local.process.is_taking:
            found.update((key, _encode(self[key])) for key in missing if key in self)
            local.process.keep(records._kind, map(self._entry, found.items()), read_after)

    def _entry(self, found: tuple[K, bytes]) -> tuple[K, object, int]:
        key, encoded = found
        if self._records._is_kept_encoded:
            return key, encoded, len(encoded)
        # A string with one emoji takes four bytes a character.
        return key, self[key], _DECODED_BYTES + 2 * len(encoded)

    def _reload(self) -> list[bytes]:
        """From Postgres. Returns what to store for each wanted key."""
        self.update(self._records._load(self._wanted) if self._wanted else {})
        version = self._records._version
        return [version + _encode(self[key]) if key in self else b"" for key in self._wanted]


def fetch(*batches: Batch[Any, Any]) -> None:
    """Fill the batches, in one round trip at most if the cache holds them all."""
    if (read_after := local.tick.get()) is not None:
        for batch in batches:
            if batch._wanted:
                batch._recall()
    if not (short := [batch for batch in batches if batch._wanted]):
        return
    values: list[bytes | None] = [None] * sum(len(batch._wanted) for batch in short)
    if cache := generation.for_reading():
        with contextlib.suppress(RedisDown):
            (values,) = cache.run([("MGET", *_names_of(cache, short))])
    stored = iter(values)
    for batch in short:
        batch._complete(stored, read_after)


def refresh(*batches: Batch[Any, Any]) -> None:
    """`Records.refresh` for several kinds, in the same two round trips."""
    generation.update(lambda cache: changes.make(cache, _reload(cache, batches), _logged(batches)))


def _version_of(shape: type) -> bytes:
    """A hash of the fields' names and types, so that nobody has to remember to raise it."""
    fields = repr(msgspec.inspect.type_info(shape)).encode()
    # MessagePack never uses 0xC1, so release 1, which expects no version, takes it for a miss.
    return b"\xc1" + zlib.crc32(fields).to_bytes(4)


def _reload(cache: Cache, batches: Sequence[Batch[Any, Any]]) -> list[Command]:
    """Take tickets and fill the batches from Postgres. Returns the commands that store them."""
    names = _names_of(cache, batches)
    nonce = secrets.token_bytes(4)
    tickets = cache.run([_claim([name], nonce) for name in names])
    values = [value for batch in batches for value in batch._reload()]
    # No ticket comes from a part of a cluster that is out of use.
    entries = [entry for entry in zip(names, tickets, values, strict=True) if entry[1]]
    return [_store([name], ticket, value, TTL_SECONDS) for name, ticket, value in entries]


def _logged(batches: Sequence[Batch[Any, Any]]) -> list[str]:
    return [f"{batch._records._kind}:{key}" for batch in batches for key in batch._wanted]


def _names_of(cache: Cache, batches: Sequence[Batch[Any, Any]]) -> list[str]:
    names = []
    for batch in batches:
        names += batch._records._names(cache, batch._wanted)
    return names
