"""The tweets pinned to a profile, newest pin first.

The newest is stored in a column of its own, which release 1 reads and writes too.
"""

from collections.abc import Sequence
from typing import Any

from django.db import transaction

from accounts import users
from accounts.audiences import Audience
from accounts.cache import Viewer
from accounts.models import MAX_PINS, User
from core.errors import invalid
from tweets.models import Tweet
from tweets.store import lookups


def pin(actor: Viewer, tweet_id: int) -> bool:
    """False if it was pinned already."""
    with transaction.atomic():
        pinned = _standing(User.objects.locked(actor.id))
        is_new = tweet_id not in pinned
        users.update(actor.id, **columns(actor.id, [tweet_id, *pinned] if is_new else pinned))
    return is_new


def unpin(actor: Viewer, tweet_id: int) -> bool:
    """False if it was not pinned."""
    with transaction.atomic():
        pinned = _standing(User.objects.locked(actor.id))
        users.update(actor.id, **columns(actor.id, [i for i in pinned if i != tweet_id]))
    return tweet_id in pinned


def with_newest_replaced(user: User, tweet_id: int | None) -> list[int]:
    older = _standing(user)[1:]
    return older if tweet_id is None else [tweet_id, *older]


def columns(
    user_id: int, tweet_ids: Sequence[int], field: str = "pinned_tweet_id"
) -> dict[str, Any]:
    """The values that store these pins. Hold the account's lock, which a delete waits for."""
    ids = list(dict.fromkeys(tweet_ids))
    if len(ids) > MAX_PINS:
        raise invalid(field, f"At most {MAX_PINS} tweets can be pinned. Unpin one first.")
    if pinnable(user_id, ids) != ids:
        raise invalid(field, "Only a tweet of your own can be pinned, and no mentioned-only one.")
    return {"pinned_tweet_id": ids[0] if ids else None, "older_pins": ids[1:]}


def pinnable(user_id: int, tweet_ids: Sequence[int]) -> list[int]:
    allowed = {tweet.id for tweet in lookups.get_many(tweet_ids) if _may_pin(user_id, tweet)}
    return [tweet_id for tweet_id in tweet_ids if tweet_id in allowed]


def _standing(user: User) -> list[int]:
    # Release 1 deletes a tweet without taking it out of the older pins.
    return pinnable(user.id, user.pins)


def _may_pin(user_id: int, tweet: Tweet) -> bool:
    is_gone = tweet.deleted_at is not None or tweet.taken_down
    is_own = tweet.author_id == user_id and not tweet.retweet_of_id
    return is_own and not is_gone and tweet.audience != Audience.MENTIONED
