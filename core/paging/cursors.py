"""Opaque cursors: how the APIs and the pages write a position in a list. Services never see one.

Clients keep cursors across an upgrade, so neither the format nor a list's kind may change.
"""

import base64
import binascii
import struct
import zlib
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, TypeVar

from core.errors import Code, Problem, invalid
from core.paging.bounds import TOP, Bounds

P = TypeVar("P", bound=NamedTuple)


class Kind(StrEnum):
    HOME = "home"
    POLL = "poll"
    AUTHOR = "author"
    PUBLIC = "search.public"
    TAG = "search.tag"
    LATEST = "search.latest"
    TOP = "search.top"
    PEOPLE = "search.people"
    THREAD = "thread:{}"  # With the id of the tweet in focus.
    NOTIFICATIONS = "notifications"
    NOTIFICATIONS_POLL = "notifications.poll"
    STREAM = "stream"
    NOTICES = "notices"
    TOKENS = "tokens"
    FOLLOWS = "accounts.follow"
    FOLLOW_REQUESTS = "accounts.followrequest"
    BLOCKS = "accounts.block"
    MUTES = "accounts.mute"
    TWEETS = "tweets.tweet"
    LIKES = "tweets.like"
    BOOKMARKS = "tweets.bookmark"
    SCHEDULED = "tweets.scheduled"
    PREFERENCES = "preferences.{}"  # With what is listed, such as `filters`.
    DIRECTORY = "community.directory"
    IMPORTS = "transfer.import"
    EXPORTS = "transfer.export"
    EVENTS = "server.events"


@dataclass(frozen=True, slots=True)
class PageQuery:
    """A client's `cursor` and `limit`, for a list of one kind."""

    kind: str
    cursor: str | None
    limit: int = 20

    def bounds(self) -> Bounds:
        """For a list whose position is one key."""
        below = decode(self.kind, self.cursor)[0] if self.cursor else TOP
        return Bounds(below=below, limit=self.limit)

    def position(self, shape: type[P]) -> P | None:
        """For a list whose position is a named tuple. None asks for the first page."""
        if not self.cursor:
            return None
        size = len(shape._fields)
        return shape._make(decode(self.kind, self.cursor, sizes=range(size, size + 1)))

    def cursor_at(self, position: int | tuple[int, ...] | None) -> str | None:
        if position is None:
            return None
        return encode(self.kind, *(position if isinstance(position, tuple) else [position]))


def encode(kind: str, *keys: int) -> str:
    body = struct.pack(f">{len(keys)}q", *keys)
    return base64.urlsafe_b64encode(body + _checksum(kind, body)).rstrip(b"=").decode()


def decode(
    kind: str, cursor: str, *, sizes: range = range(1, 2), field: str = "cursor"
) -> tuple[int, ...]:
    """The keys in a cursor of this kind. Anyone can forge one, so treat them as user input."""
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
    # A damaged cursor, or one from another kind of list, must not be accepted by this one.
    return zlib.crc32(kind.encode() + body).to_bytes(4)


def _broken(field: str) -> Problem:
    reason = "This is not a cursor that this list gave out. Pass it back unchanged."
    return invalid(field, reason, code=Code.INVALID_CURSOR)
