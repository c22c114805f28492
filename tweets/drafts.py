"""A tweet as its author submits it, and the content that is stored for it."""

from dataclasses import asdict, dataclass
from typing import Any

from accounts.models import User
from core.errors import invalid
from tweets import text

MAX_CONTENT_WARNING = 100


@dataclass(frozen=True, slots=True, kw_only=True)
class Draft:
    text: str = ""
    reply_to: int | None = None
    quote_of: int | None = None
    content_warning: str | None = None
    sensitive: bool = False


def content_of(draft: Draft) -> dict[str, Any]:
    """The checked text and its entities, as fields of a `Tweet`."""
    if len(draft.text) > text.MAX_CODE_POINTS:
        raise invalid("text", f"A tweet is at most {text.MAX_LENGTH} characters long.")
    body = text.normalize(draft.text)
    if not body.strip():
        raise invalid("text", "A tweet cannot be empty.")
    if (excess := text.weighted_length(body) - text.MAX_LENGTH) > 0:
        raise invalid("text", f"This is {excess} over the limit of {text.MAX_LENGTH} characters.")
    return {
        "text": body,
        "entities": _entities(body),
        "content_warning": text.normalize(draft.content_warning or "").strip(),
        "sensitive": draft.sensitive,
    }


def _entities(body: str) -> dict[str, list[dict[str, Any]]] | None:
    found = text.extract(body)
    mentioned = User.objects.named(*(m.text for m in found.mentions)).filter(is_active=True)
    ids = {name.lower(): user_id for name, user_id in mentioned.values_list("username", "id")}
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
