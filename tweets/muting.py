"""Muting the conversation that a tweet is in."""

from accounts.cache import Viewer
from accounts.preferences import conversations
from core.errors import not_found
from tweets import hydration
from tweets.cache import TWEETS


def mute(actor: Viewer, tweet_id: int) -> bool:
    tweet = hydration.visible_original(actor, tweet_id).tweet
    return conversations.mute(actor.id, tweet.conversation_id)


def unmute(actor: Viewer, tweet_id: int) -> bool:
    """Checks no visibility, because undoing must work on a tweet that has become hidden."""
    tweet = TWEETS.get(hydration.original_id(tweet_id))
    if tweet is None:
        raise not_found("tweet")
    return conversations.unmute(actor.id, tweet.conversation_id)
