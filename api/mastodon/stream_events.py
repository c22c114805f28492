"""A stream's events in Mastodon's two forms."""

import msgspec

from accounts.cache import Viewer
from api.mastodon import conversations, notifications, present
from notifications.inbox import ShownNotification
from streaming.events import Delete, Edit, Event, FiltersChanged, Heartbeat, NewTweet, Refusal
from streaming.position import Position
from streaming.topics import Label
from tweets.conversations.reading import ShownConversation

_encode = msgspec.json.Encoder().encode


def for_sse(viewer: Viewer, label: Label, event: Event, position: Position | None) -> bytes | None:
    if isinstance(event, Heartbeat):
        return b":thump\n"
    if not (found := _name_and_payload(viewer, event)):
        return None
    name, payload = found
    return b"event: %s\ndata: %s\n\n" % (name.encode(), payload or b"undefined")


def for_websocket(
    viewer: Viewer, label: Label, event: Event, position: Position | None
) -> bytes | None:
    if isinstance(event, Refusal):
        return _encode({"error": event.problem.detail, "status": event.problem.code.status})
    if not (found := _name_and_payload(viewer, event)):
        return None
    name, payload = found
    message = {"stream": label, "event": name}
    return _encode(message | {"payload": payload.decode()} if payload else message)


def _name_and_payload(viewer: Viewer, event: Event) -> tuple[str, bytes] | None:
    match event:
        case NewTweet(shown):
            return "update", _encode(present.statuses(viewer, [shown])[0])
        case Edit(shown):
            return "status.update", _encode(present.statuses(viewer, [shown])[0])
        case Delete(tweet_id):
            return "delete", b"%d" % tweet_id
        case ShownNotification():
            for entity in notifications.entities_of(viewer, [event]):
                return "notification", _encode(entity)
        case ShownConversation():
            return "conversation", _encode(conversations.entities_of(viewer, [event])[0])
        case FiltersChanged():
            return "filters_changed", b""
    return None
