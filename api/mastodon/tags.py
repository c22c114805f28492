"""Looking hashtags up, and following them."""

from collections.abc import Sequence
from functools import partial

from django.http import HttpResponse
from rest_framework.request import Request

from accounts.cache import Viewer, viewer_of
from accounts.preferences import tags
from accounts.preferences.cache import preferences_of
from api.mastodon.answers import json
from api.mastodon.view import View
from core.text.words import fold
from search.syntax import hashtag_name
from tweets import featured_tags
from tweets.html import tag_url
from tweets.store import hashtags

TAGS_A_PAGE = 100


def present_all(viewer: Viewer, names: Sequence[str]) -> list[dict[str, object]]:
    followed = preferences_of(viewer).tags
    featured = set(map(fold, featured_tags.of(viewer.id))) if viewer.id and names else ()
    return [
        {
            "id": str(hashtags.key(fold(name))),
            "name": name,
            "url": tag_url(name),
            "history": [],
            "following": fold(name) in followed,
            "featuring": fold(name) in featured,
        }
        for name in names
    ]


class Tag(View):
    public = ("GET",)
    scopes = {"GET": None}

    def get(self, request: Request, tag: str) -> HttpResponse:
        return json(present_all(self.viewer, [hashtag_name(tag)])[0])


class Follow(View):
    scopes = {"POST": "write:follows"}
    change = staticmethod(tags.follow)

    def post(self, request: Request, tag: str) -> HttpResponse:
        self.change(self.viewer.id, name := hashtag_name(tag))
        return json(present_all(viewer_of(self.viewer.id), [name])[0])


class Unfollow(Follow):
    change = staticmethod(tags.unfollow)


class Followed(View):
    scopes = {"GET": "read:follows"}

    def get(self, request: Request) -> HttpResponse:
        read = partial(tags.followed, self.viewer.id)
        return self.page(read, partial(present_all, self.viewer), TAGS_A_PAGE)
