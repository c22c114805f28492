from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request

from api.http.paging import page_request
from api.http.responses import json
from api.v1 import present, shapes
from api.v1.schema import operation
from api.v1.view import View
from timelines import authors, home

SINCE = OpenApiParameter(
    "since",
    str,
    description="An earlier `poll_cursor`. A poll may repeat a tweet, and never skips one.",
)


class Home(View):
    @operation("home_timeline", "You and those you follow", shapes.Home, parameters=[SINCE])
    def get(self, request: Request) -> HttpResponse:
        since = request.query_params.get("since")
        wanted = page_request(request)
        page = home.read(self.viewer, wanted, since=since, viewer_as_of=self.began)
        tweets = [present.tweet(shown) for shown in page.items]
        return json(shapes.Home(tweets, page.next_cursor, page.poll_cursor))


class UserTimeline(View):
    public = ("GET",)

    @operation("user_timeline", "An account's tweets, replies and retweets", shapes.TweetList)
    def get(self, request: Request, user_id: int) -> HttpResponse:
        page = authors.read(self.viewer, user_id, page_request(request))
        return json(present.tweets(page))
