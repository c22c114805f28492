"""The hashtags on a profile. Each has its hashtag's id."""

from django.http import HttpResponse
from rest_framework.request import Request

from accounts import access
from accounts.cache import Profile
from accounts.models import MAX_FEATURED_TAGS
from api.mastodon import tags
from api.mastodon.answers import json
from api.mastodon.view import View
from core.errors import not_found
from core.paging.bounds import Bounds
from core.text.words import fold
from search import labels, results
from search.query import Labelled, Query
from search.syntax import hashtag_name
from timelines import authors
from tweets import featured_tags
from tweets.html import spans_of, tag_url
from tweets.store import hashtags
from tweets.visibility import is_listed_by_tag

MAX_COUNTED = 100


class FeaturedView(View):
    scopes = {"GET": "read:accounts", "POST": "write:accounts", "DELETE": "write:accounts"}

    def entity(self, account: Profile, name: str) -> dict[str, object]:
        query = Query(((Labelled((labels.hashtag(name),)),), (Labelled((labels.by(account.id),)),)))
        uses = results.between(
            self.viewer, query, Bounds(limit=MAX_COUNTED), is_listed_by_tag
        ).items
        return {
            "id": str(hashtags.key(fold(name))),
            "name": name,
            "url": tag_url(name),
            "statuses_count": str(len(uses)),
            "last_status_at": uses[0].tweet.created_at[:10] if uses else None,
        }

    def of_account(self, user_id: int) -> HttpResponse:
        account = access.profile(user_id)
        names = featured_tags.of(user_id) if access.is_open_to(self.viewer, account) else []
        return json([self.entity(account, name) for name in names])


class OfAccount(FeaturedView):
    public = ("GET",)

    def get(self, request: Request, user_id: int) -> HttpResponse:
        return self.of_account(user_id)


class Own(FeaturedView):
    def get(self, request: Request) -> HttpResponse:
        return self.of_account(self.viewer.id)

    def post(self, request: Request) -> HttpResponse:
        featured_tags.add(self.viewer.id, name := hashtag_name(self.params.text("name") or ""))
        return json(self.entity(access.profile(self.viewer.id), name))


class Suggestions(FeaturedView):
    def get(self, request: Request) -> HttpResponse:
        """Those of the account's latest tweets that it does not feature yet."""
        latest = authors.read(self.viewer, self.viewer.id, Bounds(limit=MAX_COUNTED)).items
        used = {fold(t.text): t.text for s in latest for t in spans_of(s.tweet.entities).hashtags}
        for name in featured_tags.of(self.viewer.id):
            used.pop(fold(name), None)
        return json(tags.present_all(self.viewer, list(used.values())[:MAX_FEATURED_TAGS]))


class One(FeaturedView):
    def delete(self, request: Request, tag_id: int) -> HttpResponse:
        for name in featured_tags.of(self.viewer.id):
            if hashtags.key(fold(name)) == tag_id:
                featured_tags.remove(self.viewer.id, name)
                return json({})
        raise not_found("featured hashtag")


class Feature(tags.Follow):
    scopes = {"POST": "write:accounts"}
    change = staticmethod(featured_tags.add)


class Unfeature(Feature):
    change = staticmethod(featured_tags.remove)
