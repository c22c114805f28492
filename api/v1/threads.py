from django.http import HttpResponse
from msgspec import Struct
from rest_framework.request import Request

from accounts.cache import Viewer
from accounts.preferences.models import Context
from api.http.paging import page_request
from api.http.responses import json
from api.v1 import present, shapes
from api.v1.schema import operation
from api.v1.view import View
from core.paging.cursors import Kind
from tweets import filter_contexts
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
        ancestors = [_present(self.viewer, entry) for entry in thread.ancestors]
        descendants = [_present(self.viewer, entry) for entry in thread.descendants]
        return json(ThreadPage(ancestors, descendants, asked.cursor_at(thread.next)))


def _present(viewer: Viewer, entry: reading.Entry) -> shapes.Tweet | shapes.Gone:
    if isinstance(entry, reading.Placeholder):
        return _gone(entry.id, entry.reply_to)
    for shown in filter_contexts.apply(viewer, Context.THREAD, [entry]):
        return present.tweet(shown)
    parent = entry.tweet.reply_to  # A filter hides it, and its replies still need their place.
    return _gone(entry.tweet.id, parent.id if parent else None)


def _gone(tweet_id: int, reply_to: int | None) -> shapes.Gone:
    return shapes.Gone(str(tweet_id), str(reply_to) if reply_to else None, unavailable=True)
