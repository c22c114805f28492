"""Lists out of likes, retweets, quotes and bookmarks, newest first."""

from typing import Any

from django.db.models import QuerySet

from accounts.access import is_open_to, open_profile
from accounts.cache import Profile, Viewer
from accounts.graph.lists import people
from core.paging.cursors import Page, PageRequest
from tweets.hydration import ShownTweet, hydrate, visible_original
from tweets.models import LIVE, Bookmark, Like, Tweet


def likers(viewer: Viewer, tweet_id: int, request: PageRequest) -> Page[Profile]:
    likes = Like.objects.filter(tweet_id=visible_original(viewer, tweet_id).tweet.id)
    return people(viewer, likes, "user_id", request, is_open_to)


def retweeters(viewer: Viewer, tweet_id: int, request: PageRequest) -> Page[Profile]:
    retweets = Tweet.objects.filter(LIVE, retweet_of_id=visible_original(viewer, tweet_id).tweet.id)
    return people(viewer, retweets, "author_id", request, is_open_to)


def quotes(viewer: Viewer, tweet_id: int, request: PageRequest) -> Page[ShownTweet]:
    rows = Tweet.objects.filter(LIVE, quote_of_id=visible_original(viewer, tweet_id).tweet.id)
    return _tweets(viewer, rows, "id", request)


def liked_by(viewer: Viewer, user_id: int, request: PageRequest) -> Page[ShownTweet]:
    open_profile(viewer, user_id)
    return _tweets(viewer, Like.objects.filter(user_id=user_id), "tweet_id", request)


def bookmarks(viewer: Viewer, request: PageRequest) -> Page[ShownTweet]:
    return _tweets(viewer, Bookmark.objects.filter(user_id=viewer.id), "tweet_id", request)


def _tweets(
    viewer: Viewer, rows: QuerySet[Any], tweet_field: str, request: PageRequest
) -> Page[ShownTweet]:
    page = request.values(rows, tweet_field)
    return Page(hydrate(viewer, page.items), page.next_cursor)
