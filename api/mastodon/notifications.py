"""Notifications, and the markers of how far one has read."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

from django.http import HttpResponse
from msgspec import UNSET
from rest_framework.request import Request

from accounts.cache import Viewer
from api.mastodon import entities, present
from api.mastodon.answers import json
from api.mastodon.view import OTHERS_A_PAGE, View
from core.errors import not_found
from core.times import rfc3339
from notifications import groups, inbox
from notifications.inbox import Selection, ShownNotification
from notifications.models import State, Type
from timelines import markers
from tweets.hydration import ShownTweet

# A moderator's notice has no counterpart: every notification here needs an account.
NAMES = {
    Type.MENTION: "mention",
    Type.REPLY: "mention",
    Type.QUOTE: "quote",
    Type.RETWEET: "reblog",
    Type.LIKE: "favourite",
    Type.POLL: "poll",
    Type.EDIT: "update",
    Type.QUOTED_EDIT: "quoted_update",
    Type.POST: "status",
    Type.FOLLOW: "follow",
    Type.FOLLOW_REQUEST: "follow_request",
}
USUALLY_COUNTED = 100


def entities_of(viewer: Viewer, found: Sequence[ShownNotification]) -> list[entities.Notification]:
    return [
        entities.Notification(
            id=str(each.id),
            type=NAMES[each.type],
            created_at=each.created_at,
            group_key=groups.key_of(each),
            account=present.account(each.actor),
            status=present.status(viewer, each.tweet) if each.tweet else UNSET,
        )
        for each in found
        if each.actor and each.type in NAMES
    ]


class NotificationView(View):
    scopes = {"GET": "read:notifications", "POST": "write:notifications"}

    def selection(self) -> Selection:
        names = set(self.params.texts("types") or NAMES.values())
        names.difference_update(self.params.texts("exclude_types"))
        actor_id = self.params.id("account_id")
        # Apps open a request by asking for its sender's notifications.
        with_filtered = self.params.flag("include_filtered") or actor_id is not None
        return Selection(
            types=[kind for kind, name in NAMES.items() if name in names],
            states=inbox.LISTED_OR_FILTERED if with_filtered else [State.STANDING],
            actor_id=actor_id,
        )

    def most_counted(self) -> int:
        return min(self.params.number("limit") or USUALLY_COUNTED, inbox.MAX_UNREAD)

    def notified_statuses(self, tweets: Sequence[ShownTweet]) -> list[Any]:
        return present.statuses(self.viewer, tweets)

    def show(self, found: Sequence[ShownNotification]) -> list[entities.Notification]:
        return entities_of(self.viewer, found)


class Notifications(NotificationView):
    def get(self, request: Request) -> HttpResponse:
        read = partial(inbox.select, self.viewer, selection=self.selection())
        return self.page(read, self.show, OTHERS_A_PAGE)


class UnreadCount(NotificationView):
    def get(self, request: Request) -> HttpResponse:
        return json(
            {"count": len(inbox.unread(self.viewer, self.selection(), self.most_counted()))}
        )


class Notification(NotificationView):
    def get(self, request: Request, notification_id: int) -> HttpResponse:
        for notification in self.show([inbox.get(self.viewer, notification_id)]):
            return json(notification)
        raise not_found("notification")


class Dismiss(NotificationView):
    def post(self, request: Request, notification_id: int) -> HttpResponse:
        inbox.dismiss(self.viewer, notification_id)
        return json({})


class Clear(NotificationView):
    def post(self, request: Request) -> HttpResponse:
        inbox.clear(self.viewer)
        return json({})


class Markers(View):
    scopes = {"GET": "read:statuses", "POST": "write:statuses"}

    def get(self, request: Request) -> HttpResponse:
        return self._markers(self.params.texts("timeline"))

    def post(self, request: Request) -> HttpResponse:
        sent = {name: self.params.number(f"{name}[last_read_id]") for name in markers.TIMELINES}
        saved = {name: read_id for name, read_id in sent.items() if read_id is not None}
        if "notifications" in saved:
            saved["notifications"] = groups.unrounded(self.viewer, saved["notifications"])
        for name, read_id in saved.items():
            markers.save(self.viewer.id, name, read_id)
        if "notifications" in saved:
            inbox.mark_read(self.viewer, saved["notifications"])
        return self._markers(saved)

    def _markers(self, timelines: Collection[str]) -> HttpResponse:
        return json(
            {
                marker.timeline: {
                    "last_read_id": str(marker.last_read_id),
                    "version": marker.version,
                    "updated_at": rfc3339(marker.updated_at),
                }
                for marker in markers.of(self.viewer.id, list(timelines))
            }
        )
