"""The process cache: records, and what is made from them, kept in a web process's own memory.

A request may use it only after `catch_up` has read the change log and dropped what that names. So
whatever was acknowledged before the request began holds, as if the request had read Redis. When the
log does not reach back far enough, or the generation changes, the cache is emptied.
"""

import contextlib
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextvars import ContextVar
from itertools import islice
from typing import Any

import msgspec
from django.conf import settings

from core.cache import changes, generation, prefetch
from core.cache.generation import Cache
from core.cache.prefetch import Pipeline
from core.cache.redis import RedisDown

# What Python spends on an entry, apart from its value: a key, a size, and their places in dicts.
ENTRY_BYTES = 200
_JSON_KEY_BYTES = 300  # Its key may be all that keeps a changed record in memory.

_MOST_REMEMBERED = 100
# A cache that needs room again this soon is too small for its load, and would lose what it takes
# before it is asked for it. So it takes nothing for as long.
_THRASHING_SECONDS = 0.1

_encode = msgspec.json.Encoder().encode


class Shelf(dict[Any, Any]):
    """The entries of one kind, oldest first."""

    def __init__(self) -> None:
        self.sizes: dict[Hashable, int] = {}
        self.size = 0

    def drop(self, key: Hashable) -> None:
        self.pop(key, None)
        self.size -= self.sizes.pop(key, 0)


class ProcessCache:
    def __init__(self) -> None:
        self.shelves: dict[str, Shelf] = {}
        self._lock = threading.Lock()
        self._cache: Cache | None = None
        self._position = 0
        # Ticks count the times that entries were dropped, and `_dropped` has the latest names.
        self._tick = self._emptied_at = 0
        self._dropped: deque[frozenset[str]] = deque(maxlen=64)
        self._evicted_at = self._closed_until = 0.0

    def shelf(self, kind: str) -> Shelf:
        found = self.shelves.get(kind)
        return self.shelves.setdefault(kind, Shelf()) if found is None else found

    def catch_up(self, cache: Cache, also: Sequence[Pipeline]) -> int | None:
        """Returns the present tick, or None if the cache may not be used."""
        with self._lock:
            if cache != self._cache:
                self._empty()
                self._cache, self._position = cache, 0
            tick, position = self._tick, self._position
        log, *rest = cache.run([changes.read(cache, position), *(c for each in also for c in each)])
        replies = iter(rest)
        prefetch.replies.set({each: list(islice(replies, len(each))) for each in also})
        if log is None:  # Its part of a cluster is out of use.
            return None
        top, is_complete, names = log
        with self._lock:
            if self._emptied_at > tick:  # By another thread, whose reading of the log stands.
                return self._tick if cache == self._cache else None
            if not is_complete:
                self._empty()
                self._position = top
            elif top > self._position:
                self._drop(frozenset(map(bytes.decode, names)))
                self._position = top
            return self._tick

    @property
    def is_taking(self) -> bool:
        return time.monotonic() >= self._closed_until

    def keep(
        self, kind: str, entries: Iterable[tuple[Any, Any, int]], read_after: int | None = None
    ) -> None:
        """Add keys, values and sizes that were read after a tick, but none that changed since."""
        with self._lock:
            missed = 0 if read_after is None else self._tick - read_after
            if missed > len(self._dropped):  # Also if it has been emptied.
                return
            changed = frozenset[str]().union(*islice(reversed(self._dropped), missed))
            shelf = self.shelf(kind)
            for key, value, size in entries:
                if key not in shelf and not (changed and f"{kind}:{key}" in changed):
                    shelf[key], shelf.sizes[key] = value, size + ENTRY_BYTES
                    shelf.size += size + ENTRY_BYTES
            self._make_room()

    def _drop(self, names: frozenset[str]) -> None:
        self._tick += 1
        self._dropped.append(names)
        if len(names) > _MOST_REMEMBERED:
            self._dropped.clear()  # Fills that are under way are then not kept.
        for name in names:
            kind, _, key = name.partition(":")
            self.shelf(kind).drop(key)
            if key.isdecimal():
                self.shelf(kind).drop(int(key))

    def _empty(self) -> None:
        self.shelves = {}
        self._tick = self._emptied_at = self._tick + 1
        self._dropped.clear()
        self._closed_until = 0.0

    def _make_room(self) -> None:
        """The oldest tenth of the largest kind goes, so that a hit need not be recorded."""
        shelves = list(self.shelves.values())
        while sum(shelf.size for shelf in shelves) > settings.PROCESS_CACHE_MB * 2**20:
            if (now := time.monotonic()) < self._evicted_at + _THRASHING_SECONDS:
                self._closed_until = now + _THRASHING_SECONDS
            self._evicted_at = now
            largest = max(shelves, key=lambda shelf: shelf.size)
            for key in list(islice(largest, 1 + len(largest) // 10)):
                largest.drop(key)


process = ProcessCache()
# Set while a request that has caught up is being served.
tick: ContextVar[int | None] = ContextVar("tick", default=None)


def catch_up(expect: Callable[[Cache], Sequence[Pipeline]]) -> None:
    """Let this request use the process cache, and prefetch what it will read, in one round trip.

    Only for a request that changes nothing. It must call `finish` when it ends.
    """
    cache = generation.for_reading()
    if cache and cache.is_logged and settings.PROCESS_CACHE_MB:
        with contextlib.suppress(RedisDown):
            tick.set(process.catch_up(cache, expect(cache)))


def finish() -> None:
    tick.set(None)
    prefetch.replies.set(None)


def as_json(kind: str, keys: Sequence[Any], present: Callable[[Any], object]) -> list[Any]:
    """`present(key)` for each, encoded. It must depend on the key alone, so cannot go stale."""
    if tick.get() is None or not process.is_taking:
        return list(map(present, keys))
    found: list[Any] = list(map(process.shelf(kind).get, keys))
    new = []
    for at, key in enumerate(keys):
        if found[at] is None:
            # A copy, because the encoder leaves spare room in what it returns.
            found[at] = msgspec.Raw(bytes(memoryview(_encode(present(key)))))
            new.append((key, found[at], len(found[at]) + _JSON_KEY_BYTES))
    if new:
        process.keep(kind, new)
    return found
