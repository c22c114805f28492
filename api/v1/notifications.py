from typing import Annotated

from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter
from msgspec import Meta, Struct
from rest_framework.request import Request

from accounts.preferences.models import Context
from api.http import fields, parsing
from api.http.forms import Form
from api.http.paging import page_request
from api.http.responses import json
from api.v1 import present, shapes
from api.v1.schema import operation
from api.v1.view import View
from core.errors import invalid
from core.paging import cursors
from core.paging.bounds import TOP, Bounds
from core.paging.cursors import Kind, PageQuery
from notifications import inbox
from notifications.models import Type
from tweets.filter_contexts import narrowed

TYPES = OpenApiParameter(
    "types",
    {"type": "array", "items": {"type": "string", "enum": Type.values}},
    style="form",
    explode=False,
    description="List and count only these types.",
)
SINCE = OpenApiParameter(
    "since", str, description="An earlier `poll_cursor`. A poll never skips a notification."
)
UnreadCount = Annotated[int, Meta(ge=0, le=inbox.MAX_UNREAD)]


class NotifiedAction(Struct):
    """What a moderator did."""

    id: shapes.Id
    kind: str
    reason: str


class Notification(Struct, gc=False):
    id: shapes.Id
    type: Annotated[str, Meta(extra_json_schema={"enum": Type.values})]
    created_at: shapes.Time
    read: bool
    actor: shapes.User | None
    tweet: shapes.Tweet | None
    action: NotifiedAction | None


class NotificationList(Struct):
    data: list[Notification]
    next_cursor: shapes.NextCursor
    poll_cursor: Annotated[str, Meta(description="Pass the first page's as `since` to poll.")]
    unread_count: UnreadCount


class Unread(Struct):
    unread_count: UnreadCount


class MarkRead(Form):
    up_to = fields.Id(
        required=False,
        allow_null=True,
        help_text="The newest notification that was seen. By default, all that have arrived.",
    )


class Notifications(View):
    @operation(
        "list_notifications", "Your notifications", NotificationList, parameters=[TYPES, SINCE]
    )
    def get(self, request: Request) -> HttpResponse:
        types, asked = _types(request), page_request(request, Kind.NOTIFICATIONS)
        bounds = _bounds(asked, request.query_params.get("since"))
        page, polled_to = inbox.poll(self.viewer, bounds, types)
        data = [shape_of(shown) for shown in page.items]
        unread_count = inbox.unread_count(self.viewer, types)
        rest = (page.next, bounds.above) if page.next and bounds.above else page.next
        poll_cursor = cursors.encode(Kind.NOTIFICATIONS_POLL, polled_to)
        return json(NotificationList(data, asked.cursor_at(rest), poll_cursor, unread_count))


class Read(View):
    @operation("read_notifications", "Mark your notifications read", Unread, takes=MarkRead)
    def post(self, request: Request) -> HttpResponse:
        up_to = parsing.body(request, MarkRead).get("up_to")
        inbox.mark_read(self.viewer, TOP if up_to is None else up_to)
        return json(Unread(inbox.unread_count(self.viewer)))


def _bounds(asked: PageQuery, since: str | None) -> Bounds:
    """The cursors of a poll carry its `since`, so that its later pages end where it should."""
    above = cursors.decode(Kind.NOTIFICATIONS_POLL, since, field="since") if since else (0,)
    keys = cursors.decode(asked.kind, asked.cursor, sizes=range(1, 3)) if asked.cursor else (TOP,)
    return Bounds(above=max(above + keys[1:]), below=keys[0], limit=asked.limit)


def _types(request: Request) -> frozenset[Type]:
    names = {name.strip() for name in ",".join(request.query_params.getlist("types")).split(",")}
    names.discard("")
    if not names.issubset(Type.values):
        raise invalid("types", f"Give some of these, with commas: {', '.join(Type.values)}.")
    return frozenset(map(Type, names)) or inbox.ALL_TYPES


def shape_of(shown: inbox.ShownNotification) -> Notification:
    action = shown.action
    return Notification(
        id=str(shown.id),
        type=shown.type.value,
        created_at=shown.created_at,
        read=shown.read,
        actor=present.user(shown.actor) if shown.actor else None,
        tweet=present.tweet(narrowed(Context.NOTIFICATIONS, shown.tweet)) if shown.tweet else None,
        action=NotifiedAction(str(action.id), action.kind, action.reason) if action else None,
    )
