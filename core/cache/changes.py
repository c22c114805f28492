"""The change log: the names of the records that were changed last, in a sorted set in Redis."""

import random
from collections.abc import Iterable, Sequence

from django.conf import settings

from core.cache.generation import Cache
from core.cache.redis import Command, Script

KEPT = 10_000
_TTL_SECONDS = 24 * 3600

_append = Script(__file__, "changes_append.lua")
_read = Script(__file__, "changes_read.lua")


def make(cache: Cache, commands: Sequence[Command], names: Iterable[str]) -> None:
    """Change records and then log their names, so that whoever reads the log sees the change."""
    append = _append([f"{cache.name}:changes"], KEPT, _TTL_SECONDS, *names)
    if settings.REDIS_CLUSTER:  # Its primaries would run their parts of one pipeline in any order.
        cache.run(commands)
        commands = []
    cache.run([*commands, append])


def read(cache: Cache, position: int) -> Command:
    """The reply is the new position, whether the log reaches back to the old, and the names."""
    return _read([f"{cache.name}:changes"], position, 1 + random.getrandbits(50), _TTL_SECONDS)
