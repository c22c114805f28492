"""Where a timeline's candidate ids come from: windows as far as they reach, then Postgres."""

import contextlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from accounts.cache import Viewer
from core import replicas
from core.cache import generation
from core.cache.generation import Cache
from core.cache.redis import RedisDown
from core.paging.cursors import TOP
from timelines import horizon, queries, windows

# Bounds a cold read. Until all of a reader's celebrities have windows, Postgres serves the page.
MAX_BUILDS_A_READ = 50


@dataclass(frozen=True, slots=True)
class Batch:
    ids: list[int]  # Newest first, with no gaps.
    is_last: bool


class Candidates:
    """The tweets of some authors, unfiltered."""

    def __init__(self, *, reader: Viewer | None, merged: Collection[int]) -> None:
        self._reader = reader
        self._merged = merged
        self.horizon: int | None = None  # For a home: as it stood before the first batch was read.

    @classmethod
    def of_home(cls, reader: Viewer) -> "Candidates":
        return cls(reader=reader, merged=reader.merging)

    @classmethod
    def of_author(cls, author_id: int) -> "Candidates":
        return cls(reader=None, merged=[author_id])

    def below(self, before: int, count: int) -> Batch:
        if cache := generation.for_reading():
            with contextlib.suppress(RedisDown):
                if batch := self._from_windows(cache, before, count):
                    return batch
        self._settle_horizon()
        if before == TOP:
            return self._from_postgres(before, count)
        return replicas.exact(lambda: self._from_postgres(before, count))

    def _from_postgres(self, before: int, count: int) -> Batch:
        if reader := self._reader:
            ids = queries.newest([reader.id, *reader.following], count, before)
        else:
            (author_id,) = self._merged
            ids = queries.on_profile(author_id, count, before)
        return Batch(ids, is_last=len(ids) < count)

    def _from_windows(self, cache: Cache, before: int, count: int) -> Batch | None:
        key_of = windows.author_key if self._reader else windows.profile_key
        authors = {key_of(cache, author): author for author in self._merged}
        keys = [windows.home_key(cache, self._reader.id), *authors] if self._reader else [*authors]
        reads = [windows.read(key, before, count) for key in keys]
        published, *replies = cache.run([("GET", horizon.key(cache)), *reads])
        if self.horizon is None and published:
            self.horizon = int(published)
        missing = [key for key, reply in zip(keys, replies, strict=True) if reply is None]
        if missing or (self._reader and self.horizon is None):
            self._settle_horizon()
            self._build(cache, missing[:MAX_BUILDS_A_READ], authors)
            replies = cache.run(reads)
        return _merge([windows.ids_in(reply) for reply in replies], count)

    def _settle_horizon(self) -> None:
        if self._reader and self.horizon is None:
            self.horizon = horizon.publish()

    def _build(self, cache: Cache, keys: Sequence[str], authors: dict[str, int]) -> None:
        def load(ours: list[str]) -> dict[str, list[int]]:
            if self._reader is None:
                return {key: queries.on_profile(authors[key], windows.CAP) for key in ours}
            ids = {}
            if author_ids := [authors[key] for key in ours if key in authors]:
                for author, newest in queries.newest_of_each(author_ids, windows.CAP).items():
                    ids[windows.author_key(cache, author)] = newest
            if (home := windows.home_key(cache, self._reader.id)) in ours:
                # From Postgres, not the cached viewer, which may predate the follow that made
                # this build necessary.
                pushed = queries.pushed_authors(self._reader.id, self._merged)
                ids[home] = queries.newest(pushed, windows.CAP)
            return ids

        if keys:
            windows.build(cache, keys, load)


def _merge(slices: Sequence[list[int] | None], count: int) -> Batch | None:
    """The slices as one, down to where all of them are complete. None if one has nothing to say."""
    merged: list[int] = []
    floor = windows.BEGINNING
    for ids in slices:
        if not ids:
            return None
        merged += ids
        floor = max(floor, ids[-1])
    merged.sort(reverse=True)  # Quick, as the slices are in order.
    newest = dict.fromkeys(merged[: 2 * (count + 1)])  # No tweet is in more than two windows.
    complete = [i for i in newest if i >= floor and i != windows.BEGINNING]
    return Batch(complete[:count], is_last=floor == windows.BEGINNING and len(complete) <= count)
