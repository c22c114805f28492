"""Following, blocking and muting."""

from collections.abc import Callable

from django.http import HttpResponse
from rest_framework.request import Request

from accounts import access
from accounts.cache import PROFILES, Profile
from accounts.graph import edges, lists, relationships
from accounts.limits import FOLLOWING
from api.mastodon import present
from api.mastodon.answers import json, lacking
from api.mastodon.view import OTHERS_A_PAGE, View
from core.errors import invalid
from core.paging.bounds import Bounds

MAX_FAMILIAR = 40  # Each costs a query.


class RelationshipView(View):
    scopes = {"GET": "read:follows", "POST": "write:follows"}

    def change(self, action: Callable[[int, int], None], user_id: int) -> HttpResponse:
        action(self.viewer.id, user_id)
        return json(present.relationship(relationships.with_one(self.viewer.id, user_id)))

    def asked_about(self) -> list[Profile]:
        ids = dict.fromkeys(self.params.ids("id"))
        found = PROFILES.get_many(ids)
        return [found[each] for each in ids if each in found and found[each].is_active]


def changing(action: Callable[[int, int], None], scope: str) -> type[View]:
    class Change(RelationshipView):
        scopes = {"POST": scope}

        def post(self, request: Request, user_id: int) -> HttpResponse:
            return self.change(action, user_id)

    return Change


def remove_follower(actor_id: int, follower_id: int) -> None:
    edges.unfollow(follower_id, actor_id)


class Relationships(RelationshipView):
    def get(self, request: Request) -> HttpResponse:
        found = relationships.between(
            self.viewer.id, [account.id for account in self.asked_about()]
        )
        return json([present.relationship(each) for each in found])


class FamiliarFollowers(RelationshipView):
    def get(self, request: Request) -> HttpResponse:
        accounts = self.asked_about()
        if len(accounts) > MAX_FAMILIAR:
            raise invalid("id", f"Give at most {MAX_FAMILIAR} ids.")
        return json([{"id": str(each.id), "accounts": self._known(each)} for each in accounts])

    def _known(self, account: Profile) -> object:
        if not access.is_open_to(self.viewer, account):
            return []
        page = lists.followers_you_know(self.viewer, account.id, Bounds(limit=OTHERS_A_PAGE))
        return present.accounts(page.items)


class Follow(RelationshipView):
    limited = {"POST": FOLLOWING}

    def post(self, request: Request, user_id: int) -> HttpResponse:
        if self.params.flag("reblogs") is False:
            raise lacking("reblogs", "way to hide an account's boosts")
        if self.params.flag("notify"):
            raise lacking("notify", "notifications of an account's every post")
        if self.params.has("languages"):
            raise lacking("languages", "filter by language")
        return self.change(edges.follow, user_id)


class Mute(RelationshipView):
    scopes = {"POST": "write:mutes"}

    def post(self, request: Request, user_id: int) -> HttpResponse:
        if self.params.number("duration"):
            raise lacking("duration", "mutes that expire")
        if self.params.flag("notifications") is False:
            raise lacking("notifications", "mutes that let notifications through")
        return self.change(edges.mute, user_id)
