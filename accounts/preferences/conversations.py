"""Muted conversations, which give no notifications."""

from accounts.preferences.models import MutedConversation
from accounts.preferences.writing import changing, check_count

MAX_MUTED = 2_000


def mute(user_id: int, conversation_id: int) -> bool:
    """False if it was muted already."""
    own = MutedConversation.objects.filter(user_id=user_id)
    with changing(user_id):
        _, is_new = own.get_or_create(user_id=user_id, conversation_id=conversation_id)
        check_count(own, MAX_MUTED, "id", "muted conversations")
    return is_new


def unmute(user_id: int, conversation_id: int) -> bool:
    """False if it was not muted."""
    muted = MutedConversation.objects.filter(user_id=user_id, conversation_id=conversation_id)
    with changing(user_id):
        return muted.delete()[0] > 0
