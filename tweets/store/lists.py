"""Pages of ids out of likes, retweets, quotes and bookmarks."""

from core.paging.bounds import Bounds, Page, page_of_ids
from tweets.models import LIVE, MENTIONED_ONLY, UNRESTRICTED, Bookmark, Like, Tweet


def likers(tweet_id: int, bounds: Bounds) -> Page[int, int]:
    return page_of_ids(Like.objects.filter(tweet_id=tweet_id), "user_id", bounds)


def retweeters(tweet_id: int, bounds: Bounds) -> Page[int, int]:
    retweets = Tweet.objects.filter(LIVE, UNRESTRICTED, retweet_of_id=tweet_id)
    return page_of_ids(retweets, "author_id", bounds)


def quotes(tweet_id: int, bounds: Bounds) -> Page[int, int]:
    return page_of_ids(
        Tweet.objects.filter(LIVE, ~MENTIONED_ONLY, quote_of_id=tweet_id), "id", bounds
    )


def liked_by(user_id: int, bounds: Bounds) -> Page[int, int]:
    return page_of_ids(Like.objects.filter(user_id=user_id), "tweet_id", bounds)


def bookmarked_by(user_id: int, bounds: Bounds) -> Page[int, int]:
    return page_of_ids(Bookmark.objects.filter(user_id=user_id), "tweet_id", bounds)
