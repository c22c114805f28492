"""The lists, hashtags, filters, notes and muted conversations in an export from Twite."""

from collections.abc import Iterator
from typing import Any

from accounts.preferences import filters, lists
from accounts.preferences.writing import MAX_TITLE
from transfer.readers import loose
from transfer.readers.items import Contact, Kind, Preference, Terms

# Each has a file, which an export from release 1 lacks.
KINDS = (Kind.LISTS, Kind.FOLLOWED_TAGS, Kind.FILTERS, Kind.NOTES, Kind.MUTED_CONVERSATIONS)


def contact(kind: Kind, record: Any, domain: str) -> Contact:
    terms = Terms(
        retweets=loose.at(record, "retweets") is not False,
        notify=loose.flag(loose.at(record, "notify")),
        languages=tuple(map(loose.text, loose.many(loose.at(record, "languages")))),
        notifications=loose.at(record, "notifications") is not False,
        expires_ms=loose.unix_ms(loose.at(record, "expires_at")),
    )
    username = loose.text(loose.at(record, "username"))[:100]
    return Contact(kind, username, domain, loose.number(loose.at(record, "id")), terms)


def items(kind: Kind, record: Any, domain: str) -> Iterator[Preference]:
    """Values of the wrong type read as empty. The services check the rest, as they do any input."""

    def text(name: str) -> str:
        return loose.text(loose.at(record, name))

    def many(name: str, limit: int) -> list[Any]:
        return loose.many(loose.at(record, name))[: limit + 1]

    title = text("title")[:MAX_TITLE]
    if kind == Kind.LISTS:
        exclusive = loose.flag(loose.at(record, "exclusive"))
        yield Preference(kind, title, {"policy": text("replies_policy"), "exclusive": exclusive})
        for member in many("members", lists.MAX_MEMBERS):
            yield Preference(Kind.LIST_MEMBERS, title, contact=contact(kind, member, domain))
    elif kind == Kind.FOLLOWED_TAGS:
        yield Preference(kind, text("name")[:1000])
    elif kind == Kind.NOTES:
        yield Preference(kind, "", {"text": text("text")}, contact(kind, record, domain))
    elif kind == Kind.MUTED_CONVERSATIONS:
        yield Preference(kind, text("id")[:20], {"tweets": [_reference(record)]})
    else:
        fields = {
            "contexts": list(map(loose.text, many("contexts", 10))),
            "action": text("action"),
            "expires_ms": loose.unix_ms(loose.at(record, "expires_at")),
            "keywords": [
                (loose.text(loose.at(each, "keyword")), loose.flag(loose.at(each, "whole_word")))
                for each in many("keywords", filters.MAX_KEYWORDS)
            ],
            "tweets": list(map(_reference, many("tweets", filters.MAX_TWEETS))),
        }
        yield Preference(kind, title, fields)


def _reference(record: Any) -> tuple[int, str]:
    return loose.number(loose.at(record, "id")) or 0, loose.text(loose.at(record, "key"))[:400]
