"""How a view opens a stream.

The stream process runs each request through Django like any other, so tokens, scopes, rate limits,
CORS, errors and the access log are the same. A view that agrees leaves the stream in the request.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from django.http import HttpRequest, HttpResponse

from accounts.auth import keys
from api.http.view import BaseView
from api.streams.places import Place, Places
from core.errors import unavailable
from streaming.position import Position
from streaming.streams import Encoder, Peer, Stream
from streaming.topics import Label, Topic

ENVIRON_KEY = "twite.stream"
MEDIA_TYPE = "text/event-stream"

# What a WebSocket's message asks for, as the arguments of `Hub.subscribe`.
Command = tuple[Label, Callable[[], Sequence[Topic]]]
Interpreter = Callable[[Stream, bytes], Command]


@dataclass(slots=True)
class Admission:
    peer: Peer
    places: Places
    stream: Stream | None = None
    place: Place | None = None
    interpret: Interpreter | None = None  # For a WebSocket.


def of(request: HttpRequest) -> Admission:
    admission: Admission | None = request.META.get(ENVIRON_KEY)
    if admission is None:
        raise unavailable("Streams are not running here. The server needs `twite stream`.")
    return admission


def accept(
    view: BaseView,
    encode: Encoder,
    subscriptions: dict[Label, tuple[Topic, ...]],
    *,
    position: Position | None = None,
    interpret: Interpreter | None = None,
    preamble: bytes = b"",
) -> HttpResponse:
    """The start of the answer. With `interpret`, the connection becomes a WebSocket."""
    request = view.request._request
    admission, token = of(request), view.sent_token(request)
    assert view.grant
    assert token
    if request.method == "GET":
        place = view.viewer.id, view.address
        admission.places.take(place)
        admission.place, admission.interpret = place, interpret
        digest = keys.digest(token)
        admission.stream = Stream(
            admission.peer, encode, view.grant, digest, subscriptions, position
        )
    # The second is for an nginx of the operator's own.
    view.headers.update({"Cache-Control": "private, no-store", "X-Accel-Buffering": "no"})
    return HttpResponse(preamble, content_type=MEDIA_TYPE)
