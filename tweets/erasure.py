"""Erasing a deleted account's tweets, likes and bookmarks, through the ordinary services."""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from django.db import transaction

import outbox
from accounts.cache import viewer_of
from accounts.events import AccountDeleted
from tweets import likes, posting
from tweets.conversations import delivery as conversations
from tweets.events import BookmarksChanged
from tweets.models import IdempotencyKey
from tweets.store import lookups, marks

BATCH = 50  # Each is a transaction of its own.
BULK_BATCH = 5000
STEP_SECONDS = 1

T = TypeVar("T")


def erase_activity(event: AccountDeleted) -> AccountDeleted | None:
    """Erase one batch, and return the event while there may be more."""
    owner = viewer_of(event.user_id)
    if tweet_ids := lookups.newest_ids_by(owner.id, BATCH):
        for tweet_id in _for_a_step(tweet_ids):
            posting.delete(owner, tweet_id)
    elif liked := next(marks.pages("like", owner.id, BATCH), None):
        for like in _for_a_step(liked):
            likes.unlike(owner, like.tweet_id)
    elif bookmarked := next(marks.pages("bookmark", owner.id, BULK_BATCH), None):
        with transaction.atomic():
            marks.remove("bookmark", owner.id, [bookmark.tweet_id for bookmark in bookmarked])
            outbox.emit(BookmarksChanged(user_id=owner.id))
    elif not conversations.erase_batch(owner.id, BATCH):
        keys = IdempotencyKey.objects.filter(user_id=owner.id)
        if not keys.filter(id__in=keys.values("id")[:BULK_BATCH]).delete()[0]:
            return None
    return event


def _for_a_step(batch: Iterable[T]) -> Iterator[T]:
    """At least one, and no more than there is time for on a busy host."""
    deadline = time.monotonic() + STEP_SECONDS
    for each in batch:
        yield each
        if time.monotonic() > deadline:
            return
