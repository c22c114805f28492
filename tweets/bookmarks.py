"""Bookmarks, which only their owner sees. Each function returns False if it changed nothing."""

from django.db import transaction

import outbox
from accounts.cache import Viewer
from tweets import hydration
from tweets.events import BookmarksChanged
from tweets.store import marks


def add(actor: Viewer, tweet_id: int) -> bool:
    original_id = hydration.visible_original(actor, tweet_id).tweet.id
    with transaction.atomic():
        added = bool(marks.add("bookmark", actor.id, {original_id: None}))
        outbox.emit(BookmarksChanged(user_id=actor.id), is_repeat=not added)
    return added


def remove(actor: Viewer, tweet_id: int) -> bool:
    original_id = hydration.original_id(tweet_id)
    with transaction.atomic():
        removed = marks.remove("bookmark", actor.id, [original_id])
        outbox.emit(BookmarksChanged(user_id=actor.id), is_repeat=not removed)
    return removed
