"""Windows: the newest tweet ids of a home or an author, in a Redis sorted set.

A window is unfiltered and has no gaps: it is complete from its oldest member up. Nothing is ever
taken out but by trimming, so it is either full or ends with `BEGINNING`.

Scores are doubles and cannot tell neighbouring Snowflakes apart. So every score is 0, and members
sort themselves: each is an id in eight bytes, inverted so that the newest comes first.
"""

import secrets
import struct
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from django.conf import settings

from core.cache.generation import Cache
from core.cache.redis import Command, Script

CAP = 800
# A window that is not read for this long expires, and fan-out skips its reader.
TTL_SECONDS = 30 * 24 * 3600
BUILD_SECONDS = 10
# The id that closes a window to say that there is nothing older.
BEGINNING = 0

_KEYS_A_READ = 50  # Redis serves nobody else while a script runs.
_ALL_ONES = 2**64 - 1
_INVERTED = bytes(reversed(range(256)))

_read = Script(__file__, "windows_read.lua")
_deliver = Script(__file__, "windows_deliver.lua")
_begin = Script(__file__, "windows_begin.lua")
_finish = Script(__file__, "windows_finish.lua")


def home_key(cache: Cache, user_id: int) -> str:
    return f"{cache.name}:{{{_bucket(user_id)}}}home:{user_id}"


def author_key(cache: Cache, user_id: int) -> str:
    """The window that feeds merge in. Unlike a profile's, it has no imported tweets."""
    return f"{cache.name}:{{{_bucket(user_id)}}}author:{user_id}"


def profile_key(cache: Cache, user_id: int) -> str:
    return f"{cache.name}:{{{_bucket(user_id)}}}profile:{user_id}"


def read(keys: Sequence[str], before: int, count: int) -> list[Command]:
    """The commands that find the newest `count` ids below `before`, for `slices_in`.

    The busiest window should come first, so that less is read from the others.
    """
    size = 1 if settings.REDIS_CLUSTER else _KEYS_A_READ
    bound = b"(" + _member(before)
    return [
        _read(keys[at : at + size], bound, count, TTL_SECONDS) for at in range(0, len(keys), size)
    ]


def slices_in(replies: Sequence[list[bytes | None] | None]) -> list[list[int] | None]:
    """The ids from each key, without gaps. None for a window that is missing or out of reach."""
    return [_ids_in(members) for reply in replies for members in reply or [None]]


def peek(cache: Cache, key: str) -> list[int] | None:
    """The whole window, without keeping it alive."""
    (members,) = cache.run([("ZRANGE", key, 0, -1)])
    is_built = members and not members[0].startswith(b"\0")
    return _ids_in(b"".join(members) if is_built else None)


def deliver(cache: Cache, keys: Iterable[str], tweet_id: int) -> None:
    """Add a tweet to those of the windows that exist."""
    buckets = defaultdict(list)
    for key in keys:
        buckets[key.partition("}")[0]].append(key)
    if buckets:
        cache.run([_deliver(bucket, _member(tweet_id), CAP) for bucket in buckets.values()])


def build(
    cache: Cache, keys: Sequence[str], load: Callable[[list[str]], Mapping[str, list[int]]]
) -> None:
    """Build the windows that nobody has built or is building. `load` gives their newest `CAP`.

    A marker opens each window to deliveries before Postgres is read, so no tweet falls between.
    """
    marker = b"\0" + secrets.token_bytes(8)
    opened = cache.run([_begin([key], marker, BUILD_SECONDS) for key in keys])
    if ours := [key for key, is_ours in zip(keys, opened, strict=True) if is_ours]:
        for key, ids in load(ours).items():
            members = b"".join(map(_member, [*ids, BEGINNING][:CAP]))
            cache.run([_finish([key], marker, members, CAP, TTL_SECONDS)])


def _ids_in(members: bytes | None) -> list[int] | None:
    if members is None:
        return None
    return list(struct.unpack(f">{len(members) // 8}Q", members.translate(_INVERTED)))


def _member(tweet_id: int) -> bytes:
    return (_ALL_ONES - tweet_id).to_bytes(8)


def _bucket(user_id: int) -> int:
    # One script call may touch only keys with one hash tag. A Snowflake's low bits are mostly
    # zero, so multiply them through before taking six.
    return (user_id * 0x9E3779B97F4A7C15 & _ALL_ONES) >> 58
