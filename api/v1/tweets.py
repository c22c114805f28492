from collections.abc import Callable

from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request

from accounts.cache import Viewer, viewer_of
from accounts.limits import POSTING
from api.http import forms, parsing
from api.http.params import Params
from api.http.responses import json, no_content
from api.v1 import lookups, present, shapes
from api.v1.schema import operation
from api.v1.view import View
from core.errors import invalid
from tweets import bookmarks, hydration, likes, muting, posting
from tweets.drafts import Draft
from tweets.edits import editing

IDEMPOTENCY_KEY = OpenApiParameter(
    "Idempotency-Key",
    {"type": "string", "pattern": f"^[ -~]{{1,{parsing.MAX_IDEMPOTENCY_KEY}}}$"},
    OpenApiParameter.HEADER,
    description="For 24 hours, the same key and body give the same tweet.",
)


KEEP_MEDIA = OpenApiParameter(
    "keep_media", bool, description="Keep its files as unused uploads, to post them again."
)
FIXED = ("reply_to", "quote_of", "visibility")


class TweetEdit(forms.NewTweet):
    """What is left out stays as it is."""

    reply_to = quote_of = visibility = None  # type: ignore[assignment]


class Tweets(View):
    public = ("GET",)
    limited = {"POST": POSTING}

    @operation("get_tweets", "Many tweets, by id", lookups.Tweets, parameters=[lookups.IDS])
    def get(self, request: Request) -> HttpResponse:
        found = hydration.hydrate(self.viewer, lookups.asked_ids(request))
        return json(lookups.Tweets(present.encoded(found)))

    @operation(
        "post_tweet",
        "Post a tweet, a reply or a quote",
        shapes.Tweet,
        takes=forms.NewTweet,
        status=201,
        parameters=[IDEMPOTENCY_KEY],
    )
    def post(self, request: Request) -> HttpResponse:
        sent = parsing.json_object(request._request)
        if sent.get("scheduled_at") is not None:
            raise invalid(
                "scheduled_at", "This route posts at once. Use POST /v1/scheduled-tweets."
            )
        draft = Draft(**parsing.checked(forms.NewTweet, sent))
        key = parsing.idempotency_key(request)
        tweet_id = posting.post(self.viewer, draft, idempotency_key=key)
        return json(present.tweet(hydration.visible_tweet(self.viewer, tweet_id)), 201)


class Tweet(View):
    public = ("GET",)
    limited = {"PATCH": POSTING}

    @operation("get_tweet", "A tweet", shapes.Tweet)
    def get(self, request: Request, tweet_id: int) -> HttpResponse:
        return json(present.tweet(hydration.visible_tweet(self.viewer, tweet_id)))

    @operation("edit_tweet", "Edit your tweet", shapes.TweetOrGone, takes=TweetEdit)
    def patch(self, request: Request, tweet_id: int) -> HttpResponse:
        sent = parsing.json_object(request._request)
        for name in FIXED:
            if sent.get(name) is not None:
                raise invalid(name, "An edit cannot change this. Post a new tweet instead.")
        changes = parsing.checked(TweetEdit, sent)
        if "content_warning" in changes:
            changes["content_warning"] = changes["content_warning"] or ""
        editing.edit(self.viewer, tweet_id, editing.Edit(**changes))
        shown = hydration.visible_tweet(self.viewer, tweet_id)
        return json(present.tweet_or_gone(self.readable(shown)))

    @operation(
        "delete_tweet", "Delete your tweet, or undo your retweet", None, parameters=[KEEP_MEDIA]
    )
    def delete(self, request: Request, tweet_id: int) -> HttpResponse:
        keep_media = bool(Params(request._request.GET).flag("keep_media"))
        posting.delete(self.viewer, tweet_id, keep_media=keep_media)
        return no_content()


def _reaction(
    action: Callable[[Viewer, int], bool], name: str, summary: str, *, changes_viewer: bool = False
) -> Callable[..., HttpResponse]:
    @operation(name, summary, shapes.TweetOrGone)
    def handler(view: View, request: Request, tweet_id: int) -> HttpResponse:
        changed = action(view.viewer, tweet_id)
        if changes_viewer:
            view.viewer = viewer_of(view.viewer.id)
        shown = hydration.after_reaction(view.viewer, tweet_id, changed)
        return json(present.tweet_or_gone(view.readable(shown)))

    return handler


class Like(View):
    post = _reaction(likes.like, "like", "Like a tweet")
    delete = _reaction(likes.unlike, "unlike", "Take a like back")


class Retweet(View):
    limited = {"POST": POSTING}

    post = _reaction(posting.retweet, "retweet", "Retweet a tweet")
    delete = _reaction(posting.unretweet, "unretweet", "Take a retweet back")


class Bookmark(View):
    post = _reaction(bookmarks.add, "bookmark", "Bookmark a tweet, for your eyes only")
    delete = _reaction(bookmarks.remove, "unbookmark", "Remove a bookmark")


class Mute(View):
    post = _reaction(
        muting.mute,
        "mute_conversation",
        "Get no notifications from its thread",
        changes_viewer=True,
    )
    delete = _reaction(muting.unmute, "unmute_conversation", "Unmute its thread")
