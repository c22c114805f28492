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
from core.paging.bounds import TOP
from core.paging.cursors import Kind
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
    @operation("list_notifications", "Your notifications", NotificationList, parameters=[TYPES])
    def get(self, request: Request) -> HttpResponse:
        types, asked = _types(request), page_request(request, Kind.NOTIFICATIONS)
        page = inbox.page(self.viewer, asked.bounds(), types)
        data = [_present(shown) for shown in page.items]
        unread_count = inbox.unread_count(self.viewer, types)
        return json(NotificationList(data, asked.cursor_at(page.next), unread_count))


class Read(View):
    @operation("read_notifications", "Mark your notifications read", Unread, takes=MarkRead)
    def post(self, request: Request) -> HttpResponse:
        up_to = parsing.body(request, MarkRead).get("up_to")
        inbox.mark_read(self.viewer, TOP if up_to is None else up_to)
        return json(Unread(inbox.unread_count(self.viewer)))


def _types(request: Request) -> frozenset[Type]:
    names = {name.strip() for name in ",".join(request.query_params.getlist("types")).split(",")}
    names.discard("")
    if not names.issubset(Type.values):
        raise invalid("types", f"Give some of these, with commas: {', '.join(Type.values)}.")
    return frozenset(map(Type, names)) or inbox.ALL_TYPES


def _present(shown: inbox.ShownNotification) -> Notification:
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
