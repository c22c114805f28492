"""Posting, retweeting and deleting."""

from contextlib import ExitStack
from typing import Any

from accounts.audiences import Audience, QuotePolicy
from accounts.cache import Viewer
from attachments import redrafting
from blocklist import terms as blocklist
from core.errors import Code, Problem, invalid, naming
from tweets import hydration, idempotency, visibility
from tweets.drafts import Draft, content_of
from tweets.hydration import ShownTweet
from tweets.links import tweet_id_in
from tweets.store import lookups, rows


def post(actor: Viewer, draft: Draft, *, idempotency_key: str | None = None) -> int:
    """Post a tweet, reply or quote, and return its id."""
    # A repeat is not checked again, so it succeeds even if its parent has been hidden since.
    is_repeat = idempotency.earlier_tweet(actor.id, idempotency_key, draft) is not None
    fields: dict[str, Any] = {**content_of(draft), "sensitive": draft.sensitive}
    if not is_repeat:
        options = "\n".join(draft.poll.options) if draft.poll else None
        blocklist.check(text=draft.text, content_warning=draft.content_warning, poll=options)
        fields |= _links(actor, draft)
    with rows.locked(actor.id) as own:
        if earlier := idempotency.earlier_tweet(actor.id, idempotency_key, draft):
            own.refresh_cache(earlier)
            return earlier.id
        if is_repeat:  # The key expired just now.
            fields |= _links(actor, draft)
        tweet = own.insert(
            audience=draft.visibility,
            quote_policy=draft.quote_policy,
            media_ids=draft.media_ids,
            **fields,
        )
        if idempotency_key is not None:
            idempotency.remember(idempotency_key, draft, tweet)
    return tweet.id


def delete(actor: Viewer, tweet_id: int, *, keep_media: bool = False) -> bool:
    """Erase one's own tweet, or undo the retweet that has this id. False if it was gone already.

    With `keep_media`, its files become unused uploads, unless a moderator has taken it down.
    """
    with ExitStack() as stack:
        if keep_media:
            copies = stack.enter_context(redrafting.copies_of(actor.id, tweet_id))
        own = stack.enter_context(rows.locked(actor.id))
        if (tweet := lookups.get(tweet_id)) and tweet.author_id == actor.id:
            idempotency.forget_text(tweet)
            if keep_media and not tweet.taken_down:
                redrafting.detach(tweet_id, copies)
            return own.erase(tweet)
    hydration.visible_tweet(actor, tweet_id)
    raise Problem(Code.NOT_OWNER, "Only its author can delete a tweet.")


def retweet(actor: Viewer, tweet_id: int, audience: Audience = Audience.PUBLIC) -> bool:
    """False if the actor has retweeted it already."""
    if audience is Audience.MENTIONED:
        raise invalid("visibility", "A retweet mentions nobody, so it cannot be mentioned-only.")
    original_id = _shareable(actor, tweet_id).tweet.id
    with rows.locked(actor.id) as own:
        if existing := lookups.retweet_by(actor.id, original_id):
            if Audience(existing.audience).is_wider_than(audience):
                detail = "You have retweeted this to a wider audience. Undo that first."
                raise Problem(Code.WRONG_STATE, detail)
            own.refresh_cache(existing)
        else:
            own.insert(audience=audience, retweet_of_id=original_id)
    return existing is None


def unretweet(actor: Viewer, tweet_id: int) -> bool:
    """False if there was no retweet to undo."""
    original_id = hydration.original_id(tweet_id)
    with rows.locked(actor.id) as own:
        latest = lookups.retweet_by(actor.id, original_id, or_deleted=True)
        return latest is not None and own.erase(latest)


def _links(actor: Viewer, draft: Draft) -> dict[str, Any]:
    links = {}
    if draft.reply_to is not None:
        with naming("reply_to"):
            parent = hydration.visible_original(actor, draft.reply_to).tweet
        links["reply_to_id"], links["conversation_id"] = parent.id, parent.conversation_id
    if draft.quote_of is not None:
        with naming("quote_of"):
            links["quote_of_id"] = _quotable_id(actor, draft.quote_of)
    elif linked_id := _linked_at_end(actor, draft.text):
        links["quote_of_id"] = linked_id
    return links


def _linked_at_end(actor: Viewer, text: str) -> int | None:
    """A link to a tweet that the actor may not quote stays a mere link."""
    if (words := text.rsplit(maxsplit=1)) and (tweet_id := tweet_id_in(words[-1])):
        for shown in hydration.hydrate(actor, [tweet_id]):
            original = shown.original or shown
            if visibility.may_quote(actor, original.tweet, original.author):
                return original.tweet.id
    return None


def _quotable_id(actor: Viewer, tweet_id: int) -> int:
    original = _shareable(actor, tweet_id)
    if not visibility.may_quote(actor, original.tweet, original.author):
        who = "only followers" if original.tweet.quote_policy == QuotePolicy.FOLLOWERS else "nobody"
        raise Problem(Code.PROTECTED, f"Its author lets {who} quote this tweet.")
    return original.tweet.id


def _shareable(actor: Viewer, tweet_id: int) -> ShownTweet:
    original = hydration.visible_original(actor, tweet_id)
    if not visibility.may_share(original.tweet, original.author):
        detail = "A tweet that is protected, or not for everyone, cannot be retweeted or quoted."
        raise Problem(Code.PROTECTED, detail)
    return original
