"""Favouriting, boosting, bookmarking and pinning."""

from collections.abc import Callable

from django.http import HttpResponse
from rest_framework.request import Request

from accounts import access
from accounts.cache import Viewer
from accounts.limits import POSTING
from api.mastodon.statuses import check_visibility
from api.mastodon.view import View
from tweets import hydration, posting
from tweets.models import LIVE, Tweet


def reaction(action: Callable[[Viewer, int], int], scope: str) -> type[View]:
    """A view that answers with the tweet whose id `action` returns, as the caller now sees it."""

    class Reaction(View):
        scopes = {"POST": scope}

        def post(self, request: Request, tweet_id: int) -> HttpResponse:
            return self.status(hydration.visible_tweet(self.viewer, action(self.viewer, tweet_id)))

    return Reaction


class Reblog(View):
    scopes = {"POST": "write:statuses"}
    limited = {"POST": POSTING}

    def post(self, request: Request, tweet_id: int) -> HttpResponse:
        """Answers with the boost itself."""
        # No retweet is in search or a public timeline, which is all that "unlisted" asks.
        check_visibility(self.viewer, self.params, honoured=["public", "unlisted"])
        original_id = posting.retweet(self.viewer, tweet_id)
        own = Tweet.objects.filter(LIVE, author_id=self.viewer.id, retweet_of_id=original_id)
        boost_id = own.values_list("id", flat=True).first() or original_id
        return self.status(hydration.visible_tweet(self.viewer, boost_id))


def pin(viewer: Viewer, tweet_id: int) -> int:
    hydration.visible_tweet(viewer, tweet_id)
    posting.edit_profile(viewer, pinned_tweet_id=tweet_id)
    return tweet_id


def unpin(viewer: Viewer, tweet_id: int) -> int:
    if access.profile(viewer.id).pinned_tweet_id == tweet_id:
        posting.edit_profile(viewer, pinned_tweet_id=None)
    return tweet_id
