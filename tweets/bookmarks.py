"""Bookmarks. Only their owner ever learns of them."""

from django.db import transaction

import outbox
from accounts.cache import Viewer
from tweets import hydration
from tweets.events import BookmarksChanged
from tweets.models import Bookmark


def add(actor: Viewer, tweet_id: int) -> int:
    """Bookmark a tweet that the actor can see. Returns the original's id."""
    original_id = hydration.visible_original(actor, tweet_id).tweet.id
    with transaction.atomic():
        bookmark = Bookmark(user_id=actor.id, tweet_id=original_id)
        Bookmark.objects.bulk_create([bookmark], ignore_conflicts=True)
        outbox.emit(BookmarksChanged(user_id=actor.id))
    return original_id


def remove(actor: Viewer, tweet_id: int) -> int:
    original_id = hydration.original_id(tweet_id)
    with transaction.atomic():
        Bookmark.objects.filter(user_id=actor.id, tweet_id=original_id).delete()
        outbox.emit(BookmarksChanged(user_id=actor.id))
    return original_id
