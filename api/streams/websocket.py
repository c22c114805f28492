"""A WebSocket's handshake and frames, without any I/O."""

from collections.abc import Iterator, Sequence

import h11
from websockets.datastructures import Headers
from websockets.frames import CloseCode, Frame, Opcode
from websockets.http11 import Request
from websockets.protocol import State
from websockets.server import ServerProtocol

from core.errors import Code, Problem

MAX_MESSAGE_BYTES = 4096
MAX_FRAMES_A_BEAT = 500


def handshake(head: h11.Request, request_id: str) -> bytes:
    """The answer that accepts it. No compression is agreed, as that costs each connection most."""
    headers = Headers((name.decode(), value.decode("latin-1")) for name, value in head.headers)
    # A browser fails unless its subprotocol, which is its token, is sent back.
    server = ServerProtocol(select_subprotocol=lambda _, offered: next(iter(offered), None))
    response = server.accept(Request("/", headers))
    if response.status_code != 101:
        # Not the library's own words, which may quote a header that holds a token.
        raise Problem(Code.MALFORMED_REQUEST, "This is not a valid WebSocket handshake (RFC 6455).")
    response.headers["X-Request-Id"] = request_id
    return response.serialize()


class WebSocket:
    __slots__ = ("_frames", "_parts", "_protocol")

    def __init__(self) -> None:
        self._protocol = ServerProtocol(state=State.OPEN, max_size=MAX_MESSAGE_BYTES)
        self._parts = b""
        self._frames = 1  # Received since the last ping.

    @property
    def is_open(self) -> bool:
        return self._protocol.state is State.OPEN

    def receive(self, data: bytes) -> Iterator[bytes]:
        """The messages that this completes."""
        self._protocol.receive_data(data)
        for frame in self._protocol.events_received():
            assert isinstance(frame, Frame)
            self._frames += 1
            if self._frames > MAX_FRAMES_A_BEAT:
                self.close(Problem(Code.RATE_LIMITED, "Too many messages."))
                return
            if frame.opcode in (Opcode.TEXT, Opcode.BINARY, Opcode.CONT):
                self._parts += frame.data
                if frame.fin:
                    message, self._parts = self._parts, b""
                    yield message

    def send(self, messages: Sequence[bytes]) -> None:
        for message in messages:
            self._protocol.send_text(message)

    def ping(self) -> bool:
        """False if nothing has come since the last."""
        has_answered, self._frames = self._frames > 0, 0
        self._protocol.send_ping(b"")
        return has_answered

    def close(self, reason: Problem) -> None:
        if self.is_open:
            is_passing = reason.code is Code.UNAVAILABLE
            code = CloseCode.TRY_AGAIN_LATER if is_passing else CloseCode.POLICY_VIOLATION
            self._protocol.send_close(code, reason.detail)

    def output(self) -> bytes:
        return b"".join(self._protocol.data_to_send())
