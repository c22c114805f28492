"""Replies that a request fetched with its first round trip, for commands that it sends later."""

from collections.abc import Sequence
from contextvars import ContextVar
from typing import Any

from core.cache.redis import Command

Pipeline = tuple[Command, ...]

replies: ContextVar[dict[Pipeline, list[Any]] | None] = ContextVar("prefetched", default=None)


def take(commands: Sequence[Command]) -> list[Any] | None:
    waiting = replies.get()
    return waiting.pop(tuple(commands), None) if waiting else None
