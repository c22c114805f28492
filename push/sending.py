"""Queueing a push for each notification, and deciding at each attempt whether it may still go."""

from datetime import timedelta

from django.db import transaction
from django.db.models.functions import Now
from django.utils import timezone

from accounts.cache import VIEWERS, Viewer
from accounts.models import Follow
from core import sql
from core.outbound.messages import Outcome, Post
from core.paging.bounds import Bounds
from notifications import inbox
from notifications.events import Notified
from notifications.models import Notification, Type
from outbox import deliveries
from outbox.models import Delivery
from push import messages, sealing, vapid
from push.models import Policy, Subscription

LIFETIME = timedelta(hours=48)
RECENT_KEPT = 100

_GONE = (404, 410)
_TRY_AGAIN = (None, 408, 429, *range(500, 600))
_ANY = sql.Prepared("""
    SELECT FROM push_subscription JOIN accounts_token token ON token.id = token_id
    WHERE user_id = %(user)s LIMIT 1
""")


def has_subscription(event: Notified) -> bool:
    return bool(sql.rows(_ANY, user=event.recipient_id))


def queue(event: Notified) -> None:
    notification_id = event.notification_id
    kind = Notification.objects.filter(id=notification_id).values_list("type", flat=True).first()
    if kind not in messages.ALERTS:
        return
    alert, _ = messages.ALERTS[Type(kind)]
    wanting = Subscription.objects.filter(token__user=event.recipient_id, alerts__contains=[alert])
    with transaction.atomic():
        for each in wanting.order_by("id").select_for_update(no_key=True, of=["self"]):
            if notification_id not in each.recent_ids:
                each.recent_ids = [notification_id, *each.recent_ids][:RECENT_KEPT]
                each.save(update_fields=["recent_ids"])
                deliveries.add(PUSH, each.id, each.endpoint, [{"notification": notification_id}])


def _build(delivery: Delivery) -> Post | None:
    """Only what the account's list of notifications would show at this moment."""
    from push import encryption

    live = Subscription.objects.exclude(token__expires_at__lte=Now())
    subscription = live.filter(id=delivery.receiver_id).select_related("token").first()
    viewer = VIEWERS.get(subscription.token.user_id or 0) if subscription else None
    if not (subscription and viewer and viewer.is_active):
        return None
    wanted = [kind for kind, (alert, _) in messages.ALERTS.items() if alert in subscription.alerts]
    notification_id = delivery.subject["notification"]
    just_this = Bounds(notification_id - 1, notification_id + 1, limit=1)
    shown = next(iter(inbox.page(viewer, just_this, wanted).items), None)
    if not (shown and shown.actor and _allows(subscription.policy, viewer, shown.actor.id)):
        return None
    message = messages.compose(shown, shown.actor, sealing.unseal(subscription.sealed_token))
    body, headers = encryption.encrypt(message, subscription, vapid.server_key())
    ttl = max(0, int((delivery.expires_at - timezone.now()).total_seconds()))
    headers |= {"Content-Type": "application/octet-stream", "TTL": str(ttl), "Urgency": "normal"}
    return Post(subscription.endpoint, body, headers)


def _allows(policy: str, viewer: Viewer, actor_id: int) -> bool:
    if policy == Policy.FOLLOWED:
        return actor_id in viewer.following
    if policy == Policy.FOLLOWER:
        return bool(Follow.objects.filter(source_id=actor_id, target_id=viewer.id).exists())
    return policy == Policy.ALL


def _settle(delivery: Delivery, outcome: Outcome) -> bool:
    if outcome.status in _GONE:
        Subscription.objects.filter(id=delivery.receiver_id).delete()
    return outcome.status not in _TRY_AGAIN


PUSH = deliveries.Kind("push", _build, _settle, give_up_after=LIFETIME, at_once=2)
