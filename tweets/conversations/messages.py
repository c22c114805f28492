"""The tweets of one conversation."""

from accounts.cache import Viewer
from core.paging.bounds import Bounds, Page, page_of_rows
from tweets import visibility
from tweets.hydration import ShownTweet, hydrate
from tweets.models import ConversationEntry


def of(viewer: Viewer, conversation_id: int, bounds: Bounds) -> Page[ShownTweet, int]:
    """Newest first. Another account's conversation is empty."""
    entries = ConversationEntry.objects.filter(user_id=viewer.id, conversation_id=conversation_id)
    found = page_of_rows(entries, bounds, "tweet_id")
    tweets = hydrate(viewer, [entry.tweet_id for entry in found.items])
    return found.with_items(
        [each for each in tweets if visibility.belongs_in_conversations(viewer, each.author)]
    )
