"""What a stream can subscribe to."""

from enum import IntEnum, auto
from typing import NamedTuple


class Kind(IntEnum):
    # Their key is the reader's id.
    HOME = auto()
    NOTIFICATIONS = auto()
    CONVERSATIONS = auto()
    LIST = auto()  # The list's id.
    TAG = auto()  # See `tweets.store.hashtags.key`.
    PUBLIC = auto()
    PUBLIC_MEDIA = auto()


class Topic(NamedTuple):
    kind: Kind
    key: int = 0


# An API's own name for a subscription, which comes back with each of its events.
Label = tuple[str, ...]
