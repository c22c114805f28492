"""Filing mentioned-only tweets in their participants' conversations, in the tweet's transaction.

Every participant gets an entry, even across a block: who may see it is decided on reading.
Conversations are locked in the order of their owners' ids, so that writers cannot deadlock.
"""

import hashlib
from collections.abc import Collection

from django.db import transaction
from django.db.models import OuterRef, Subquery

from core import sql
from idgen import next_id
from tweets.models import Conversation, ConversationEntry

_DELIVER = """
    WITH conversation AS (
        INSERT INTO tweets_conversation AS known (id, user_id, key, last_tweet_id, read_up_to)
        SELECT new_id, user_id, %(key)s, %(tweet)s,
            CASE WHEN user_id = %(author)s THEN %(tweet)s ELSE 0 END
        FROM unnest(%(ids)s::bigint[], %(users)s::bigint[]) participant(new_id, user_id)
        ORDER BY user_id
        ON CONFLICT (user_id, key) DO UPDATE SET
            last_tweet_id = greatest(known.last_tweet_id, excluded.last_tweet_id),
            read_up_to = greatest(known.read_up_to, excluded.read_up_to)
        RETURNING id, user_id
    )
    INSERT INTO tweets_conversationentry (conversation_id, user_id, tweet_id)
    SELECT id, user_id, %(tweet)s FROM conversation
"""


def deliver(
    tweet_id: int,
    thread_id: int,
    author_id: int,
    mentioned: Collection[int],
    *,
    is_imported: bool = False,
) -> None:
    """A thread makes one conversation for each set of people. An import reaches only its author."""
    participants = sorted({author_id, *mentioned})
    key = hashlib.sha256(repr((thread_id, participants)).encode()).hexdigest()[:32]
    users = [author_id] if is_imported else participants
    ids = [next_id() for _ in users]
    sql.execute(_DELIVER, ids=ids, users=users, key=key, tweet=tweet_id, author=author_id)


def withdraw(tweet_ids: Collection[int], *, except_from: Collection[int] = ()) -> None:
    """Take tweets out of everyone's conversations. One that is left empty is deleted."""
    entries = ConversationEntry.objects.filter(tweet_id__in=tweet_ids)
    entries = entries.exclude(user_id__in=except_from)
    affected = Conversation.objects.filter(id__in=entries.values("conversation_id"))
    locked = affected.select_for_update().order_by("user_id", "id").values_list("id", flat=True)
    conversations = Conversation.objects.filter(id__in=list(locked))
    entries.delete()
    left = ConversationEntry.objects.filter(conversation_id=OuterRef("id"))
    last = Subquery(left.order_by("-tweet_id").values("tweet_id")[:1])
    conversations.alias(last=last).filter(last=None).delete()
    conversations.update(last_tweet_id=last)


def remove(user_id: int, conversation_ids: Collection[int]) -> bool:
    """From one account's list. The tweets stay, and a new one starts the conversation again."""
    own = Conversation.objects.filter(user_id=user_id, id__in=conversation_ids)
    with transaction.atomic():
        if is_found := own.delete()[0] > 0:
            entries = ConversationEntry.objects.filter(conversation_id__in=conversation_ids)
            entries.filter(user_id=user_id).delete()
    return is_found


def erase_batch(user_id: int, count: int) -> bool:
    """For a deleted account. False once it has none left."""
    own = Conversation.objects.filter(user_id=user_id).values_list("id", flat=True)
    return remove(user_id, list(own[:count]))
