"""Liking and unliking. Each returns False if it had been done already."""

from django.db import transaction

import outbox
from accounts.cache import Viewer
from tweets import hydration
from tweets.events import LikeChanged
from tweets.store import counters, marks


def like(actor: Viewer, tweet_id: int) -> bool:
    original_id = hydration.visible_original(actor, tweet_id).tweet.id
    with transaction.atomic():
        added = bool(marks.add("like", actor.id, {original_id: None}))
        outbox.emit(LikeChanged(tweet_id=original_id, user_id=actor.id), is_repeat=not added)
        if added:  # Last, to lock the counter's row as briefly as possible.
            counters.add([(original_id, "likes")], +1)
    return added


def unlike(actor: Viewer, tweet_id: int) -> bool:
    original_id = hydration.original_id(tweet_id)
    with transaction.atomic():
        removed = marks.remove("like", actor.id, [original_id])
        outbox.emit(LikeChanged(tweet_id=original_id, user_id=actor.id), is_repeat=not removed)
        if removed:
            counters.add([(original_id, "likes")], -1)
    return removed
