"""Pages, and the opaque cursors that lead from one to the next."""

import base64
import binascii
import struct
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.db.models import QuerySet

from core.errors import Code, Problem, invalid

T = TypeVar("T")

TOP = 2**63 - 1  # Above every key, so "before TOP" is the start of a list.


@dataclass(frozen=True, slots=True)
class Page(Generic[T]):
    items: list[T]
    next_cursor: str | None


@dataclass(frozen=True, slots=True)
class PageRequest:
    cursor: str | None = None
    limit: int = 20

    def before(self, kind: str) -> int:
        """The key at which a list of this kind goes on."""
        return TOP if self.cursor is None else decode(kind, self.cursor)[0]

    def cut(self, kind: str, rows: Sequence[T], key: Callable[[T], int]) -> Page[T]:
        """The page out of `rows`, which were fetched with one to spare."""
        items = list(rows[: self.limit])
        return Page(items, encode(kind, key(items[-1])) if len(rows) > self.limit else None)

    def values(self, rows: QuerySet[Any], field: str) -> Page[int]:
        """One id column of a page of `rows`, which go by their own ids, highest first."""
        kind = rows.model._meta.label_lower
        rows = rows.filter(id__lt=self.before(kind)).order_by("-id")
        pairs = list(rows.values_list("id", field)[: self.limit + 1])
        page = self.cut(kind, pairs, lambda pair: pair[0])
        return Page([value for _, value in page.items], page.next_cursor)


def encode(kind: str, *keys: int) -> str:
    body = struct.pack(f">{len(keys)}q", *keys)
    return base64.urlsafe_b64encode(body + _checksum(kind, body)).rstrip(b"=").decode()


def decode(
    kind: str, cursor: str, *, sizes: range = range(1, 2), field: str = "cursor"
) -> tuple[int, ...]:
    """The keys in a cursor of this kind. It is no secret, so callers take them as any input."""
    try:
        raw = base64.b64decode(cursor + "=" * (-len(cursor) % 4), b"-_", validate=True)
    except (binascii.Error, ValueError):
        raise _broken(field) from None
    body, checksum = raw[:-4], raw[-4:]
    count, spare = divmod(len(body), 8)
    if spare or count not in sizes or checksum != _checksum(kind, body):
        raise _broken(field)
    keys = struct.unpack(f">{count}q", body)
    if min(keys) < 0:
        raise _broken(field)
    return keys


def _checksum(kind: str, body: bytes) -> bytes:
    # A damaged cursor, or one from another kind of list, must not pass for a place in this one.
    return zlib.crc32(kind.encode() + body).to_bytes(4)


def _broken(field: str) -> Problem:
    reason = "This is not a cursor that this list gave out. Pass it back unchanged."
    return invalid(field, reason, code=Code.INVALID_CURSOR)
