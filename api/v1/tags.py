from django.http import HttpResponse
from msgspec import Struct
from rest_framework.request import Request

from accounts.preferences import tags
from api.http.paging import page_request
from api.http.responses import json
from api.v1 import shapes
from api.v1.schema import operation
from api.v1.view import View
from core.paging.cursors import Kind
from search.syntax import hashtag_name


class Tag(Struct):
    name: str
    following: bool


class TagList(Struct):
    data: list[Tag]
    next_cursor: shapes.NextCursor


class Follow(View):
    @operation("follow_tag", "Have a hashtag's public tweets in your home", Tag)
    def post(self, request: Request, tag: str) -> HttpResponse:
        tags.follow(self.viewer.id, name := hashtag_name(tag))
        return json(Tag(name, following=True))

    @operation("unfollow_tag", "Unfollow a hashtag", Tag)
    def delete(self, request: Request, tag: str) -> HttpResponse:
        tags.unfollow(self.viewer.id, name := hashtag_name(tag))
        return json(Tag(name, following=False))


class Followed(View):
    @operation("list_followed_tags", "The hashtags that you follow", TagList)
    def get(self, request: Request) -> HttpResponse:
        asked = page_request(request, Kind.PREFERENCES.format("tags"))
        page = tags.followed(self.viewer.id, asked.bounds())
        data = [Tag(name, following=True) for name in page.items]
        return json(TagList(data, asked.cursor_at(page.next)))
