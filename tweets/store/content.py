"""The columns that hold what an author wrote. Posting, importing and deleting all use this list."""

from typing import Any, TypedDict

Entities = dict[str, list[dict[str, Any]]]


class Content(TypedDict):
    text: str
    entities: Entities | None
    content_warning: str
    sensitive: bool
    language: str
    poll: dict[str, Any] | None
    metadata: str


# What deleting a tweet overwrites. Any column that holds its author's words belongs here.
ERASED = {"text": "", "entities": None, "content_warning": "", "poll": None, "metadata": ""}


def mentioned_in(entities: Entities | None) -> list[int]:
    """The accounts' ids, once each and in order."""
    mentions = entities["mentions"] if entities else ()
    return list(dict.fromkeys(int(mention["user_id"]) for mention in mentions))
