"""A tweet as its author submits it, and the content that is stored for it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

from django.conf import settings
from django.utils.text import normalize_newlines

from accounts.audiences import Audience, QuotePolicy
from accounts.names import owners
from core.errors import invalid
from tweets import text
from tweets.links import own_hosts
from tweets.polls import definition as polls
from tweets.polls.definition import PollDraft
from tweets.store.content import Content, Entities

MAX_CONTENT_WARNING = 100
MAX_MENTIONS = 100  # Different names.
# Byte-order marks and non-characters, which Twitter refuses too.
FORBIDDEN = "\ufffe\ufeff\uffff"


@dataclass(frozen=True, slots=True, kw_only=True)
class Draft:
    text: str = ""
    media_ids: Sequence[int] = ()
    reply_to: int | None = None
    quote_of: int | None = None
    content_warning: str | None = None
    # Without these, the account's defaults apply.
    sensitive: bool | None = None
    visibility: Audience | None = None
    language: str = ""
    quote_policy: QuotePolicy | None = None
    # From an app that has counted its length as Mastodon does.
    is_from_mastodon_app: bool = False
    poll: PollDraft | None = None
    metadata: str = ""  # See `core.metadata`.


def content_of(draft: Draft, known_names: Mapping[str, int] | None = None) -> Content:
    """Validate and normalize the text, and find its entities.

    A name in `known_names` mentions the account given there, whoever has the name now.
    """
    _check_size("text", draft.text)
    _check_size("content_warning", draft.content_warning or "")
    for character in FORBIDDEN:
        if (at := draft.text.find(character)) >= 0:
            raise invalid(
                "text", f"A tweet cannot contain U+{ord(character):04X}, which is at index {at}."
            )
    body = text.normalize(normalize_newlines(draft.text))
    if text.is_blank(body):
        if not draft.media_ids:
            raise invalid("text", "A tweet cannot be empty, unless it has media.")
        body = ""
    warning = text.normalize(normalize_newlines(draft.content_warning or "")).strip()
    _check_length(body, warning, draft.is_from_mastodon_app)
    found = text.extract(body, own_hosts())
    if len({mention.text.lower() for mention in found.mentions}) > MAX_MENTIONS:
        raise invalid("text", f"A tweet mentions at most {MAX_MENTIONS} accounts.")
    ids = active_ids_by_name([mention.text for mention in found.mentions])
    return {
        "text": body,
        "entities": entities_of(found, {**ids, **(known_names or {})}),
        "content_warning": warning,
        "sensitive": bool(draft.sensitive),
        "language": draft.language,
        "metadata": draft.metadata,
        "poll": polls.to_stored(polls.of_draft(draft.poll)) if draft.poll else None,
    }


def _check_size(field: str, written: str) -> None:
    """Before anything scans it."""
    most = text.max_code_points(settings.MAX_TWEET_LENGTH)
    if (excess := len(written) - most) > 0:
        raise invalid(
            field,
            f"This is {excess} over the limit of {most} code points.",
            f"A tweet is at most {settings.MAX_TWEET_LENGTH} characters long.",
        )


def _check_length(body: str, warning: str, is_from_mastodon_app: bool) -> None:
    """An app may post what fits by Mastodon's count, besides all that fits by Twitter's."""
    limit = settings.MAX_TWEET_LENGTH
    excess = text.weighted_length(body) - limit
    if excess <= 0 and len(warning) <= MAX_CONTENT_WARNING:
        return
    if is_from_mastodon_app:
        excess = text.mastodon_length(body) + text.mastodon_length(warning) - limit
    elif excess <= 0:
        raise invalid("content_warning", f"This has at most {MAX_CONTENT_WARNING} characters.")
    if excess > 0:
        what = "With its content warning, this" if is_from_mastodon_app and warning else "This"
        raise invalid("text", f"{what} is {excess} over the limit of {limit} characters.")


def active_ids_by_name(names: Sequence[str]) -> dict[str, int]:
    """The ids of the active accounts that have or still hold these names, by lower-case name."""
    if not names:
        return {}
    return owners([name for name in names if name.isascii()], is_active=True)


def entities_of(found: text.Entities, ids: Mapping[str, int]) -> Entities | None:
    """As they are stored. `ids` has the accounts to link to, by their names in lower case."""
    entities = {
        "mentions": [
            {**asdict(mention), "user_id": str(ids[mention.text.lower()])}
            for mention in found.mentions
            if mention.text.lower() in ids
        ],
        "hashtags": [asdict(tag) for tag in found.hashtags],
        "cashtags": [asdict(tag) for tag in found.cashtags],
        "urls": [{**asdict(url), "url": text.absolute_url(url.text)} for url in found.urls],
    }
    return entities if any(entities.values()) else None
