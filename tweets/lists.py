"""Lists out of likes, retweets, quotes and bookmarks, newest first."""

from accounts.access import is_open_to, open_profile
from accounts.cache import Profile, Viewer
from accounts.graph.lists import people
from core.paging.bounds import Bounds, Page
from tweets.hydration import ShownTweet, hydrate, visible_original
from tweets.store import lists


def likers(viewer: Viewer, tweet_id: int, bounds: Bounds) -> Page[Profile, int]:
    ids = lists.likers(visible_original(viewer, tweet_id).tweet.id, bounds)
    return people(viewer, ids, is_open_to)


def retweeters(viewer: Viewer, tweet_id: int, bounds: Bounds) -> Page[Profile, int]:
    ids = lists.retweeters(visible_original(viewer, tweet_id).tweet.id, bounds)
    return people(viewer, ids, is_open_to)


def quotes(viewer: Viewer, tweet_id: int, bounds: Bounds) -> Page[ShownTweet, int]:
    return _tweets(viewer, lists.quotes(visible_original(viewer, tweet_id).tweet.id, bounds))


def liked_by(viewer: Viewer, user_id: int, bounds: Bounds) -> Page[ShownTweet, int]:
    open_profile(viewer, user_id)
    return _tweets(viewer, lists.liked_by(user_id, bounds))


def bookmarks(viewer: Viewer, bounds: Bounds) -> Page[ShownTweet, int]:
    return _tweets(viewer, lists.bookmarked_by(viewer.id, bounds))


def _tweets(viewer: Viewer, ids: Page[int, int]) -> Page[ShownTweet, int]:
    return ids.with_items(hydrate(viewer, ids.items))
