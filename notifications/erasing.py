"""Removing notifications for good, in batches that keep each transaction short."""

from notifications.models import Inbox, Notification

BATCH_SIZE = 1_000


def erase_for_account(user_id: int, *, limit: int = BATCH_SIZE) -> int:
    """Erase up to `limit` of those to and from an account, and say how many. Call until 0.

    Make the account inactive first: handlers then write no more for it.
    """
    erased = _erase(limit, recipient_id=user_id)
    erased += _erase(limit - erased, actor_id=user_id)
    if not erased:
        Inbox.objects.filter(user_id=user_id).delete()
    return erased


def erase_about_tweet(tweet_id: int) -> int:
    """Reads hide them already, but a deleted hit's likes would use up every scan budget."""
    return _erase(BATCH_SIZE, tweet_id=tweet_id)


def _erase(limit: int, **match: int) -> int:
    ids = list(Notification.objects.filter(**match).values_list("id", flat=True)[:limit])
    Notification.objects.filter(id__in=ids).delete()
    return len(ids)
