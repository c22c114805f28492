"""Muted conversations, which give no notifications."""

from accounts.preferences.models import MutedConversation
from accounts.preferences.writing import changing

MAX_MUTED = 2_000


def mute(user_id: int, conversation_id: int) -> bool:
    """False if it was muted already. No API lists them, so the oldest makes room for a new one."""
    own = MutedConversation.objects.filter(user_id=user_id)
    with changing(user_id):
        _, is_new = own.get_or_create(user_id=user_id, conversation_id=conversation_id)
        own.filter(id__in=own.order_by("-id").values("id")[MAX_MUTED:]).delete()
    return is_new


def unmute(user_id: int, conversation_id: int) -> bool:
    """False if it was not muted."""
    muted = MutedConversation.objects.filter(user_id=user_id, conversation_id=conversation_id)
    with changing(user_id):
        return muted.delete()[0] > 0
