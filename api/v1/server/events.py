from typing import Annotated

from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter
from msgspec import Meta, Struct
from rest_framework.request import Request

from api.http.paging import page_query
from api.http.responses import json
from api.v1.schema import operation
from api.v1.server.view import ServerView
from core.errors import Code
from core.paging import cursors
from core.paging.cursors import Kind
from eventfeed import reading
from eventfeed.shapes import Event, present

DEFAULT_LIMIT = 100

PAGING = [
    OpenApiParameter(
        "cursor", str, description="The last `next_cursor`. Without one, the oldest event is first."
    ),
    OpenApiParameter(
        "limit",
        {"type": "integer", "minimum": 1, "default": DEFAULT_LIMIT},
        description=f"A page holds at most {reading.BATCH:,}, whatever is asked.",
    ),
]


class EventList(Struct):
    data: list[Event]
    next_cursor: Annotated[str, Meta(description="Never null: poll with it.")]


class Events(ServerView):
    @operation(
        "server_events",
        "What has happened, oldest first",
        EventList,
        parameters=PAGING,
        refusals={Code.CURSOR_EXPIRED: "Events after the cursor are gone. They are kept 7 days."},
    )
    def get(self, request: Request) -> HttpResponse:
        asked = page_query(
            request.query_params, Kind.EVENTS, default=DEFAULT_LIMIT, most=reading.BATCH
        )
        start = cursors.decode(Kind.EVENTS, asked.cursor)[0] if asked.cursor else None
        entries, end = reading.after(start, asked.limit)
        return json(EventList(list(map(present, entries)), cursors.encode(Kind.EVENTS, end)))
