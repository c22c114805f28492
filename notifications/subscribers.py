"""Notifying those who have asked to hear of an account's every post."""

from django.db.models import Exists, OuterRef
from msgspec.structs import replace

from accounts.models import Follow
from accounts.preferences.models import FollowOptions
from notifications import delivery, handlers
from notifications.models import Type
from tweets.events import TweetPosted
from tweets.store import lookups

SUBSCRIBERS_A_JOB = 50  # Each is a transaction.


def may_notify(event: TweetPosted) -> bool:
    return event.has_subscribers and not (event.is_retweet or event.is_mentioned_only)


def tweet_posted(event: TweetPosted) -> TweetPosted | None:
    """One batch, of those whom the tweet does not notify already. A reply to another tells none."""
    tweet = lookups.get_live(event.tweet_id)
    if tweet is None:
        return None
    parent_id = tweet.reply_to_id
    if parent_id and lookups.author_ids([parent_id])[parent_id] != tweet.author_id:
        return None
    addressed = handlers.addressees(tweet.id)
    # A request to follow has options too.
    follows = Follow.objects.filter(source=OuterRef("user"), target_id=tweet.author_id)
    asking = FollowOptions.objects.filter(
        target_id=tweet.author_id, notify=True, id__gt=event.after_follow_id
    ).annotate(is_following=Exists(follows))
    batch = list(asking.order_by("id")[:SUBSCRIBERS_A_JOB])
    for each in batch:
        if each.is_following and each.user_id not in addressed:
            with delivery.locked(each.user_id) as recipient:
                if lookups.lock_if_live(tweet.id):
                    recipient.give(Type.POST, tweet.author_id, tweet.id)
    return replace(event, after_follow_id=batch[-1].id) if len(batch) == SUBSCRIBERS_A_JOB else None
