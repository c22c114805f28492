"""Notifications, and the markers of how far one has read."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from django.http import HttpResponse
from msgspec import UNSET
from rest_framework.request import Request

from api.mastodon import entities, present
from api.mastodon.answers import json
from api.mastodon.view import OTHERS_A_PAGE, View
from core.errors import not_found
from core.paging.bounds import Bounds, Page
from core.times import rfc3339
from notifications import inbox
from notifications.inbox import ShownNotification
from notifications.models import Type
from timelines import markers

# A moderator's notice has no counterpart: every notification here needs an account.
NAMES = {
    Type.MENTION: "mention",
    Type.REPLY: "mention",
    Type.QUOTE: "quote",
    Type.RETWEET: "reblog",
    Type.LIKE: "favourite",
    Type.POLL: "poll",
    Type.POST: "status",
    Type.FOLLOW: "follow",
    Type.FOLLOW_REQUEST: "follow_request",
}
# How many are looked through at a time for those from one account.
ACCOUNT_FILTER_BATCH = 200


class NotificationView(View):
    scopes = {"GET": "read:notifications", "POST": "write:notifications"}

    def show(self, found: Sequence[ShownNotification]) -> list[entities.Notification]:
        return [
            entities.Notification(
                id=str(each.id),
                type=NAMES[each.type],
                created_at=each.created_at,
                account=present.account(each.actor),
                status=present.status(self.viewer, each.tweet) if each.tweet else UNSET,
            )
            for each in found
            if each.actor and each.type in NAMES
        ]


class Notifications(NotificationView):
    def get(self, request: Request) -> HttpResponse:
        names = set(self.params.texts("types") or NAMES.values())
        names.difference_update(self.params.texts("exclude_types"))
        types = [kind for kind, name in NAMES.items() if name in names]
        actor_id = self.params.id("account_id")

        def read(bounds: Bounds) -> Page[ShownNotification, int]:
            size = bounds.limit if actor_id is None else ACCOUNT_FILTER_BATCH
            page = inbox.page(self.viewer, replace(bounds, limit=size), types)
            items = [n for n in page.items if n.actor and actor_id in (None, n.actor.id)]
            return bounds.clip(items, lambda each: each.id, page.next)

        return self.page(read, self.show, OTHERS_A_PAGE)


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
