"""The audience of a post from Mastodon. Whatever is missing or unknown narrows it."""

from typing import Any

from accounts.audiences import Audience, QuotePolicy
from transfer.readers import loose

_EVERYONE = {"https://www.w3.org/ns/activitystreams#Public", "as:Public", "Public"}
_EYE = "\U0001f441"


def of(activity: Any, note: Any) -> Audience:
    """The narrower of the two, where both are addressed."""
    # Only the author's own: a direct message to a group is addressed to the group's followers.
    author = loose.text(loose.at(note, "attributedTo") or loose.at(activity, "actor"))
    followers = f"{author}/followers" if author else None
    addressed = [note, activity] if "to" in activity or "cc" in activity else [note]
    return max((_addressed(each, followers) for each in addressed), key=list(Audience).index)


def quote_policy(note: Any) -> QuotePolicy:
    """Posts from before Mastodon had quotes name none, and get Twite's default."""
    if (rule := loose.at(note, "interactionPolicy", "canQuote")) is None:
        return QuotePolicy.PUBLIC
    approved = _recipients(loose.at(rule, "automaticApproval"))
    if approved & _EVERYONE:
        return QuotePolicy.PUBLIC
    followers = f"{loose.text(loose.at(note, 'attributedTo'))}/followers"
    return QuotePolicy.FOLLOWERS if followers in approved else QuotePolicy.NOBODY


def is_local_only(note: Any, text: str) -> bool:
    """Hometown flags a post that must not leave its server, and glitch-soc ends it with an eye."""
    return loose.flag(loose.at(note, "localOnly")) or text.rstrip("\ufe0f").endswith(_EYE)


def _addressed(record: Any, followers: str | None) -> Audience:
    to, cc = (_recipients(loose.at(record, field)) for field in ("to", "cc"))
    if loose.flag(loose.at(record, "directMessage")):
        return Audience.MENTIONED
    if to & _EVERYONE:
        return Audience.PUBLIC
    if cc & _EVERYONE:
        return Audience.UNLISTED
    return Audience.FOLLOWERS if followers in to else Audience.MENTIONED


def _recipients(value: Any) -> set[str]:
    return set(map(loose.text, loose.one_or_many(value)))
