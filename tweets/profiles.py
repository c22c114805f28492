"""Editing a profile. It is in this package because a profile can pin a tweet."""

import re
from typing import Any

from django.db import transaction

from accounts import pictures, users
from accounts.audiences import Audience
from accounts.cache import Viewer
from accounts.models import User
from blocklist import terms as blocklist
from core.errors import invalid
from tweets.store import lookups

# Controls, line breaks, and the direction marks that would reorder the text beside a name.
_NOT_IN_A_NAME = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def edit(actor: Viewer, **changes: Any) -> None:
    """`accounts.users.update`, which also takes `avatar_id`, `header_id` and a pinned tweet."""
    check(**changes)
    with transaction.atomic():
        User.objects.locked(actor.id)  # So that the tweet cannot be deleted before it is pinned.
        if (pinned_id := changes.get("pinned_tweet_id")) is not None:
            _check_pin(actor, pinned_id)
        if "avatar_id" in changes:
            changes["avatar"] = pictures.choose_avatar(actor.id, changes.pop("avatar_id"))
        if "header_id" in changes:
            changes["header"] = pictures.choose_header(actor.id, changes.pop("header_id"))
        users.update(actor.id, **changes)


def check(**changes: Any) -> None:
    if found := _NOT_IN_A_NAME.search(changes.get("display_name") or ""):
        reason = f"A name is one plain line, and cannot contain U+{ord(found[0]):04X}."
        raise invalid("display_name", reason)
    blocklist.check(**{name: changes.get(name) for name in ("username", "display_name", "bio")})


def _check_pin(actor: Viewer, tweet_id: int) -> None:
    tweet = lookups.get_live(tweet_id)
    if not tweet or tweet.author_id != actor.id or tweet.retweet_of_id or tweet.taken_down:
        raise invalid("pinned_tweet_id", "Only a tweet of your own can be pinned.")
    if tweet.audience == Audience.MENTIONED:
        raise invalid("pinned_tweet_id", "A mentioned-only tweet cannot be pinned.")
