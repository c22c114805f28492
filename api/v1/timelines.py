from django.http import HttpResponse
from django.utils.functional import cached_property
from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request

from accounts.cache import Viewer
from api.http.paging import page_request
from api.http.responses import json
from api.v1 import present, shapes
from api.v1.schema import operation
from api.v1.view import View
from core.cache.generation import Cache
from core.cache.prefetch import Pipeline
from core.paging import cursors
from core.paging.bounds import TOP
from core.paging.cursors import Kind, PageQuery
from timelines import authors, feed, home

SINCE = OpenApiParameter(
    "since",
    str,
    description="An earlier `poll_cursor`. A poll may repeat a tweet, and never skips one.",
)


class Home(View):
    @cached_property
    def asked(self) -> tuple[PageQuery, feed.Position]:
        page = page_request(self.request, Kind.HOME)
        return page, home_position(page.cursor, self.request.query_params.get("since"))

    def expected_reads(self, cache: Cache, viewer: Viewer) -> Pipeline:
        page, start = self.asked
        return home.Home(viewer).first_read(cache, start, page.limit)

    @operation("home_timeline", "You and those you follow", shapes.Home, parameters=[SINCE])
    def get(self, request: Request) -> HttpResponse:
        asked, start = self.asked
        page, polled_to = home.Home(self.viewer).read(start, asked.limit, viewer_as_of=self.began)
        rest = page.next
        next_cursor = asked.cursor_at(rest and (rest.before, rest.since, *rest.held))
        return json(
            shapes.Home(
                present.encoded(page.items), next_cursor, cursors.encode(Kind.POLL, polled_to)
            )
        )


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
