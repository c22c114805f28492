"""Liking. As everywhere, a repeat changes no row but still emits: see `accounts.graph.edges`."""

from django.db import transaction

import outbox
from accounts.cache import Viewer
from core import sql
from tweets import hydration
from tweets.events import LikeChanged
from tweets.store import counters

_ADD = """
    INSERT INTO tweets_like (user_id, tweet_id) VALUES (%(user)s, %(tweet)s) ON CONFLICT DO NOTHING
"""
_REMOVE = "DELETE FROM tweets_like WHERE user_id = %(user)s AND tweet_id = %(tweet)s"


def like(actor: Viewer, tweet_id: int) -> int:
    """Like a tweet that the actor can see. Returns the original's id."""
    original_id = hydration.visible_original(actor, tweet_id).tweet.id
    with transaction.atomic():
        added = sql.execute(_ADD, user=actor.id, tweet=original_id)
        outbox.emit(LikeChanged(tweet_id=original_id, user_id=actor.id))
        if added:
            counters.add(original_id, likes=+1)  # Last, to hold the shard as briefly as can be.
    return original_id


def unlike(actor: Viewer, tweet_id: int) -> int:
    original_id = hydration.original_id(tweet_id)
    with transaction.atomic():
        removed = sql.execute(_REMOVE, user=actor.id, tweet=original_id)
        outbox.emit(LikeChanged(tweet_id=original_id, user_id=actor.id))
        if removed:
            counters.add(original_id, likes=-1)
    return original_id
