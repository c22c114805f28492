"""From events to notifications.

Each handler locks the recipient and then reads from Postgres whether the like, follow or tweet
still exists. So handlers may run twice or out of order, and the result is the same.
"""

from collections.abc import Callable
from functools import partial

from accounts.audiences import RESTRICTED
from accounts.events import Followed, RelationshipChanged
from accounts.graph import relationships
from notifications import delivery, erasing
from notifications.models import Type
from tweets.events import LikeChanged, TweetChanged, TweetDeleted, TweetEdited, TweetPosted
from tweets.store import lookups, marks


def may_notify(event: TweetPosted) -> bool:
    return event.has_mentions or bool(event.counted_in)


def has_mentions(event: TweetEdited) -> bool:
    return event.has_mentions


def tweet_posted(event: TweetChanged) -> None:
    """Also after an edit: whoever has been told of the tweet is not told again."""
    if event.is_retweet:
        _reconcile_retweet(event)
        return
    for user_id, kind in addressees(event.tweet_id).items():
        if user_id != event.author_id:
            with delivery.locked(user_id) as recipient:
                # Locked, so that a delete waits and its handler finds this notification.
                if lookups.lock_if_live(event.tweet_id):
                    recipient.give(kind, event.author_id, event.tweet_id)


def tweet_deleted(event: TweetDeleted) -> TweetDeleted | None:
    if event.is_retweet:
        _reconcile_retweet(event)
        return None
    # Reads hide them already, but a popular tweet's likes would use up every scan's budget.
    return event if erasing.erase_batch(tweet_id=event.tweet_id) == erasing.BATCH_SIZE else None


def like_changed(event: LikeChanged) -> None:
    find_like = partial(marks.among, "like", event.user_id, [event.tweet_id])
    _reconcile_reaction(Type.LIKE, event.user_id, event.tweet_id, find_like)


def relationship_changed(event: RelationshipChanged) -> None:
    actor_id = event.source_id
    with delivery.locked(event.target_id) as recipient:
        now = relationships.with_one(actor_id, event.target_id)
        if now.following:
            recipient.turn_request_into_follow(actor_id)
            # Or a mute, say, would announce a follow that was imported long ago.
            if isinstance(event, Followed):
                recipient.give(Type.FOLLOW, actor_id)
        else:
            recipient.withdraw(Type.FOLLOW, actor_id)
        if now.requested:
            recipient.give(Type.FOLLOW_REQUEST, actor_id)
        else:
            recipient.withdraw(Type.FOLLOW_REQUEST, actor_id)


def addressees(tweet_id: int) -> dict[int, Type]:
    """Whom to notify, once each: a reply outranks a quote, and a quote outranks a mention."""
    tweet = lookups.get_live(tweet_id)
    if tweet is None or tweet.imported:
        return {}
    found = dict.fromkeys(tweet.mentioned, Type.MENTION)
    for linked_id, kind in ((tweet.quote_of_id, Type.QUOTE), (tweet.reply_to_id, Type.REPLY)):
        if linked_id:
            found[lookups.author_ids([linked_id])[linked_id]] = kind
    return found


def _reconcile_retweet(event: TweetChanged) -> None:
    # By the original, because a retweet that is redone has a new id.
    for original_id in event.counted_in:
        find_retweet = partial(_has_retweeted, event.author_id, original_id)
        _reconcile_reaction(Type.RETWEET, event.author_id, original_id, find_retweet)


def _has_retweeted(actor_id: int, original_id: int) -> bool:
    retweet = lookups.retweet_by(actor_id, original_id)
    return retweet is not None and not retweet.imported and retweet.audience not in RESTRICTED


def _reconcile_reaction(
    kind: Type, actor_id: int, tweet_id: int, find: Callable[[], object]
) -> None:
    author_id = lookups.author_ids([tweet_id]).get(tweet_id)
    if author_id is None or author_id == actor_id:
        return
    with delivery.locked(author_id) as recipient:
        if find() and lookups.lock_if_live(tweet_id):
            recipient.give(kind, actor_id, tweet_id)
        else:
            recipient.withdraw(kind, actor_id, tweet_id)
