"""A tweet as its author submits it, and the content that is stored for it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

from accounts.audiences import Audience
from accounts.models import User
from core.errors import invalid
from tweets import text
from tweets.polls import definition as polls
from tweets.polls.definition import PollDraft
from tweets.store.content import Content, Entities

MAX_CONTENT_WARNING = 100
# Byte-order marks and non-characters, which Twitter refuses too.
FORBIDDEN = "\ufffe\ufeff\uffff"


@dataclass(frozen=True, slots=True, kw_only=True)
class Draft:
    text: str = ""
    media_ids: Sequence[int] = ()
    reply_to: int | None = None
    quote_of: int | None = None
    content_warning: str | None = None
    sensitive: bool = False
    # Without these, the account's defaults apply.
    visibility: Audience | None = None
    language: str = ""
    poll: PollDraft | None = None


def content_of(draft: Draft) -> Content:
    """Validate and normalize the text, and find its entities."""
    if (excess := len(draft.text) - text.MAX_CODE_POINTS) > 0:
        raise invalid(
            "text",
            f"This is {excess} over the limit of {text.MAX_CODE_POINTS} code points.",
            f"A tweet is at most {text.MAX_LENGTH} characters long.",
        )
    for character in FORBIDDEN:
        if (at := draft.text.find(character)) >= 0:
            raise invalid(
                "text", f"A tweet cannot contain U+{ord(character):04X}, which is at index {at}."
            )
    body = text.normalize(draft.text)
    if text.is_blank(body):
        if not draft.media_ids:
            raise invalid("text", "A tweet cannot be empty, unless it has media.")
        body = ""
    if (excess := text.weighted_length(body) - text.MAX_LENGTH) > 0:
        raise invalid("text", f"This is {excess} over the limit of {text.MAX_LENGTH} characters.")
    found = text.extract(body)
    return {
        "text": body,
        "entities": entities_of(found, active_ids_by_name([m.text for m in found.mentions])),
        "content_warning": text.normalize(draft.content_warning or "").strip(),
        "sensitive": draft.sensitive,
        "language": draft.language,
        "poll": polls.to_stored(polls.of_draft(draft.poll)) if draft.poll else None,
    }


def active_ids_by_name(names: Sequence[str]) -> dict[str, int]:
    """The ids of the active accounts with these names, by name in lower case."""
    if not names:
        return {}
    found = User.objects.named(*filter(str.isascii, names)).filter(is_active=True)
    return {name.lower(): user_id for name, user_id in found.values_list("username", "id")}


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
