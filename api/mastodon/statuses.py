"""Posting, reading and deleting a status."""

from django.http import HttpResponse
from msgspec.structs import replace
from rest_framework.request import Request

from accounts import access
from accounts.limits import POSTING
from api.http import forms, parsing
from api.mastodon import audiences, polls, present, quotes, scheduled
from api.mastodon.answers import json, lacking
from api.mastodon.view import View
from core.errors import not_found
from tweets import hydration, posting
from tweets.drafts import Draft
from tweets.hydration import ShownTweet
from tweets.scheduling import schedule
from tweets.threads import layout, reading

MAX_CONTEXT = 500  # Apps cannot page through a thread.


class Statuses(View):
    public = ("GET",)
    scopes = {"GET": "read:statuses", "POST": "write:statuses"}
    limited = {"POST": POSTING}

    def get(self, request: Request) -> HttpResponse:
        ids = list(dict.fromkeys(self.params.ids("id")))
        return json(present.statuses(self.viewer, hydration.hydrate(self.viewer, ids)))

    def post(self, request: Request) -> HttpResponse:
        params = self.params
        visibility = audiences.asked(params)
        if quotes.asks_for_limit(params) and not access.profile(self.viewer.id).protected:
            quotes.check_limit(visibility or audiences.default_of(self.viewer.id))
        fields = {
            "text": (params.text("status") or "").replace("\r\n", "\n"),
            "content_warning": params.text("spoiler_text") or None,
            "language": params.text("language"),
        }
        draft = Draft(
            **parsing.checked(forms.NewStatus, fields),
            visibility=visibility,
            is_from_mastodon_app=True,
            media_ids=params.ids("media_ids"),
            poll=polls.asked(params),
            reply_to=params.id("in_reply_to_id"),
            quote_of=params.id("quoted_status_id") or params.id("quote_id"),
            sensitive=bool(params.flag("sensitive")),
        )
        key = parsing.idempotency_key(request)
        if moment := scheduled.asked_time(params):
            made = schedule.add(
                self.viewer, draft, moment, idempotency_key=key, notice=scheduled.NOTICE
            )
            return json(scheduled.entity(made))
        tweet_id = posting.post(self.viewer, draft, idempotency_key=key)
        # In full whatever the token's scopes: its caller wrote it.
        return json(present.status(self.viewer, hydration.visible_tweet(self.viewer, tweet_id)))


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
        status = self.readable_status(shown)
        status.text = shown.tweet.text if isinstance(self.readable(shown), ShownTweet) else ""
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
