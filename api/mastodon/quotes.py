"""Quotes. Whoever may see a tweet that is for everyone may quote it, and no policy changes that."""

from functools import partial

from django.http import HttpResponse
from rest_framework.request import Request

from accounts.audiences import RESTRICTED, Audience
from api.http.params import Params
from api.mastodon.view import View
from core.errors import Code, Problem, invalid, not_found
from tweets import hydration, lists, visibility
from tweets.hydration import ShownTweet

POLICY = "quote_approval_policy"


def asks_for_limit(params: Params, field: str = POLICY) -> bool:
    policy = params.text(field) or "public"
    if policy not in ("public", "followers", "nobody"):
        raise invalid(field, "This must be one of: public, followers, nobody.")
    return policy != "public"


def check_limit(audience: Audience, field: str = POLICY) -> None:
    """A limit holds only for what nobody can quote anyway."""
    if audience not in RESTRICTED:
        reason = "On this server anyone may quote a public or unlisted post. Choose `public`."
        raise invalid(field, reason)


def check_policy_of(shown: ShownTweet, params: Params) -> None:
    if asks_for_limit(params):
        check_limit(visibility.audience_of(shown.tweet, shown.author))


class QuoteView(View):
    scopes = {"GET": "read:statuses", "POST": "write:statuses", "PUT": "write:statuses"}


class Quotes(QuoteView):
    def get(self, request: Request, tweet_id: int) -> HttpResponse:
        return self.statuses(partial(lists.quotes, self.viewer, tweet_id))


class Revoke(QuoteView):
    def post(self, request: Request, tweet_id: int, quote_id: int) -> HttpResponse:
        if hydration.visible_tweet(self.viewer, tweet_id).author.id != self.viewer.id:
            raise Problem(Code.NOT_OWNER, "Only a post's author can ask to revoke its quotes.")
        raise Problem(
            Code.INVALID_INPUT,
            "This server cannot revoke a quote. Deleting your post, or locking your account, "
            "hides it in all its quotes.",
        )


class InteractionPolicy(QuoteView):
    def put(self, request: Request, tweet_id: int) -> HttpResponse:
        shown = hydration.visible_tweet(self.viewer, tweet_id)
        if shown.author.id != self.viewer.id:
            raise not_found("tweet")
        check_policy_of(shown, self.params)
        return self.status(shown)
