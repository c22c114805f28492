"""What a reader is told. Each API has its own form for these."""

import msgspec

from core.errors import Problem
from notifications.inbox import ShownNotification
from tweets.conversations.reading import ShownConversation
from tweets.hydration import ShownTweet


class NewTweet(msgspec.Struct, gc=False):
    shown: ShownTweet


class Edit(msgspec.Struct, gc=False):
    shown: ShownTweet


class Delete(msgspec.Struct, gc=False):
    tweet_id: int


class Refusal(msgspec.Struct):
    """A subscription was not made. The stream goes on."""

    problem: Problem


class FiltersChanged:
    pass


class Reset:
    """Some events are beyond recall, so the reader must load its timelines again."""


class Heartbeat:
    pass


Event = (
    NewTweet
    | Edit
    | Delete
    | ShownNotification
    | ShownConversation
    | Refusal
    | FiltersChanged
    | Reset
    | Heartbeat
)
