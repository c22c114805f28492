"""Following, blocking and muting."""

from collections.abc import Callable
from functools import partial

from django.http import HttpResponse
from rest_framework.request import Request

from accounts import access
from accounts.cache import PROFILES, Profile
from accounts.graph import edges, lists, relationships
from accounts.limits import FOLLOWING
from accounts.preferences import expiry, follows, notes
from api.mastodon import present
from api.mastodon.answers import json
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
        options: follows.Options = {}
        if (reblogs := self.params.flag("reblogs")) is not None:
            options["retweets"] = reblogs
        if (notify := self.params.flag("notify")) is not None:
            options["notify"] = notify
        if self.params.is_sent("languages"):
            options["languages"] = self.params.texts("languages")
        return self.change(partial(edges.follow, **options), user_id)


class Mute(RelationshipView):
    scopes = {"POST": "write:mutes"}

    def post(self, request: Request, user_id: int) -> HttpResponse:
        ends = expiry.after(self.params.seconds("duration", expiry.MAX_SECONDS))
        is_quiet = self.params.flag("notifications") is not False
        return self.change(partial(edges.mute, expires_at=ends, notifications=is_quiet), user_id)


class Note(RelationshipView):
    scopes = {"POST": "write:accounts"}

    def post(self, request: Request, user_id: int) -> HttpResponse:
        return self.change(partial(notes.write, text=self.params.text("comment") or ""), user_id)
