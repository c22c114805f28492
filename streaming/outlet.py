"""Handing messages over to the event loop, which alone may touch the connections."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from accounts.cache import ANONYMOUS
from core import outages
from core.errors import Problem, unavailable
from streaming.delivery import Delivery, Messages
from streaming.events import Event
from streaming.streams import Registry, Stream
from streaming.topics import Label

log = logging.getLogger(__name__)

# Runs a function on the event loop and waits for it, so that no queue builds up in between.
OnLoop = Callable[[Callable[[], None]], None]


class Outlet:
    def __init__(self, registry: Registry, on_loop: OnLoop) -> None:
        self._registry, self._on_loop = registry, on_loop

    def start(self, streams: Sequence[Stream]) -> None:
        def start() -> None:
            for stream in streams:
                stream.peer.start()

        self._on_loop(start)

    def deliver(self, work: Delivery, streams: Iterable[Stream]) -> None:
        messages: Messages = {}
        try:
            work.compose([each for each in streams if each in self._registry], messages)
        finally:
            self._send(messages)
            self.drop(work.failed)

    def announce(self, streams: Iterable[Stream], event: Event, label: Label = ()) -> None:
        """For an event that shows nothing, and so is the same for any viewer."""
        encoded = ((each, each.encode(ANONYMOUS, label, event, each.position)) for each in streams)
        self._send({stream: [message] for stream, message in encoded if message})

    @contextmanager
    def dropping_on_error(self, stream: Stream) -> Iterator[None]:
        """For one stream's queued work, which would otherwise be retried ahead of all others'."""
        try:
            yield
        except Exception as error:
            if outages.is_outage(error):
                raise
            log.exception("Could not serve a stream of account %s", stream.user_id)
            self.drop([stream])

    def drop(self, streams: Iterable[Stream]) -> None:
        """End streams whose readers should come back."""
        self.end(dict.fromkeys(streams, unavailable("Connect again.")))

    def end(self, reasons: Mapping[Stream, Problem]) -> None:
        def end() -> None:
            for stream, reason in reasons.items():
                stream.peer.end(reason)

        for stream in reasons:
            self._registry.remove(stream)
        if reasons:
            self._on_loop(end)

    def _send(self, messages: Messages) -> None:
        def send() -> None:
            for stream, encoded in messages.items():
                stream.peer.send(encoded)

        if messages:
            self._on_loop(send)
