"""Erasing what a deleted account posted, liked and bookmarked, just as it could have itself."""

from django.db import transaction

import outbox
from accounts.cache import viewer_of
from accounts.events import AccountDeleted
from tweets import likes, posting
from tweets.events import BookmarksChanged
from tweets.models import LIVE, Bookmark, IdempotencyKey, Like, Tweet

BATCH = 50  # Each is a transaction of its own.
BULK_BATCH = 5000


def erase_activity(event: AccountDeleted) -> AccountDeleted | None:
    """One batch."""
    owner = viewer_of(event.user_id)
    tweets = Tweet.objects.filter(LIVE, author_id=owner.id).order_by("-author_id", "-id")
    liked = Like.objects.filter(user_id=owner.id).order_by("tweet_id")
    if tweet_ids := list(tweets.values_list("id", flat=True)[:BATCH]):
        for tweet_id in tweet_ids:
            posting.delete(owner, tweet_id)
    elif tweet_ids := list(liked.values_list("tweet_id", flat=True)[:BATCH]):
        for tweet_id in tweet_ids:
            likes.unlike(owner, tweet_id)
    elif not _erase_private_rows(owner.id):
        return None
    return event


def _erase_private_rows(user_id: int) -> bool:
    erased = 0
    with transaction.atomic():
        for model in (Bookmark, IdempotencyKey):
            own = model.objects.filter(user_id=user_id)
            erased += own.filter(id__in=own.values_list("id", flat=True)[:BULK_BATCH]).delete()[0]
        outbox.emit(BookmarksChanged(user_id=user_id))
    return erased > 0
