"""Removing notifications for good, in batches that keep each transaction short."""

from django.db.models import Q

from accounts.events import AccountDeleted
from notifications.models import AcceptedSender, Inbox, Notification

BATCH_SIZE = 1_000


def erase_for_account(event: AccountDeleted) -> AccountDeleted | None:
    """One batch of those to and from a deleted account, and at last its inbox."""
    user_id = event.user_id
    if erase_batch(recipient_id=user_id) or erase_batch(actor_id=user_id):
        return event
    AcceptedSender.objects.filter(Q(recipient_id=user_id) | Q(sender_id=user_id)).delete()
    Inbox.objects.filter(user_id=user_id).delete()
    return None


def erase_batch(**match: int) -> int:
    ids = list(Notification.objects.filter(**match).values_list("id", flat=True)[:BATCH_SIZE])
    Notification.objects.filter(id__in=ids).delete()
    return len(ids)
