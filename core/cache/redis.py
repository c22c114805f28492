"""The cache's Redis: one call a round trip, scripts, and a breaker."""

import contextlib
import functools
import hashlib
import logging
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from redis.exceptions import RedisError

from core.cache.redis_cluster import Cluster, PartlyDown
from core.cache.redis_node import SCRIPTS, Node
from core.cache.redis_node import Argument as Argument
from core.cache.redis_node import Command as Command

log = logging.getLogger(__name__)

ROOM_BYTES = 2**20

_down_since: float | None = None


class RedisDown(Exception):
    """Redis did not answer, refused a command, or is not the process that was expected."""


class Script:
    """The Lua file `name`, which lies beside `module_file`. Calling it gives a command."""

    def __init__(self, module_file: str, name: str) -> None:
        source = Path(module_file).with_name(name).read_text()
        self._sha = hashlib.sha1(source.encode(), usedforsecurity=False).hexdigest()
        SCRIPTS.append(source)

    def __call__(self, keys: Sequence[str], *args: Argument) -> Command:
        return ("EVALSHA", self._sha, len(keys), *keys, *args)


def round_trip(commands: Sequence[Command], *, server: str | None = None) -> list[Any]:
    """Pipeline `commands`, which must be safe to repeat, and return their raw replies.

    With `server`, they go only to the Redis that `probe` knows by that name.
    """
    try:
        return _redis().run(commands, server)
    except RedisError as error:
        raise _open_breaker(error) from error


@contextlib.contextmanager
def cluster() -> Iterator[Cluster]:
    """For what only a cluster can do, behind the same breaker."""
    found = _redis()
    assert isinstance(found, Cluster)
    try:
        yield found
    except RedisError as error:
        raise _open_breaker(error) from error


def probe() -> str | None:
    """A name for Redis that changes with a restart, if it takes writes. This closes the breaker."""
    try:
        server = _redis().identify()
        with contextlib.suppress(PartlyDown):
            _redis().run([("SET", "probe", 1, "EX", 60)], server)
    except RedisError as error:
        _open_breaker(error)
        return None
    global _down_since
    if _down_since is not None:
        _down_since = None
        log.warning("Redis answers again")
    return server


def has_room() -> bool:
    """A full Redis that cannot evict takes a small write now and then, and refuses the next."""
    try:
        round_trip([("SETRANGE", "room", ROOM_BYTES, "."), ("SET", "room", 1, "EX", 60)])
    except RedisDown:
        return False
    return True


def is_down() -> bool:
    """The breaker: true from a failure until the next good probe. Readers skip Redis meanwhile."""
    return _down_since is not None


def went_down_after(moment: float) -> bool:
    """Is the breaker open, and did it open after this monotonic time?"""
    since = _down_since
    return since is not None and since > moment


def _open_breaker(error: RedisError) -> RedisDown:
    global _down_since
    if _down_since is None and not isinstance(error, PartlyDown):
        _down_since = time.monotonic()
        log.warning("Redis is unavailable, so Postgres serves reads: %s", error)
    return RedisDown(str(error))


@functools.cache
def _redis() -> Node | Cluster:
    if not settings.REDIS_URL:
        raise ImproperlyConfigured("Set REDIS_URL to the cache that the web servers use.")
    if settings.REDIS_CLUSTER:
        return Cluster(settings.REDIS_URL, settings.REDIS_CLUSTER)
    return Node(settings.REDIS_URL)
