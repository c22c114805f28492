"""The columns that hold what an author wrote. Posting, importing and deleting all use this list."""

from typing import Any, TypedDict

Entities = dict[str, list[dict[str, Any]]]


class Content(TypedDict):
    text: str
    entities: Entities | None
    content_warning: str
    sensitive: bool


# What deleting a tweet overwrites. Any column that holds its author's words belongs here.
ERASED = {"text": "", "entities": None, "content_warning": ""}
