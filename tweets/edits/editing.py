"""Editing a tweet. What it answers, what it quotes and its audience stay as they were."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec import UNSET, UnsetType

from accounts.audiences import RESTRICTED, Audience, QuotePolicy
from accounts.cache import Viewer
from accounts.models import Follow
from attachments import uploads, uses
from blocklist import terms as blocklist
from core import releases
from core.errors import Code, Problem, invalid, not_found
from tweets import hydration
from tweets.drafts import Draft, content_of
from tweets.edits import versions
from tweets.models import Tweet
from tweets.polls import editing as polls
from tweets.polls.definition import PollDraft
from tweets.store import lookups, rows
from tweets.store.content import Content, mentioned_in


@dataclass(frozen=True, slots=True, kw_only=True)
class Edit:
    """A part that is left at its default stays as it is."""

    text: str | None = None
    content_warning: str | None = None
    sensitive: bool | None = None
    language: str | None = None
    metadata: str | None = None  # Blank removes it.
    media_ids: Sequence[int] | None = None
    poll: PollDraft | UnsetType | None = UNSET  # None removes it.
    quote_policy: QuotePolicy | None = None  # Changing it makes no version.
    # Arguments of `attachments.uploads.describe`, by the id of the upload.
    descriptions: Mapping[int, Mapping[str, Any]] = field(default_factory=dict)
    is_from_mastodon_app: bool = False


def edit(actor: Viewer, tweet_id: int, change: Edit) -> None:
    """An edit that changes nothing makes no version, so it is safe to send twice."""
    shown = hydration.visible_tweet(actor, tweet_id)
    if shown.author.id != actor.id:
        raise Problem(Code.NOT_OWNER, "Only its author can edit a tweet.")
    if shown.original:
        raise Problem(Code.INVALID_INPUT, "A retweet has nothing to edit.")
    with rows.locked(actor.id) as own:
        tweet = lookups.get_live(tweet_id)
        if tweet is None or tweet.taken_down:
            raise not_found("tweet")
        if change.quote_policy:
            own.set_quote_policy(tweet, change.quote_policy)
        media_before = versions.media_of(tweet_id)
        replaced = versions.snapshot(tweet, media_before)
        media_ids = _change_media(tweet, [each.id for each in media_before], change)
        content = _content(tweet, change, media_ids)
        if change.poll is not UNSET:
            content["poll"] = polls.edited(tweet.poll, change.poll, new_round=replaced.number + 1)
        if content == tweet.content and versions.media_of(tweet_id) == media_before:
            own.refresh_cache(tweet)
            return
        _check_audience(tweet, content)
        releases.require(2)  # Release 1 would delete a tweet and leave its versions.
        versions.keep(replaced)
        own.edit(tweet, content)


def _change_media(tweet: Tweet, before: Sequence[int], change: Edit) -> Sequence[int]:
    media_ids = before if change.media_ids is None else change.media_ids
    if list(media_ids) != list(before):
        uses.replace(tweet.author_id, media_ids, tweet.id)
    for media_id, description in change.descriptions.items():
        # Apps also describe what they have just removed, which must stay as it was.
        if media_id in media_ids:
            uploads.describe(tweet.author_id, media_id, **description)
    return media_ids


def _content(tweet: Tweet, change: Edit, media_ids: Sequence[int]) -> Content:
    content = tweet.content
    text = tweet.text if change.text is None else change.text
    warning = tweet.content_warning if change.content_warning is None else change.content_warning
    # Words that stay are not checked again: an import may be longer than a tweet may be.
    if (text, warning) != (tweet.text, tweet.content_warning) or not (text or media_ids):
        draft = Draft(
            text=text,
            content_warning=warning,
            media_ids=media_ids,
            is_from_mastodon_app=change.is_from_mastodon_app,
        )
        content = content_of(draft, _linked_names(tweet))
        content["poll"] = tweet.poll
        blocklist.check(text=text, content_warning=warning)
    content["sensitive"] = tweet.sensitive if change.sensitive is None else change.sensitive
    content["language"] = tweet.language if change.language is None else change.language
    content["metadata"] = tweet.metadata if change.metadata is None else change.metadata
    return content


def _linked_names(tweet: Tweet) -> dict[str, int]:
    """A mention goes on meaning the same account, even if its name has passed to another."""
    mentions = tweet.entities["mentions"] if tweet.entities else ()
    return {mention["text"].lower(): int(mention["user_id"]) for mention in mentions}


def _check_audience(tweet: Tweet, content: Content) -> None:
    """A mention lets someone read a restricted tweet, with all its earlier versions."""
    added = set(mentioned_in(content["entities"])) - {tweet.author_id, *tweet.mentioned}
    if not added or tweet.audience not in RESTRICTED:
        return
    followers = Follow.objects.filter(source_id__in=added, target_id=tweet.author_id)
    if tweet.audience == Audience.MENTIONED or followers.count() < len(added):
        raise invalid(
            "text",
            "An edit cannot mention someone who may not see the tweet. Post a new one instead.",
        )
