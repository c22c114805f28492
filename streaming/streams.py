"""An open stream, and the index of them all."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from accounts.cache import Grant, Viewer
from core.errors import Problem
from streaming.events import Event
from streaming.position import Position
from streaming.topics import Kind, Label, Topic


class Peer(Protocol):
    """A client's connection. Its methods must be called on the event loop."""

    @property
    def has_unsent(self) -> bool: ...

    def start(self) -> None:
        """Answer the request. Whatever happens from now on will reach the client."""

    def send(self, messages: Sequence[bytes]) -> None: ...

    def end(self, reason: Problem) -> None: ...


class Encoder(Protocol):
    def __call__(
        self, viewer: Viewer, label: Label, event: Event, position: Position | None, /
    ) -> bytes | None:
        """An API's message for the event, or None if it has none."""


@dataclass(slots=True, eq=False)
class Stream:
    peer: Peer
    encode: Encoder
    grant: Grant
    token_digest: str
    subscriptions: dict[Label, tuple[Topic, ...]] = field(default_factory=dict)
    position: Position | None = None  # Only if it can resume.
    is_live: bool = False  # It is offered each new change. Not while it replays older ones.
    preferences_version: int | None = None
    filters_hash: int = 0

    @property
    def user_id(self) -> int:
        return self.grant.user_id


class Registry:
    def __init__(self) -> None:
        self.by_user: dict[int, list[Stream]] = {}
        # The inner dicts stand in for sets, and are smaller.
        self._by_topic: dict[Kind, dict[int, dict[Stream, None]]] = {kind: {} for kind in Kind}

    def __contains__(self, stream: Stream) -> bool:
        return stream in self.by_user.get(stream.user_id, ())

    def all(self) -> list[Stream]:
        return [stream for streams in self.by_user.values() for stream in streams]

    def keys(self, kind: Kind) -> Collection[int]:
        """Those that have a subscriber."""
        return self._by_topic[kind].keys()

    def subscribers(self, topic: Topic) -> Iterable[Stream]:
        return self._by_topic[topic.kind].get(topic.key, ())

    def add(self, stream: Stream) -> None:
        self.by_user.setdefault(stream.user_id, []).append(stream)
        self._index(stream)

    def remove(self, stream: Stream) -> None:
        if stream in self:
            self._unindex(stream)
            self.by_user[stream.user_id].remove(stream)
            if not self.by_user[stream.user_id]:
                del self.by_user[stream.user_id]

    def set_subscription(self, stream: Stream, label: Label, topics: Sequence[Topic]) -> None:
        """Without topics, it ends the subscription."""
        self._unindex(stream)
        if topics:
            stream.subscriptions[label] = tuple(topics)
        else:
            stream.subscriptions.pop(label, None)
        self._index(stream)

    def _index(self, stream: Stream) -> None:
        for kind, key in _topics_of(stream):
            self._by_topic[kind].setdefault(key, {})[stream] = None

    def _unindex(self, stream: Stream) -> None:
        for kind, key in _topics_of(stream):
            del self._by_topic[kind][key][stream]
            if not self._by_topic[kind][key]:
                del self._by_topic[kind][key]


def _topics_of(stream: Stream) -> set[Topic]:
    return {topic for topics in stream.subscriptions.values() for topic in topics}
