"""The stack's own two Redis servers: the cache and the broker."""

from importlib.resources import files
from pathlib import Path
from typing import Literal

import redis

from twitter.stack.folder import DataFolder, Endpoint, write_private
from twitter.stack.ports import LOOPBACK
from twitter.stack.program import Program


def url(endpoint: Endpoint) -> str:
    return f"redis://:{endpoint.password}@{LOOPBACK}:{endpoint.port}/0"


def prepare(
    role: Literal["cache", "broker"], folder: DataFolder, bin_dir: Path, endpoint: Endpoint
) -> Program:
    home = folder.path / role
    home.mkdir(mode=0o700, exist_ok=True)
    shared = (files("twitter.stack") / f"redis-{role}.conf").read_text()
    # In a file, because anyone can read a process's arguments.
    local = f"bind {LOOPBACK}\nport {endpoint.port}\nrequirepass {endpoint.password}\n"
    write_private(home / "redis.conf", f"{shared}\n{local}")
    return Program(
        name=role,
        command=[bin_dir / "redis-server", "redis.conf"],
        cwd=home,
        env={},
        is_ready=lambda process: _answers(endpoint),
    )


def _answers(endpoint: Endpoint) -> bool:
    try:
        with redis.Redis.from_url(url(endpoint), socket_timeout=1) as client:
            return bool(client.ping())
    except redis.RedisError:
        return False
