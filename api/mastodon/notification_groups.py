"""/api/v2/notifications: grouped, with each account and status given once."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from django.http import HttpResponse
from rest_framework.request import Request

from accounts.cache import Profile
from api.mastodon import present
from api.mastodon.answers import json
from api.mastodon.notifications import NAMES, NotificationView
from api.mastodon.view import OTHERS_A_PAGE
from core.errors import invalid, not_found
from notifications import groups
from notifications.models import Type

_PARTIAL_ACCOUNT = ("id", "acct", "url", "avatar", "avatar_static", "locked", "bot")


class GroupView(NotificationView):
    def grouped_types(self) -> frozenset[Type]:
        names = self.params.texts("grouped_types")
        return frozenset(kind for kind in groups.GROUPABLE if not names or NAMES[kind] in names)

    def results(self, found: Sequence[groups.Group], *, is_page: bool) -> HttpResponse:
        expansion = self.params.text("expand_accounts") or "full"
        if expansion not in ("full", "partial_avatars"):
            raise invalid("expand_accounts", "This must be full or partial_avatars.")
        sampled = {actor.id: actor for group in found for actor in group.sample}
        latest = {actor.id: actor for group in found for actor in group.sample[:1]}
        in_full = sampled if expansion == "full" else latest
        tweets = {tweet.tweet.id: tweet for g in found if (tweet := g.members[0].tweet)}
        body = {
            "accounts": present.accounts(list(in_full.values())),
            "statuses": self.notified_statuses(list(tweets.values())),
            "notification_groups": [_group(group, is_page) for group in found],
        }
        if expansion != "full":
            body["partial_accounts"] = [_partial(a) for i, a in sampled.items() if i not in in_full]
        return json(body)


class Groups(GroupView):
    def get(self, request: Request) -> HttpResponse:
        bounds = self.bounds(OTHERS_A_PAGE)
        found = groups.page(self.viewer, bounds, self.selection(), self.grouped_types())
        return self.with_links(self.results(found.items, is_page=True), found, bounds)


class Group(GroupView):
    def get(self, request: Request, group_key: str) -> HttpResponse:
        group = groups.get(self.viewer, group_key)
        if group.members[0].type not in NAMES:
            raise not_found("notification")
        return self.results([group], is_page=False)


class GroupAccounts(GroupView):
    def get(self, request: Request, group_key: str) -> HttpResponse:
        return self.page(
            partial(groups.members_of, self.viewer, group_key),
            lambda members: present.accounts([each.actor for each in members if each.actor]),
            OTHERS_A_PAGE,
        )


class Dismiss(GroupView):
    def post(self, request: Request, group_key: str) -> HttpResponse:
        groups.dismiss(self.viewer, group_key)
        return json({})


class UnreadCount(GroupView):
    def get(self, request: Request) -> HttpResponse:
        count = groups.unread_count(self.viewer, self.selection(), self.grouped_types())
        return json({"count": min(count, self.most_counted())})


def _group(group: groups.Group, is_page: bool) -> dict[str, Any]:
    newest = group.members[0]
    entity = {
        "group_key": group.key,
        "notifications_count": group.count,
        "type": NAMES[newest.type],
        # Documented as a string, but Mastodon sends a number and typed apps decode one.
        "most_recent_notification_id": newest.id,
        "sample_account_ids": [str(actor.id) for actor in group.sample],
    }
    if newest.tweet:
        entity["status_id"] = str(newest.tweet.tweet.id)
    if is_page:
        entity["page_min_id"], entity["page_max_id"] = str(group.members[-1].id), str(newest.id)
        entity["latest_page_notification_at"] = newest.created_at
    return entity


def _partial(profile: Profile) -> dict[str, Any]:
    account = present.account(profile)
    return {name: getattr(account, name) for name in _PARTIAL_ACCOUNT}
