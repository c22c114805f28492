"""The notification policy, and the requests that it makes. A request has its sender's id."""

from collections.abc import Callable, Collection
from typing import Any, get_args

from django.http import HttpResponse
from msgspec.structs import asdict
from rest_framework.request import Request

from accounts.cache import Viewer
from api.mastodon import present
from api.mastodon.answers import json
from api.mastodon.notifications import NotificationView
from api.mastodon.view import OTHERS_A_PAGE
from core.errors import invalid
from notifications import filtered, policy

MAX_REQUESTS_COUNTED = 100
_V1_NAMES = {
    f"for_{whom}": f"filter_{whom}"
    for whom in ("not_following", "not_followers", "new_accounts", "private_mentions")
}


class Policy(NotificationView):
    scopes = {"GET": "read:notifications"} | dict.fromkeys(("PUT", "PATCH"), "write:notifications")

    def get(self, request: Request) -> HttpResponse:
        requests = filtered.requests(self.viewer)
        summary = {
            "pending_requests_count": min(len(requests), MAX_REQUESTS_COUNTED),
            "pending_notifications_count": sum(len(each.notifications) for each in requests),
        }
        return json(self.choices(policy.of(self.viewer.id)) | {"summary": summary})

    def patch(self, request: Request) -> HttpResponse:
        filtered.set_policy(self.viewer.id, **self.changes())
        return self.get(request)

    put = patch

    def choices(self, chosen: policy.Policy) -> dict[str, Any]:
        return asdict(chosen)

    def changes(self) -> dict[str, Any]:
        sent = {name: self.params.text(name) for name in policy.Policy.__struct_fields__}
        for name, choice in sent.items():
            if choice and choice not in get_args(policy.Choice):
                raise invalid(name, "This must be accept, filter or drop.")
        return {name: choice for name, choice in sent.items() if choice}


class PolicyV1(Policy):
    def choices(self, chosen: policy.Policy) -> dict[str, Any]:
        return {old: getattr(chosen, name) != "accept" for name, old in _V1_NAMES.items()}

    def changes(self) -> dict[str, Any]:
        sent = {name: self.params.flag(old) for name, old in _V1_NAMES.items()}
        return {name: "filter" if on else "accept" for name, on in sent.items() if on is not None}


class RequestView(NotificationView):
    def entity(self, request: filtered.Request) -> dict[str, Any]:
        found = request.notifications
        tweets = [n.tweet for n in found if n.tweet and n.tweet.author.id == request.sender.id]
        return {
            "id": str(request.sender.id),
            "created_at": found[-1].created_at,
            "updated_at": found[0].created_at,
            "account": present.account(request.sender),
            "notifications_count": str(len(found)),
            "last_status": next(iter(self.notified_statuses(tweets[:1])), None),
        }


class Requests(RequestView):
    def get(self, request: Request) -> HttpResponse:
        # By id, as apps page by the last one that they hold.
        found = sorted(filtered.requests(self.viewer), key=_id, reverse=True)
        return self.page(
            lambda bounds: bounds.clip(found[::-1] if bounds.from_oldest else found, _id),
            lambda requests: [self.entity(each) for each in requests],
            OTHERS_A_PAGE,
        )


class OneRequest(RequestView):
    def get(self, request: Request, sender_id: int) -> HttpResponse:
        return json(self.entity(filtered.request_from(self.viewer, sender_id)))


class Merged(NotificationView):
    def get(self, request: Request) -> HttpResponse:
        return json({"merged": True})  # Accepting merges before it answers.


def deciding(decide: Callable[[Viewer, Collection[int]], None]) -> type[NotificationView]:
    """A view for the request in the path, or else for those in `id[]`."""

    class Decision(NotificationView):
        def post(self, request: Request, sender_id: int | None = None) -> HttpResponse:
            if sender_id is not None:
                filtered.request_from(self.viewer, sender_id)
            decide(self.viewer, self.params.ids("id") if sender_id is None else [sender_id])
            return json({})

    return Decision


def _id(request: filtered.Request) -> int:
    return request.sender.id
