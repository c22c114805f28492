"""Setting a policy, and deciding on what it has filtered. A sender's share of that is a request."""

from collections.abc import Collection
from dataclasses import dataclass

import msgspec
from django.db.models import QuerySet

from accounts.cache import Profile, Viewer
from core.errors import not_found
from core.paging.bounds import Bounds
from notifications import delivery, inbox, policy
from notifications.inbox import Selection, ShownNotification
from notifications.models import AcceptedSender, Inbox, Notification, State
from notifications.policy import Choice

MAX_LOOKED_AT = 1_000


@dataclass(frozen=True, slots=True)
class Request:
    sender: Profile
    notifications: list[ShownNotification]  # Newest first.


def set_policy(user_id: int, **changes: Choice) -> None:
    with delivery.locked(user_id):
        changed = msgspec.structs.replace(policy.of(user_id), **changes)
        Inbox.objects.filter(user_id=user_id).update(policy=msgspec.to_builtins(changed))


def requests(viewer: Viewer, sender_id: int | None = None) -> list[Request]:
    """Newest first."""
    selection = Selection(policy.FILTERABLE, [State.FILTERED], sender_id)
    found: dict[int, Request] = {}
    for each in inbox.select(viewer, Bounds(limit=MAX_LOOKED_AT), selection).items:
        if each.actor:
            found.setdefault(each.actor.id, Request(each.actor, [])).notifications.append(each)
    return list(found.values())


def request_from(viewer: Viewer, sender_id: int) -> Request:
    for request in requests(viewer, sender_id):
        return request
    raise not_found("notification request")


def accept(viewer: Viewer, sender_ids: Collection[int]) -> None:
    """List what was filtered, and exempt its senders from the policy."""
    with delivery.locked(viewer.id):
        waiting = _filtered(viewer, sender_ids)
        senders = waiting.values_list("actor_id", flat=True).distinct()
        AcceptedSender.objects.bulk_create(
            [AcceptedSender(recipient_id=viewer.id, sender_id=each) for each in senders],
            ignore_conflicts=True,
        )
        waiting.update(state=State.STANDING)


def dismiss(viewer: Viewer, sender_ids: Collection[int]) -> None:
    with delivery.locked(viewer.id):
        _filtered(viewer, sender_ids).update(state=State.DISMISSED)


def _filtered(viewer: Viewer, sender_ids: Collection[int]) -> QuerySet[Notification]:
    own = Notification.objects.filter(recipient_id=viewer.id, state=State.FILTERED)
    return own.filter(actor_id__in=sender_ids)
