from collections.abc import Callable

from django.http import HttpResponse, QueryDict
from django.utils.functional import cached_property
from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request

from accounts.cache import Viewer
from accounts.preferences.models import Context
from api.http.paging import page_query, page_request
from api.http.params import Params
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
from timelines.lists import ListFeed
from tweets import filter_contexts
from tweets.cache import CachedTweet

SINCE = OpenApiParameter(
    "since",
    str,
    description="An earlier `poll_cursor`. A poll may repeat a tweet, and never skips one.",
)


NARROWING = [
    OpenApiParameter("replies", bool, default=True, description="`false` leaves replies out."),
    OpenApiParameter("retweets", bool, default=True, description="`false` leaves retweets out."),
    OpenApiParameter("media", bool, default=False, description="`true`: only tweets with media."),
]


class FeedView(View):
    @cached_property
    def asked(self) -> tuple[PageQuery, feed.Position]:
        return feed_query(self.request.query_params)

    def page_of(self, timeline: feed.Feed) -> HttpResponse:
        return json(feed_page(timeline, *self.asked, self.began))


class Home(FeedView):
    def expected_reads(self, cache: Cache, viewer: Viewer) -> Pipeline:
        page, start = self.asked
        return home.Home(viewer).first_read(cache, start, page.limit)

    @operation("home_timeline", "You and those you follow", shapes.Home, parameters=[SINCE])
    def get(self, request: Request) -> HttpResponse:
        return self.page_of(home.Home(self.viewer))


class ListTimeline(FeedView):
    @operation("list_timeline", "The members of a list of yours", shapes.Home, parameters=[SINCE])
    def get(self, request: Request, list_id: int) -> HttpResponse:
        return self.page_of(ListFeed(self.viewer, list_id))


class UserTimeline(View):
    public = ("GET",)

    @operation(
        "user_timeline",
        "An account's tweets, replies and retweets",
        shapes.TweetList,
        parameters=NARROWING,
    )
    def get(self, request: Request, user_id: int) -> HttpResponse:
        asked = page_request(request, Kind.AUTHOR)
        page = authors.read(self.viewer, user_id, asked.bounds(), _narrowing(request))
        return json(present.filtered(self.viewer, Context.ACCOUNT, page, asked))


def _narrowing(request: Request) -> Callable[[CachedTweet], bool] | None:
    query = Params(request.query_params)
    no_replies, no_retweets = query.flag("replies") is False, query.flag("retweets") is False
    only_media = query.flag("media")

    def wanted(tweet: CachedTweet) -> bool:
        if (no_replies and tweet.reply_to) or (no_retweets and tweet.retweet_of):
            return False
        return bool(tweet.media) or not only_media

    return wanted if no_replies or no_retweets or only_media else None


def feed_query(query: QueryDict) -> tuple[PageQuery, feed.Position]:
    page = page_query(query, Kind.HOME)
    return page, home_position(page.cursor, query.get("since"))


def feed_page(
    timeline: feed.Feed, asked: PageQuery, start: feed.Position, began: float
) -> shapes.Home:
    page, polled_to = timeline.read(start, asked.limit, viewer_as_of=began)
    shown, rest = filter_contexts.apply(timeline.viewer, Context.HOME, page.items), page.next
    next_cursor = asked.cursor_at(rest and (rest.before, rest.since, *rest.held))
    return shapes.Home(present.encoded(shown), next_cursor, cursors.encode(Kind.POLL, polled_to))


def home_position(cursor: str | None, poll_cursor: str | None) -> feed.Position:
    polled_to = cursors.decode(Kind.POLL, poll_cursor, field="since")[0] if poll_cursor else 0
    if not cursor:
        return feed.Position(TOP, polled_to)
    before, since, *held = cursors.decode(Kind.HOME, cursor, sizes=range(2, 3 + feed.REPEAT_SPAN))
    return feed.Position(before, max(since, polled_to), tuple(held))
