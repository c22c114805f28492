"""Who liked, retweeted and quoted a tweet."""

from accounts.access import is_open_to
from accounts.cache import Profile, Viewer
from accounts.lists import people
from core.cursors import Page, PageRequest
from tweets.hydration import ShownTweet, hydrate, visible_original
from tweets.models import LIVE, Like, Tweet


def likers(viewer: Viewer, tweet_id: int, request: PageRequest) -> Page[Profile]:
    likes = Like.objects.filter(tweet_id=visible_original(viewer, tweet_id).tweet.id)
    return people(viewer, likes, "user_id", request, is_open_to)


def retweeters(viewer: Viewer, tweet_id: int, request: PageRequest) -> Page[Profile]:
    retweets = Tweet.objects.filter(LIVE, retweet_of_id=visible_original(viewer, tweet_id).tweet.id)
    return people(viewer, retweets, "author_id", request, is_open_to)


def quotes(viewer: Viewer, tweet_id: int, request: PageRequest) -> Page[ShownTweet]:
    rows = Tweet.objects.filter(LIVE, quote_of_id=visible_original(viewer, tweet_id).tweet.id)
    ids = rows.filter(id__lt=request.before("quotes")).order_by("-id").values_list("id", flat=True)
    page = request.cut("quotes", list(ids[: request.limit + 1]), int)
    return Page(hydrate(viewer, page.items), page.next_cursor)
