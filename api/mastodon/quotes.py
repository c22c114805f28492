"""A status's quotes, and who may make one."""

from functools import partial

from django.http import HttpResponse
from rest_framework.request import Request

from accounts.audiences import QuotePolicy
from api.http.params import Params
from api.mastodon import present
from api.mastodon.answers import json
from api.mastodon.view import View
from core.errors import invalid, not_found
from tweets import hydration, lists, quotes
from tweets.edits import editing
from tweets.hydration import ShownTweet


def asked_policy(params: Params, field: str = "quote_approval_policy") -> QuotePolicy | None:
    if not (name := params.text(field)):
        return None
    if name not in list(QuotePolicy):
        raise invalid(field, f"This must be one of: {', '.join(QuotePolicy)}.")
    return QuotePolicy(name)


class QuoteView(View):
    scopes = {"GET": "read:statuses", "POST": "write:statuses", "PUT": "write:statuses"}


class Quotes(QuoteView):
    def get(self, request: Request, tweet_id: int) -> HttpResponse:
        return self.statuses(partial(lists.quotes, self.viewer, tweet_id))


class Revoke(QuoteView):
    def post(self, request: Request, tweet_id: int, quote_id: int) -> HttpResponse:
        quotes.revoke(self.viewer, tweet_id, quote_id)
        if isinstance(shown := hydration.tweet_or_gone(self.viewer, quote_id), ShownTweet):
            return self.status(shown)
        return json(present.blank_status(quote_id))


class InteractionPolicy(QuoteView):
    def put(self, request: Request, tweet_id: int) -> HttpResponse:
        if hydration.visible_tweet(self.viewer, tweet_id).author.id != self.viewer.id:
            raise not_found("tweet")
        editing.edit(self.viewer, tweet_id, editing.Edit(quote_policy=asked_policy(self.params)))
        return self.status(hydration.visible_tweet(self.viewer, tweet_id))
