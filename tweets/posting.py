"""Posting, retweeting, pinning and deleting."""

import re
from typing import Any

from accounts import pictures, users
from accounts.cache import Viewer
from core.errors import Code, Problem, invalid
from tweets import blocklist, hydration, idempotency
from tweets.drafts import Draft, content_of
from tweets.models import LIVE, Tweet
from tweets.store import rows

# Controls, line breaks, and the marks of direction that carry on into the text beside a name.
_NOT_IN_A_NAME = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def post(actor: Viewer, draft: Draft, *, idempotency_key: str | None = None) -> int:
    """Post a tweet, reply or quote, and return its id."""
    # A repeat gets its tweet even if what it answered has been hidden since.
    is_repeat = idempotency.earlier_tweet(actor.id, idempotency_key, draft) is not None
    fields = content_of(draft)
    if not is_repeat:
        blocklist.check(text=draft.text, content_warning=draft.content_warning)
        fields |= _links(actor, draft)
    with rows.locked(actor.id) as own:
        if earlier := idempotency.earlier_tweet(actor.id, idempotency_key, draft):
            own.announce(earlier)
            return earlier.id
        if is_repeat:  # The key expired just now.
            fields |= _links(actor, draft)
        tweet = own.insert(media_ids=draft.media_ids, **fields)
        if idempotency_key is not None:
            idempotency.remember(idempotency_key, draft, tweet)
    return tweet.id


def delete(actor: Viewer, tweet_id: int) -> bool:
    """Erase one's own tweet, or undo the retweet that has this id. False if it was gone already."""
    with rows.locked(actor.id) as own:
        tweet = Tweet.objects.filter(id=tweet_id, author_id=actor.id).first()
        if tweet:
            was_there = tweet.deleted_at is None
            own.erase(tweet)
            idempotency.forget_text(tweet)
            return was_there
    hydration.visible_tweet(actor, tweet_id)
    raise Problem(Code.NOT_OWNER, "Only its author can delete a tweet.")


def retweet(actor: Viewer, tweet_id: int) -> int:
    """Retweet, unless the actor already has. Returns the original's id."""
    original_id = _shareable_id(actor, tweet_id)
    with rows.locked(actor.id) as own:
        if existing := _retweet_by(actor, original_id):
            own.announce(existing)
        else:
            own.insert(retweet_of_id=original_id)
    return original_id


def unretweet(actor: Viewer, tweet_id: int) -> int:
    original_id = hydration.original_id(tweet_id)
    with rows.locked(actor.id) as own:
        retweets = Tweet.objects.filter(author_id=actor.id, retweet_of_id=original_id)
        if latest := _retweet_by(actor, original_id) or retweets.order_by("id").last():
            own.erase(latest)
    return original_id


def edit_profile(actor: Viewer, **changes: Any) -> None:
    """`accounts.users.update`, which also takes `avatar_id`, `header_id` and a pinned tweet."""
    check_profile(**changes)
    with rows.locked(actor.id):
        if (pinned_id := changes.get("pinned_tweet_id")) is not None:
            own = Tweet.objects.filter(LIVE, author_id=actor.id, retweet_of=None, taken_down=False)
            if not own.filter(id=pinned_id).exists():
                raise invalid("pinned_tweet_id", "Only a tweet of your own can be pinned.")
        if "avatar_id" in changes:
            changes["avatar"] = pictures.choose_avatar(actor.id, changes.pop("avatar_id"))
        if "header_id" in changes:
            changes["header"] = pictures.choose_header(actor.id, changes.pop("header_id"))
        users.update(actor.id, **changes)


def check_profile(**changes: Any) -> None:
    if found := _NOT_IN_A_NAME.search(changes.get("display_name") or ""):
        reason = f"A name is one plain line, and cannot contain U+{ord(found[0]):04X}."
        raise invalid("display_name", reason)
    blocklist.check(**{name: changes.get(name) for name in ("username", "display_name", "bio")})


def _links(actor: Viewer, draft: Draft) -> dict[str, Any]:
    links = {}
    if draft.reply_to is not None:
        parent = hydration.visible_original(actor, draft.reply_to).tweet
        links["reply_to_id"], links["conversation_id"] = parent.id, parent.conversation_id
    if draft.quote_of is not None:
        links["quote_of_id"] = _shareable_id(actor, draft.quote_of)
    return links


def _shareable_id(actor: Viewer, tweet_id: int) -> int:
    original = hydration.visible_original(actor, tweet_id)
    if original.author.protected:
        raise Problem(Code.PROTECTED, "A protected tweet cannot be retweeted or quoted.")
    return original.tweet.id


def _retweet_by(actor: Viewer, original_id: int) -> Tweet | None:
    return Tweet.objects.filter(LIVE, author_id=actor.id, retweet_of_id=original_id).first()
