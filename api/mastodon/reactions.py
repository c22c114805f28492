"""Favouriting, boosting, bookmarking and pinning."""

from collections.abc import Callable

from django.http import HttpResponse
from rest_framework.request import Request

from accounts import access
from accounts.audiences import Audience
from accounts.cache import Viewer, viewer_of
from accounts.limits import POSTING
from api.mastodon import audiences, present
from api.mastodon.answers import json
from api.mastodon.view import View
from core.errors import not_found
from tweets import hydration, pins, posting
from tweets.hydration import ShownTweet
from tweets.store import lookups


def reaction(
    action: Callable[[Viewer, int], bool], scope: str, *, changes_viewer: bool = False
) -> type[View]:
    """A view that runs `action`, which returns whether it changed anything."""

    class Reaction(View):
        scopes = {"POST": scope}

        def post(self, request: Request, tweet_id: int) -> HttpResponse:
            changed = action(self.viewer, tweet_id)
            if changes_viewer:
                self.viewer = viewer_of(self.viewer.id)
            shown = hydration.after_reaction(self.viewer, tweet_id, changed)
            if isinstance(shown, ShownTweet):
                return self.status(shown)
            if not changed:
                raise not_found("tweet")
            return json(present.blank_status(shown.id))

    return Reaction


class Reblog(View):
    scopes = {"POST": "write:statuses"}
    limited = {"POST": POSTING}

    def post(self, request: Request, tweet_id: int) -> HttpResponse:
        """Answers with the boost itself."""
        posting.retweet(self.viewer, tweet_id, audiences.asked(self.params) or Audience.PUBLIC)
        boost = lookups.retweet_by(self.viewer.id, hydration.original_id(tweet_id))
        return self.status(hydration.visible_tweet(self.viewer, boost.id if boost else tweet_id))


def pin(viewer: Viewer, tweet_id: int) -> bool:
    hydration.visible_tweet(viewer, tweet_id)
    return pins.pin(viewer, tweet_id)


def unpin(viewer: Viewer, tweet_id: int) -> bool:
    return tweet_id in access.profile(viewer.id).pins and pins.unpin(viewer, tweet_id)
