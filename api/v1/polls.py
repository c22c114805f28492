from django.http import HttpResponse
from rest_framework import serializers
from rest_framework.request import Request

from api.http import parsing
from api.http.fields import Whole
from api.http.forms import Form
from api.http.responses import json
from api.v1 import present, shapes
from api.v1.schema import operation
from api.v1.view import View
from tweets import hydration
from tweets.polls import voting
from tweets.polls.definition import MAX_OPTIONS


class NewVote(Form):
    choices = serializers.ListField(
        child=Whole(min_value=0),
        min_length=1,
        max_length=MAX_OPTIONS,
        help_text="The indexes of the options, from 0.",
    )


class Vote(View):
    @operation("vote", "Vote in a tweet's poll, once", shapes.TweetOrGone, takes=NewVote)
    def post(self, request: Request, tweet_id: int) -> HttpResponse:
        voting.vote(self.viewer, tweet_id, **parsing.body(request, NewVote))
        shown = hydration.visible_original(self.viewer, tweet_id)
        return json(present.tweet_or_gone(self.readable(shown)))
