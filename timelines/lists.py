"""A list's timeline: home's rules, for the list's members."""

from collections.abc import Collection

from accounts.cache import Viewer
from accounts.preferences.cache import LISTS, preferences_of
from accounts.preferences.models import RepliesPolicy
from core.errors import not_found
from timelines.feed import Feed
from timelines.follow_options import is_unwanted
from tweets.cache import CachedTweet
from tweets.visibility import is_muted


class ListFeed(Feed):
    """Nothing is fanned out to a list. A read merges its members' own windows."""

    def __init__(self, viewer: Viewer, list_id: int) -> None:
        super().__init__(viewer)
        found = LISTS.get(list_id)
        if found is None or found.user_id != viewer.id:
            raise not_found("list")
        self._members = found.members
        self._preferences = preferences_of(viewer)
        self._answerable = {
            RepliesPolicy.FOLLOWED: viewer.following,
            RepliesPolicy.LIST: found.members,
            RepliesPolicy.NONE: frozenset[int](),
        }[RepliesPolicy(found.replies_policy)]

    def authors(self) -> Collection[int]:
        return self._members or [0]  # No account has this id, so its window is empty.

    def belongs(self, tweet: CachedTweet) -> bool:
        viewer = self.viewer
        if tweet.author_id not in self._members or tweet.imported:
            return False
        if is_muted(viewer, tweet) or is_unwanted(self._preferences, tweet):
            return False
        if tweet.reply_to is None:
            return True
        answered = tweet.reply_to.author_id
        return answered in (viewer.id, tweet.author_id) or answered in self._answerable
