"""Reading a poll and voting in it. A poll has its status's id."""

from django.http import HttpResponse
from rest_framework.request import Request

from api.http.params import Params
from api.mastodon import present
from api.mastodon.answers import json
from api.mastodon.view import View
from core.errors import Code, Problem, invalid, not_found
from tweets import hydration
from tweets.polls import voting
from tweets.polls.definition import PollDraft


def asked(params: Params) -> PollDraft | None:
    """The poll that comes with a status. Some apps always send its settings, with no options."""
    if not params.has("poll[options]"):
        return None
    return PollDraft(
        options=params.texts("poll[options]"),
        expires_in=params.number("poll[expires_in]") or 0,
        multiple=bool(params.flag("poll[multiple]")),
        hide_totals=bool(params.flag("poll[hide_totals]")),
    )


class PollView(View):
    def poll(self, tweet_id: int) -> HttpResponse:
        shown = hydration.visible_original(self.viewer, tweet_id)
        if entity := present.poll(self.viewer, shown):
            if isinstance(self.readable(shown), hydration.Gone):
                entity.options, entity.votes_count, entity.voters_count = [], 0, 0
            return json(entity)
        raise not_found("poll")


class Poll(PollView):
    public = ("GET",)
    scopes = {"GET": "read:statuses"}

    def get(self, request: Request, tweet_id: int) -> HttpResponse:
        return self.poll(tweet_id)


class Votes(PollView):
    scopes = {"POST": "write:statuses"}

    def post(self, request: Request, tweet_id: int) -> HttpResponse:
        texts = self.params.texts("choices")
        if not all(text.isascii() and text.isdigit() and len(text) < 10 for text in texts):
            raise invalid("choices", "Choose by index, from 0.")
        try:
            is_new = voting.vote(self.viewer, tweet_id, list(map(int, texts)))
        except Problem as problem:
            if problem.code is Code.WRONG_STATE:  # Mastodon answers 422, not 409.
                raise Problem(Code.INVALID_INPUT, problem.detail) from None
            raise
        if not is_new:
            raise Problem(Code.INVALID_INPUT, voting.ALREADY_VOTED)
        return self.poll(tweet_id)
