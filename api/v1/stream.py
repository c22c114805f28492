"""`/v1/stream`: home and notifications as server-sent events."""

import random

import msgspec
from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework.request import Request

from accounts.cache import Viewer
from accounts.oauth.scopes import cover
from accounts.preferences.models import Context
from api.streams import admission
from api.v1 import notifications, present
from api.v1.view import View
from core.errors import Problem
from core.paging import cursors
from core.paging.cursors import Kind
from notifications.inbox import ShownNotification
from streaming import topics
from streaming.events import Delete, Edit, Event, Heartbeat, NewTweet, Reset
from streaming.position import MAX_NAMED, Position
from streaming.topics import Label, Topic
from tweets import filter_contexts

EVENTS = """Server-sent events, each with an `id` to resume from and JSON as its data:
`tweet` and `edit` (a `Tweet`), `delete` (a `TweetId`), `notification` (a `Notification`, if the
token has `read:notifications`) and `reset` (`{}`: events are missing, so load everything again)."""
RESUMING = [
    OpenApiParameter(
        "Last-Event-ID",
        str,
        OpenApiParameter.HEADER,
        description="The last `id` that was received.",
    ),
    OpenApiParameter("last_event_id", str, description="The same, if the header is absent."),
]

_encode = msgspec.json.Encoder().encode


class Stream(View):
    @extend_schema(
        operation_id="stream",
        summary="Your home and notifications, as they happen",
        parameters=RESUMING,
        responses={(200, admission.MEDIA_TYPE): OpenApiResponse({"type": "string"}, EVENTS)},
    )
    def get(self, request: Request) -> HttpResponse:
        assert self.grant
        kinds = [topics.Kind.HOME]
        if cover(self.grant.scopes, "read:notifications"):
            kinds.append(topics.Kind.NOTIFICATIONS)
        subscribed = tuple(Topic(kind, self.viewer.id) for kind in kinds)
        position = _position(request)
        return admission.accept(
            self, encode, {(): subscribed}, position=position, preamble=_retry()
        )

    def refuse(self, problem: Problem) -> HttpResponse:
        """A browser's EventSource gives up for good after any error, but not after a short stream.

        nginx.conf does the same while the stream process is down.
        """
        headers = self.request._request.headers
        is_browser = headers.get("Accept") == admission.MEDIA_TYPE and "Sec-Fetch-Mode" in headers
        if is_browser and problem.retry_after:
            return HttpResponse(_retry(problem.retry_after), content_type=admission.MEDIA_TYPE)
        return super().refuse(problem)


def encode(viewer: Viewer, label: Label, event: Event, position: Position | None) -> bytes | None:
    assert position
    match event:
        case NewTweet(shown) | Edit(shown):
            if not (left := filter_contexts.apply(viewer, Context.HOME, [shown])):
                return None
            name, data = b"edit" if isinstance(event, Edit) else b"tweet", present.encoded(left)[0]
        case Delete(tweet_id):
            name, data = b"delete", {"id": str(tweet_id)}
        case ShownNotification():
            name, data = b"notification", notifications.shape_of(event)
        case Reset():
            name, data = b"reset", {}
        case Heartbeat():  # No event, but it keeps a quiet stream's id fresh.
            return b"id: %s\n\n" % _id_of(position)
        case _:
            return None
    return b"id: %s\nevent: %s\ndata: %s\n\n" % (_id_of(position), name, _encode(data))


def _id_of(position: Position) -> bytes:
    return cursors.encode(Kind.STREAM, *position.as_keys()).encode()


def _position(request: Request) -> Position:
    header = request._request.headers.get("Last-Event-ID")
    if not (last_id := header or request.query_params.get("last_event_id")):
        return Position()
    field, sizes = "Last-Event-ID" if header else "last_event_id", range(1, 2 + MAX_NAMED)
    floor, *sent = cursors.decode(Kind.STREAM, last_id, sizes=sizes, field=field)
    return Position(floor, sent)


def _retry(seconds: int = 1) -> bytes:
    """Spread out, or a restart would bring every browser back at the same moment."""
    return b"retry: %d\n\n" % (1000 * seconds + random.randrange(2000))
