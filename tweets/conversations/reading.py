"""An account's conversations, and the timeline of all the mentioned-only tweets in them."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import F

from accounts.access import is_listed, with_blocks_among
from accounts.cache import PROFILES, Profile, Viewer
from core import sql
from core.errors import not_found
from core.paging.bounds import Bounds, Page, page_of_rows
from tweets import visibility
from tweets.conversations import delivery
from tweets.hydration import ShownTweet, hydrate
from tweets.models import Conversation, ConversationEntry

# If a conversation's last tweet is hidden, this many are looked through for one to show.
LOOK_BACK = 20

_NEWEST = """
    SELECT wanted, ARRAY(
        SELECT tweet_id FROM tweets_conversationentry WHERE conversation_id = ANY(ARRAY[wanted])
        ORDER BY conversation_id DESC, tweet_id DESC LIMIT %(count)s
    ) FROM unnest(%(ids)s::bigint[]) wanted
"""


@dataclass(frozen=True, slots=True)
class ShownConversation:
    id: int
    participants: list[Profile]  # Without the viewer, unless there is nobody else.
    last_tweet: ShownTweet
    unread: bool


def page(viewer: Viewer, bounds: Bounds) -> Page[ShownConversation, int]:
    """Keyed by the id of the last tweet."""
    found = page_of_rows(Conversation.objects.filter(user_id=viewer.id), bounds, "last_tweet_id")
    return found.with_items(_show(viewer, found.items))


def timeline(viewer: Viewer, bounds: Bounds) -> Page[ShownTweet, int]:
    found = page_of_rows(ConversationEntry.objects.filter(user_id=viewer.id), bounds, "tweet_id")
    return found.with_items(list(_welcome(viewer, [e.tweet_id for e in found.items]).values()))


def containing(viewer: Viewer, tweet_id: int) -> ShownConversation | None:
    """The conversation that a new tweet has gone into, unless the viewer is not shown the tweet."""
    entry = ConversationEntry.objects.filter(user_id=viewer.id, tweet_id=tweet_id)
    found = Conversation.objects.filter(id__in=entry.values("conversation_id"))
    return next(iter(_show(viewer, list(found))), None) if _welcome(viewer, [tweet_id]) else None


def set_read(viewer: Viewer, conversation_id: int, is_read: bool) -> ShownConversation:
    own = Conversation.objects.filter(user_id=viewer.id, id=conversation_id)
    own.update(read_up_to=F("last_tweet_id") if is_read else 0)
    for shown in _show(viewer, list(own)):
        return shown
    raise not_found("conversation")


def remove(viewer: Viewer, conversation_id: int) -> None:
    if not delivery.remove(viewer.id, [conversation_id]):
        raise not_found("conversation")


def _show(viewer: Viewer, conversations: Sequence[Conversation]) -> list[ShownConversation]:
    last = _last_tweets(viewer, conversations)
    user_ids = {i for shown in last.values() for i in (shown.author.id, *shown.tweet.mentioned)}
    profiles, viewer = PROFILES.get_many(user_ids), with_blocks_among(viewer, user_ids)

    def participants(shown: ShownTweet) -> list[Profile]:
        ids = dict.fromkeys([shown.author.id, *shown.tweet.mentioned])
        others = [profiles[each] for each in ids if each != viewer.id]
        return [each for each in others if is_listed(viewer, each)] or [shown.author]

    return [
        ShownConversation(each.id, participants(shown), shown, shown.tweet.id > each.read_up_to)
        for each in conversations
        if (shown := last.get(each.id))
    ]


def _last_tweets(viewer: Viewer, conversations: Sequence[Conversation]) -> dict[int, ShownTweet]:
    """By conversation: the newest that the viewer may see."""
    candidates = {each.id: [each.last_tweet_id] for each in conversations}
    tweets = _welcome(viewer, [each.last_tweet_id for each in conversations])
    if hidden := [each.id for each in conversations if each.last_tweet_id not in tweets]:
        earlier = dict(sql.rows(_NEWEST, ids=hidden, count=LOOK_BACK))
        tweets |= _welcome(viewer, [tweet_id for ids in earlier.values() for tweet_id in ids])
        candidates |= earlier
    newest = {key: max(tweets.keys() & ids, default=0) for key, ids in candidates.items()}
    return {key: tweets[tweet_id] for key, tweet_id in newest.items() if tweet_id}


def _welcome(viewer: Viewer, tweet_ids: Sequence[int]) -> dict[int, ShownTweet]:
    return {
        shown.tweet.id: shown
        for shown in hydrate(viewer, tweet_ids)
        if visibility.belongs_in_conversations(viewer, shown.author)
    }
