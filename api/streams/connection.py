"""One client's connection, on the event loop: a request, and then its stream."""

import asyncio
import socket
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import cast

import h11
from django.http import HttpRequest, HttpResponse

from api.http import problems
from api.mastodon import answers
from api.streams import admission, requests, websocket
from api.streams.admission import Admission
from api.streams.places import Places
from api.streams.stats import Stats
from api.streams.websocket import WebSocket
from core.errors import Code, Problem
from streaming.hub import Hub

HEAD_SECONDS = 20
# A reader is dropped if this much is unsent when more is due, or if it takes nothing for a sweep.
MAX_UNSENT_BYTES = 2**18
_KERNEL_BUFFER_BYTES = 2**16


@dataclass
class Shared:
    hub: Hub
    places: Places
    stats: Stats
    # Takes a request, and whether it came by the private socket.
    respond: Callable[[HttpRequest, bool], "asyncio.Future[HttpResponse]"]
    connections: set["Connection"] = field(default_factory=set)


class Connection(asyncio.Protocol):
    __slots__ = (
        *("_address", "_admitted", "_answer", "_parser", "_shared", "_timer", "_transport"),
        *("_taken_at_sweep", "_websocket", "_written"),
    )

    def __init__(self, shared: Shared) -> None:
        self._shared = shared
        self._parser: h11.Connection | None = requests.new_parser()
        self._admitted: Admission | None = None
        self._answer = b""  # Held back until the hub has the stream.
        self._websocket: WebSocket | None = None
        self._written = 0
        self._taken_at_sweep: int | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        line = transport.get_extra_info("socket")
        line.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _KERNEL_BUFFER_BYTES)
        is_private = line.family == socket.AF_UNIX
        self._address = None if is_private else (transport.get_extra_info("peername") or "?")[0]
        loop = asyncio.get_running_loop()
        self._timer: asyncio.Handle | None = loop.call_later(HEAD_SECONDS, self._transport.abort)
        self._shared.connections.add(self)

    def connection_lost(self, error: Exception | None) -> None:
        self._stop_reading_head()
        self._shared.connections.discard(self)
        if (admitted := self._admitted) and admitted.stream and admitted.place:
            self._shared.hub.leave(admitted.stream)
            self._shared.places.give_back(admitted.place)
        self._admitted = None

    def data_received(self, data: bytes) -> None:
        if self._parser:
            self._read_head(self._parser, data)
        elif self._websocket and (admitted := self._admitted):
            assert admitted.stream
            assert admitted.interpret
            for message in self._websocket.receive(data):
                command = admitted.interpret(admitted.stream, message)
                self._shared.hub.subscribe(admitted.stream, *command)
            self._flush(self._websocket)

    @property
    def has_unsent(self) -> bool:
        return self._transport.get_write_buffer_size() > 0

    def start(self) -> None:
        answer, self._answer = self._answer, b""
        self._write(answer)
        if self._admitted and self._admitted.interpret:
            self._websocket = WebSocket()

    def send(self, messages: Sequence[bytes]) -> None:
        if self._answer or self._transport.is_closing():
            return
        self._shared.stats.messages += len(messages)
        if self._websocket:
            self._websocket.send(messages)
            self._flush(self._websocket)
        else:
            self._write(b"".join(messages))

    def end(self, reason: Problem) -> None:
        # Unanswered, it gets nginx's 503. And its reader may no longer be allowed what is unsent.
        if self._answer or self.has_unsent:
            self._transport.abort()
        elif self._websocket:
            self._websocket.close(reason)
            self._flush(self._websocket)
        else:
            self._transport.close()

    def sweep(self) -> None:
        """Drop a client that has taken nothing since the last sweep, or not answered its ping."""
        taken = self._written - self._transport.get_write_buffer_size()
        is_stalled = taken == self._taken_at_sweep
        self._taken_at_sweep = taken if self.has_unsent else None
        if is_stalled:
            self._drop()
        elif self._websocket and not self._transport.is_closing():
            if self._websocket.ping():
                self._flush(self._websocket)
            else:
                self._drop()

    def _read_head(self, parser: h11.Connection, data: bytes) -> None:
        try:
            parser.receive_data(data)
            head = parser.next_event()
        except h11.RemoteProtocolError:
            self._stop_reading_head()
            problem = Problem(Code.MALFORMED_REQUEST, "The request is not valid HTTP.")
            self._finish(problems.respond(problem))
            return
        if isinstance(head, h11.Request):
            self._stop_reading_head()
            asked = Admission(self, self._shared.places)
            request = requests.for_django(head, self._address)
            request.META[admission.ENVIRON_KEY] = asked
            answered = self._shared.respond(request, self._address is None)
            answered.add_done_callback(lambda done: self._take_answer(head, asked, done))

    def _stop_reading_head(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._parser = self._timer = None

    def _take_answer(
        self, head: h11.Request, asked: Admission, done: "asyncio.Future[HttpResponse]"
    ) -> None:
        is_joining = False
        try:
            if done.cancelled() or self._transport.is_closing():
                return
            response = done.result()
            if asked.stream is None or response.status_code != 200:
                self._finish(response, with_body=head.method != b"HEAD")
                return
            if asked.interpret:
                self._answer = websocket.handshake(head, response["X-Request-Id"])
            else:
                self._answer = requests.head_of(response) + response.content
            self._admitted, is_joining = asked, True
            self._shared.hub.join(asked.stream)
        except Problem as problem:
            self._finish(answers.error(problem))
        finally:
            if not is_joining:
                self._transport.close()
                if asked.place:
                    self._shared.places.give_back(asked.place)

    def _finish(self, response: HttpResponse, *, with_body: bool = True) -> None:
        response["Content-Length"] = len(response.content)
        self._write(requests.head_of(response) + (response.content if with_body else b""))
        self._transport.close()

    def _flush(self, open_socket: WebSocket) -> None:
        self._write(open_socket.output())
        if not open_socket.is_open:
            self._transport.close()

    def _write(self, data: bytes) -> None:
        if self._transport.get_write_buffer_size() > MAX_UNSENT_BYTES:
            self._drop()
        elif data and not self._transport.is_closing():
            self._written += len(data)
            self._transport.write(data)

    def _drop(self) -> None:
        self._shared.stats.dropped += 1
        self._transport.abort()
