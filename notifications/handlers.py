"""From events to notifications.

An event only says where to look. Each handler takes the recipient's lock and then asks Postgres
whether the action stands, so the last to run leaves the truth, in whatever order they came.
"""

from collections.abc import Callable

from accounts.events import Followed, RelationshipChanged
from accounts.graph import relationships
from core import sql
from notifications import delivery, erasing
from notifications.models import Type
from tweets.events import LikeChanged, TweetChanged, TweetDeleted, TweetPosted
from tweets.models import LIVE, Like, Tweet

# Makes a delete wait for us, so that its handler finds the notification that we write.
_HOLD = "SELECT id FROM tweets_tweet WHERE id = %(id)s AND deleted_at IS NULL FOR SHARE"


def tweet_posted(event: TweetPosted) -> None:
    if event.is_retweet:
        _reconcile_retweet(event)
        return
    for user_id, kind in _addressees(event.tweet_id).items():
        if user_id != event.author_id:
            with delivery.locked(user_id) as recipient:
                if _hold(event.tweet_id):
                    recipient.give(kind, event.author_id, event.tweet_id)


def tweet_deleted(event: TweetDeleted) -> TweetDeleted | None:
    if event.is_retweet:
        _reconcile_retweet(event)
        return None
    return event if erasing.erase_about_tweet(event.tweet_id) == erasing.BATCH_SIZE else None


def like_changed(event: LikeChanged) -> None:
    like = Like.objects.filter(user_id=event.user_id, tweet_id=event.tweet_id)
    _reconcile_reaction(Type.LIKE, event.user_id, event.tweet_id, like.exists)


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


def _addressees(tweet_id: int) -> dict[int, Type]:
    """Whom a tweet concerns, each in one way: a reply outranks a quote, and that a mention."""
    tweet = Tweet.objects.filter(LIVE, id=tweet_id, imported=False)
    fields = "entities", "quote_of__author_id", "reply_to__author_id"
    addressees: dict[int, Type] = {}
    for entities, quoted_id, answered_id in tweet.values_list(*fields):
        for mention in entities["mentions"] if entities else ():
            addressees[int(mention["user_id"])] = Type.MENTION
        if quoted_id:
            addressees[quoted_id] = Type.QUOTE
        if answered_id:
            addressees[answered_id] = Type.REPLY
    return addressees


def _reconcile_retweet(event: TweetChanged) -> None:
    # By the original, because a retweet that is redone has a new id.
    for original_id in event.counted_in:
        retweet = Tweet.objects.filter(
            LIVE, author_id=event.author_id, retweet_of_id=original_id, imported=False
        )
        _reconcile_reaction(Type.RETWEET, event.author_id, original_id, retweet.exists)


def _reconcile_reaction(
    kind: Type, actor_id: int, tweet_id: int, stands: Callable[[], bool]
) -> None:
    author_id = Tweet.objects.filter(id=tweet_id).values_list("author_id", flat=True).first()
    if author_id is None or author_id == actor_id:
        return
    with delivery.locked(author_id) as recipient:
        if stands() and _hold(tweet_id):
            recipient.give(kind, actor_id, tweet_id)
        else:
            recipient.withdraw(kind, actor_id, tweet_id)


def _hold(tweet_id: int) -> bool:
    """Is the tweet still there? If so, it stays until this transaction ends."""
    return bool(sql.column(_HOLD, id=tweet_id))
