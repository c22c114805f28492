"""Posting, reading and deleting a status."""

from django.http import HttpResponse
from msgspec.structs import replace
from rest_framework.request import Request

from accounts import access
from accounts.limits import POSTING
from api.http import parsing
from api.mastodon import audiences, edits, polls, present, quotes, scheduled
from api.mastodon.answers import json
from api.mastodon.view import View
from attachments import uploads
from core.errors import invalid, not_found
from tweets import hydration, posting
from tweets.drafts import Draft
from tweets.edits import editing
from tweets.hydration import ShownTweet
from tweets.scheduling import schedule
from tweets.threads import layout, reading
from tweets.visibility import audience_of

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
        draft = Draft(
            **edits.words(params),
            visibility=audiences.asked(params),
            quote_policy=quotes.asked_policy(params),
            is_from_mastodon_app=True,
            media_ids=params.ids("media_ids"),
            poll=polls.asked(params),
            reply_to=params.id("in_reply_to_id"),
            quote_of=params.id("quoted_status_id") or params.id("quote_id"),
            sensitive=params.flag("sensitive"),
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
    limited = {"PUT": POSTING}

    def get(self, request: Request, tweet_id: int) -> HttpResponse:
        return self.status(hydration.visible_tweet(self.viewer, tweet_id))

    def put(self, request: Request, tweet_id: int) -> HttpResponse:
        shown = hydration.visible_tweet(self.viewer, tweet_id)
        if shown.author.id != self.viewer.id:
            raise not_found("tweet")
        audience = audience_of(shown.tweet, shown.author)
        if audiences.asked(self.params) not in (None, shown.tweet.audience, audience):
            raise invalid("visibility", "An edit cannot change this. Delete and redraft the post.")
        editing.edit(self.viewer, tweet_id, edits.asked(self.params))
        return self.get(request, tweet_id)

    def delete(self, request: Request, tweet_id: int) -> HttpResponse:
        """Answers with what it was, so that an app can offer to redraft it."""
        shown = hydration.tweet_or_gone(self.viewer, tweet_id)
        keep_media = not self.params.flag("delete_media")
        if not posting.delete(self.viewer, tweet_id, keep_media=keep_media):
            raise not_found("tweet")
        if not isinstance(shown, ShownTweet):  # Taken down, or a boost of something hidden.
            blank = present.blank_status(tweet_id, access.profile(self.viewer.id))
            return json(replace(blank, text=""))
        if keep_media and shown.tweet.media:  # They have moved to new addresses.
            kept = uploads.get_many(self.viewer.id, [each.id for each in shown.tweet.media])
            shown = replace(shown, tweet=replace(shown.tweet, media=kept))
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
