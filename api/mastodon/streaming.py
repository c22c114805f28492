"""The streaming API: opening a stream, and what its names subscribe to."""

from collections.abc import Sequence
from functools import partial

import msgspec
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe
from rest_framework.request import Request

from accounts.cache import Grant
from accounts.oauth.scopes import cover
from accounts.preferences.cache import LISTS
from api.http import parsing
from api.mastodon import answers, stream_events
from api.mastodon.view import View
from api.streams import admission
from api.streams.admission import Command
from core.errors import Code, Problem, not_found
from core.text.words import fold
from search import syntax
from streaming.streams import Stream
from streaming.topics import Kind, Label, Topic
from tweets.store import hashtags

MAX_SUBSCRIPTIONS = 100

# Everything here is local, so the remote streams stay silent.
_KINDS: dict[str, Kind | None] = {
    "user": Kind.HOME,
    "user:notification": Kind.NOTIFICATIONS,
    "direct": Kind.CONVERSATIONS,
    "list": Kind.LIST,
    **dict.fromkeys(["hashtag", "hashtag:local"], Kind.TAG),
    **dict.fromkeys(["public", "public:local"], Kind.PUBLIC),
    **dict.fromkeys(["public:media", "public:local:media"], Kind.PUBLIC_MEDIA),
    **dict.fromkeys(["public:remote", "public:remote:media"]),
}
_PARAMETERS = {Kind.LIST: "list", Kind.TAG: "tag"}


class _Message(msgspec.Struct):
    type: str
    stream: str | tuple[str]
    tag: str | None = None
    list: str | int | None = None


class Streaming(View):
    scopes = {"GET": None}  # Each stream has its own.

    def sent_token(self, http: HttpRequest) -> str | None:
        """A browser can set no other header on a WebSocket."""
        offered = http.headers.get("Sec-WebSocket-Protocol", "").partition(",")[0].strip()
        return super().sent_token(http) or offered or None

    def get(self, request: Request, name: str = "") -> HttpResponse:
        assert self.grant
        is_websocket = request._request.headers.get("Upgrade", "").lower() == "websocket"
        name = name.replace("/", ":") or self.params.text("stream") or ""
        if self.params.flag("only_media") and f"{name}:media" in _KINDS:
            name += ":media"
        subscriptions = {}
        if name or not is_websocket:
            label = _label(name, tag=self.params.text("tag"), list=self.params.text("list"))
            subscriptions[label] = _topics(self.grant, label)
        if is_websocket:
            encode = stream_events.for_websocket
            return admission.accept(self, encode, subscriptions, interpret=_interpret)
        return admission.accept(self, stream_events.for_sse, subscriptions, preamble=b":)\n")


@require_safe
def health(request: HttpRequest) -> HttpResponse:
    try:
        admission.of(request)
    except Problem as problem:
        return answers.error(problem)
    return HttpResponse("OK", content_type="text/plain", headers={"Cache-Control": "no-store"})


def _interpret(stream: Stream, sent: bytes) -> Command:
    try:
        message = msgspec.json.decode(sent, type=_Message)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        return (), partial(_refuse, f"Send JSON with `type` and `stream`: {error}")
    name = message.stream if isinstance(message.stream, str) else message.stream[0]
    label = _label(name, tag=message.tag, list=message.list)
    if message.type == "subscribe":
        return label, partial(_more_topics, stream, label)
    if message.type == "unsubscribe":
        return label, tuple
    return (), partial(_refuse, "`type` is either subscribe or unsubscribe.")


def _label(name: str, **given: str | int | None) -> Label:
    """As each message names its stream. Apps match on the hashtag as they spelled it."""
    kind = _KINDS.get(name)
    return (name, str(given[_PARAMETERS[kind]] or "")) if kind in _PARAMETERS else (name,)


def _more_topics(stream: Stream, label: Label) -> Sequence[Topic]:
    if label not in stream.subscriptions and len(stream.subscriptions) >= MAX_SUBSCRIPTIONS:
        detail = f"One connection can have at most {MAX_SUBSCRIPTIONS} subscriptions."
        raise Problem(Code.RATE_LIMITED, detail)
    return _topics(stream.grant, label)


def _topics(grant: Grant, label: Label) -> tuple[Topic, ...]:
    name, argument = label[0], label[-1]
    if name not in _KINDS:
        return _refuse(f"Unknown stream type. There are: {', '.join(_KINDS)}.")
    kind, may_be_notified = _KINDS[name], cover(grant.scopes, "read:notifications")
    scope = "read:notifications" if kind is Kind.NOTIFICATIONS else "read:statuses"
    if not cover(grant.scopes, scope):
        raise Problem(Code.INSUFFICIENT_SCOPE, f"This token lacks the `{scope}` scope.")
    if kind in _PARAMETERS and not argument:
        return _refuse(f"The {name} stream needs the `{_PARAMETERS[kind]}` parameter.")
    match kind:
        case None:
            return ()
        case Kind.TAG:
            return (Topic(kind, hashtags.key(fold(syntax.hashtag_name(argument)))),)
        case Kind.LIST:
            return (Topic(kind, _own_list(grant.user_id, argument)),)
        case Kind.PUBLIC | Kind.PUBLIC_MEDIA:
            return (Topic(kind),)
        case Kind.HOME if may_be_notified:
            return Topic(kind, grant.user_id), Topic(Kind.NOTIFICATIONS, grant.user_id)
    return (Topic(kind, grant.user_id),)


def _own_list(user_id: int, written: str) -> int:
    list_id = parsing.parse_id(written)
    if list_id and (found := LISTS.get(list_id)) and found.user_id == user_id:
        return list_id
    raise not_found("list")


def _refuse(detail: str) -> tuple[Topic, ...]:
    raise Problem(Code.MALFORMED_REQUEST, detail)
