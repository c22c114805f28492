from functools import partial
from typing import Any

from django.http import HttpResponse
from rest_framework.request import Request

from accounts import access
from accounts.preferences import lists, models
from api.mastodon import present
from api.mastodon.answers import json
from api.mastodon.view import View
from core.errors import invalid
from core.paging.bounds import Bounds
from timelines.lists import ListFeed


class ListView(View):
    scopes = {
        "GET": "read:lists",
        **dict.fromkeys(("POST", "PUT", "PATCH", "DELETE"), "write:lists"),
    }

    def fields(self) -> dict[str, Any]:
        """Those that were sent."""
        policy, known = self.params.text("replies_policy") or None, models.RepliesPolicy.values
        if policy and policy not in known:
            raise invalid("replies_policy", f"This must be one of: {', '.join(known)}.")
        sent = {
            "title": self.params.text("title"),
            "replies_policy": policy,
            "exclusive": self.params.flag("exclusive"),
        }
        return {name: value for name, value in sent.items() if value is not None}


class Lists(ListView):
    def get(self, request: Request) -> HttpResponse:
        return json([_present(each) for each in lists.of(self.viewer.id)])

    def post(self, request: Request) -> HttpResponse:
        return json(_present(lists.create(self.viewer.id, **{"title": ""} | self.fields())))


class List(ListView):
    def get(self, request: Request, list_id: int) -> HttpResponse:
        return json(_present(lists.get(self.viewer.id, list_id)))

    def put(self, request: Request, list_id: int) -> HttpResponse:
        return json(_present(lists.edit(self.viewer.id, list_id, **self.fields())))

    patch = put

    def delete(self, request: Request, list_id: int) -> HttpResponse:
        lists.delete(self.viewer.id, list_id)
        return json({})


class Members(ListView):
    def get(self, request: Request, list_id: int) -> HttpResponse:
        read = partial(lists.members, self.viewer, list_id)
        if self.params.number("limit") == 0:
            return json(present.accounts(read(Bounds(limit=lists.MAX_MEMBERS)).items))
        return self.accounts(read)

    def post(self, request: Request, list_id: int) -> HttpResponse:
        ids = self.params.ids("account_ids")
        lists.add(self.viewer.id, list_id, ids, must_follow=True, must_be_new=True)
        return json({})

    def delete(self, request: Request, list_id: int) -> HttpResponse:
        lists.remove(self.viewer.id, list_id, self.params.ids("account_ids"))
        return json({})


class Containing(ListView):
    def get(self, request: Request, user_id: int) -> HttpResponse:
        found = lists.containing(self.viewer.id, access.profile(user_id).id)
        return json([_present(each) for each in found])


class Timeline(ListView):
    def get(self, request: Request, list_id: int) -> HttpResponse:
        return self.statuses(ListFeed(self.viewer, list_id).between)


def _present(row: models.List) -> dict[str, object]:
    return {
        "id": str(row.id),
        "title": row.title,
        "replies_policy": row.replies_policy,
        "exclusive": row.exclusive,
    }
