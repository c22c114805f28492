"""An event as the API and webhooks both send it."""

from typing import Annotated

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from core.times import rfc3339
from eventfeed.models import Entry, Type

_Id = Annotated[str, Meta(extra_json_schema={"pattern": "^[0-9]{1,19}$"})]


class EventData(Struct):
    """The objects that it is about. `user_id` did it, and `target_id` is another account."""

    user_id: _Id
    tweet_id: _Id | UnsetType = UNSET
    target_id: _Id | UnsetType = UNSET
    retweet_of_id: _Id | UnsetType = UNSET
    report_id: _Id | UnsetType = UNSET


class Event(Struct):
    id: Annotated[_Id, Meta(description="Rises along the feed.")]
    type: Annotated[str, Meta(extra_json_schema={"enum": Type.values})]
    created_at: Annotated[str, Meta(extra_json_schema={"format": "date-time"})]
    data: EventData


def present(entry: Entry) -> Event:
    data = msgspec.convert(entry.data, EventData)
    return Event(str(entry.id), entry.type, rfc3339(entry.created_at), data)
