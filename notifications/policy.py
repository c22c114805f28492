"""An account's choice of what becomes of notifications from strangers. It applies on delivery."""

from datetime import datetime, timedelta
from typing import Literal

import msgspec
from django.db.models.functions import Now
from django.utils import timezone

from accounts.audiences import Audience
from accounts.cache import Profile, Viewer
from accounts.models import Follow
from notifications.models import AcceptedSender, Inbox, State, Type
from tweets.cache import TWEETS

NEW_ACCOUNT = timedelta(days=30)
NEW_FOLLOWER = timedelta(days=3)  # Or following would be a way round the policy.
# The others come from what the recipient chose to follow, vote in or share.
FILTERABLE = frozenset(
    {
        Type.MENTION,
        Type.REPLY,
        Type.QUOTE,
        Type.RETWEET,
        Type.LIKE,
        Type.FOLLOW,
        Type.FOLLOW_REQUEST,
    }
)

Choice = Literal["accept", "filter", "drop"]


class Policy(msgspec.Struct, frozen=True):
    for_not_following: Choice = "accept"
    for_not_followers: Choice = "accept"
    for_new_accounts: Choice = "accept"
    for_private_mentions: Choice = "accept"
    for_limited_accounts: Choice = "drop"


def of(user_id: int) -> Policy:
    stored = Inbox.objects.filter(user_id=user_id).values_list("policy", flat=True).first()
    return msgspec.convert(stored or {}, Policy)


def state_for(
    policy: Policy, viewer: Viewer, kind: Type, actor: Profile, tweet_id: int | None
) -> State:
    """The strictest of the choices that apply."""
    if kind not in FILTERABLE:
        return State.STANDING
    choices: set[Choice] = set()
    if actor.id not in viewer.following:
        choices.add(policy.for_not_following)
        if actor.limited:
            choices.add(policy.for_limited_accounts)
        if policy.for_new_accounts != "accept" and _is_new(actor):
            choices.add(policy.for_new_accounts)
        if policy.for_private_mentions != "accept" and _is_unasked_and_private(viewer, tweet_id):
            choices.add(policy.for_private_mentions)
    if policy.for_not_followers != "accept" and not _has_long_followed(actor.id, viewer.id):
        choices.add(policy.for_not_followers)
    if choices <= {"accept"} or is_accepted(viewer.id, actor.id):
        return State.STANDING
    return State.DISMISSED if "drop" in choices else State.FILTERED


def is_accepted(recipient_id: int, sender_id: int) -> bool:
    return AcceptedSender.objects.filter(recipient_id=recipient_id, sender_id=sender_id).exists()


def accepted_limited(recipient_id: int) -> set[int]:
    """The accepted senders whom a moderator has limited."""
    accepted = AcceptedSender.objects.filter(recipient_id=recipient_id, sender__limited=True)
    return set(accepted.values_list("sender_id", flat=True))


def _is_new(actor: Profile) -> bool:
    return datetime.fromisoformat(actor.created_at) > timezone.now() - NEW_ACCOUNT


def _has_long_followed(source_id: int, target_id: int) -> bool:
    follows = Follow.objects.filter(source_id=source_id, target_id=target_id)
    return bool(follows.filter(created_at__lte=Now() - NEW_FOLLOWER).exists())


def _is_unasked_and_private(viewer: Viewer, tweet_id: int | None) -> bool:
    """For the mentioned only, and no answer to such a tweet of the recipient's to its author."""
    tweet = TWEETS.get(tweet_id) if tweet_id else None
    if tweet is None or tweet.author_id == viewer.id or tweet.audience != Audience.MENTIONED:
        return False
    parent = TWEETS.get(tweet.reply_to.id) if tweet.reply_to else None
    return not (parent and parent.author_id == viewer.id and parent.audience == Audience.MENTIONED)
