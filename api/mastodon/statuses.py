"""Posting, reading and deleting a status."""

from collections.abc import Collection

from django.http import HttpResponse
from msgspec.structs import replace
from rest_framework.request import Request

from accounts import access
from accounts.cache import Viewer
from accounts.limits import POSTING
from api.http import forms, parsing
from api.http.params import Params
from api.mastodon import present
from api.mastodon.answers import json, lacking
from api.mastodon.view import View
from core.errors import invalid, not_found
from tweets import hydration, posting
from tweets.drafts import Draft
from tweets.hydration import ShownTweet
from tweets.threads import layout, reading
from tweets.visibility import Audience, widest_audience

MAX_CONTEXT = 500  # Apps cannot page through a thread.

_REASONS = {
    "direct": "This server has no direct messages.",
    "private": "Only a locked account can post to its followers alone.",
    "unlisted": "This server has no unlisted posts: an unlocked account's are all public.",
}


def posts_publicly(viewer: Viewer) -> bool:
    return widest_audience(access.profile(viewer.id)) is Audience.PUBLIC


def check_visibility(viewer: Viewer, params: Params, honoured: Collection[str]) -> None:
    """Refuse what would be seen more widely than was asked. A locked account's posts never are."""
    asked = params.texts("visibility")
    if params.has("visibility") and not asked:
        raise invalid("visibility", "This must be text. Nothing was posted.")
    for each in asked:
        if each in honoured:
            continue
        if each not in ("private", "unlisted") or posts_publicly(viewer):
            reason = _REASONS.get(each, "This must be public, unlisted or private.")
            raise invalid("visibility", reason, "Nothing was posted.")


class Statuses(View):
    scopes = {"POST": "write:statuses"}
    limited = {"POST": POSTING}

    def post(self, request: Request) -> HttpResponse:
        params = self.params
        check_visibility(self.viewer, params, honoured=["public"])
        if params.has("poll[options]"):
            raise lacking("poll", "polls")
        if params.has("scheduled_at"):
            raise lacking("scheduled_at", "scheduled posts")
        fields = {
            "text": (params.text("status") or "").replace("\r\n", "\n"),
            "content_warning": params.text("spoiler_text") or None,
        }
        draft = Draft(
            **parsing.checked(forms.NewTweet, fields),
            media_ids=params.ids("media_ids"),
            reply_to=params.id("in_reply_to_id"),
            quote_of=params.id("quoted_status_id") or params.id("quote_id"),
            sensitive=bool(params.flag("sensitive")),
        )
        key = parsing.idempotency_key(request)
        tweet_id = posting.post(self.viewer, draft, idempotency_key=key)
        return self.status(hydration.visible_tweet(self.viewer, tweet_id))


class Status(View):
    public = ("GET",)
    scopes = {"GET": "read:statuses", "PUT": "write:statuses", "DELETE": "write:statuses"}

    def get(self, request: Request, tweet_id: int) -> HttpResponse:
        return self.status(hydration.visible_tweet(self.viewer, tweet_id))

    def put(self, request: Request, tweet_id: int) -> HttpResponse:
        raise lacking("status", "editing: delete the post and write it again")

    def delete(self, request: Request, tweet_id: int) -> HttpResponse:
        """Answers with what it was, so that an app can offer to redraft it."""
        shown = hydration.tweet_or_gone(self.viewer, tweet_id)
        if not posting.delete(self.viewer, tweet_id):
            raise not_found("tweet")
        if not isinstance(shown, ShownTweet):  # Taken down, or a boost of something hidden.
            blank = present.blank_status(tweet_id, access.profile(self.viewer.id))
            return json(replace(blank, text=""))
        status = present.status(self.viewer, shown)
        status.text = shown.tweet.text
        return json(status)


class StatusReading(View):
    public = ("GET",)
    scopes = {"GET": "read:statuses"}


class Source(StatusReading):
    def get(self, request: Request, tweet_id: int) -> HttpResponse:
        tweet = hydration.visible_tweet(self.viewer, tweet_id).tweet
        source = {"id": str(tweet.id), "text": tweet.text, "spoiler_text": tweet.content_warning}
        return json(source)


class Context(StatusReading):
    def get(self, request: Request, tweet_id: int) -> HttpResponse:
        focus = hydration.visible_original(self.viewer, tweet_id).tweet.id
        thread = reading.Reader(self.viewer, focus).read(MAX_CONTEXT)
        replies = [row.entry for row in layout.depth_first(focus, thread.descendants)]
        ancestors, descendants = (
            present.statuses(self.viewer, [each for each in part if isinstance(each, ShownTweet)])
            for part in (thread.ancestors, replies)
        )
        return json({"ancestors": ancestors, "descendants": descendants})
