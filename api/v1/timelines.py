from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request

from api.http.paging import page_request
from api.http.responses import json
from api.v1 import present, shapes
from api.v1.schema import operation
from api.v1.view import View
from core.paging import cursors
from core.paging.bounds import TOP
from core.paging.cursors import Kind
from timelines import authors, feed, home

SINCE = OpenApiParameter(
    "since",
    str,
    description="An earlier `poll_cursor`. A poll may repeat a tweet, and never skips one.",
)


class Home(View):
    @operation("home_timeline", "You and those you follow", shapes.Home, parameters=[SINCE])
    def get(self, request: Request) -> HttpResponse:
        asked = page_request(request, Kind.HOME)
        start = home_position(asked.cursor, request.query_params.get("since"))
        page, polled_to = home.Home(self.viewer).read(start, asked.limit, viewer_as_of=self.began)
        tweets = [present.tweet(shown) for shown in page.items]
        rest = page.next
        next_cursor = asked.cursor_at(rest and (rest.before, rest.since, *rest.held))
        return json(shapes.Home(tweets, next_cursor, cursors.encode(Kind.POLL, polled_to)))


class UserTimeline(View):
    public = ("GET",)

    @operation("user_timeline", "An account's tweets, replies and retweets", shapes.TweetList)
    def get(self, request: Request, user_id: int) -> HttpResponse:
        asked = page_request(request, Kind.AUTHOR)
        return json(present.tweets(authors.read(self.viewer, user_id, asked.bounds()), asked))


def home_position(cursor: str | None, poll_cursor: str | None) -> feed.Position:
    polled_to = cursors.decode(Kind.POLL, poll_cursor, field="since")[0] if poll_cursor else 0
    if not cursor:
        return feed.Position(TOP, polled_to)
    before, since, *held = cursors.decode(Kind.HOME, cursor, sizes=range(2, 3 + feed.REPEAT_SPAN))
    return feed.Position(before, max(since, polled_to), tuple(held))
