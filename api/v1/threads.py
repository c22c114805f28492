from django.http import HttpResponse
from msgspec import Struct
from rest_framework.request import Request

from api.http.paging import page_request
from api.http.responses import json
from api.v1 import present, shapes
from api.v1.schema import operation
from api.v1.view import View
from core.paging.cursors import Kind
from tweets.store.reply_tree import Position
from tweets.threads import reading


class ThreadPage(Struct):
    """The nearest 100 ancestors and a page of descendants, both oldest first."""

    ancestors: list[shapes.TweetOrGone]
    data: list[shapes.TweetOrGone]
    next_cursor: shapes.NextCursor


class Thread(View):
    public = ("GET",)

    @operation("get_thread", "What a tweet answers, and the replies below it", ThreadPage)
    def get(self, request: Request, tweet_id: int) -> HttpResponse:
        reader = reading.Reader(self.viewer, tweet_id)
        asked = page_request(request, Kind.THREAD.format(reader.focus.id))
        thread = reader.read(asked.limit, asked.position(Position))
        ancestors = [_present(entry) for entry in thread.ancestors]
        descendants = [_present(entry) for entry in thread.descendants]
        return json(ThreadPage(ancestors, descendants, asked.cursor_at(thread.next)))


def _present(entry: reading.Entry) -> shapes.Tweet | shapes.Gone:
    if isinstance(entry, reading.Placeholder):
        reply_to = str(entry.reply_to) if entry.reply_to else None
        return shapes.Gone(id=str(entry.id), reply_to=reply_to, unavailable=True)
    return present.tweet(entry)
