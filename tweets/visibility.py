"""Who may see a tweet. Every read asks here, by way of `tweets.hydration`."""

from collections.abc import Mapping

from accounts.access import is_open_to
from accounts.cache import Profile, Viewer
from tweets.cache import CachedTweet


def may_see(
    viewer: Viewer,
    tweet_id: int,
    tweets: Mapping[int, CachedTweet],
    authors: Mapping[int, Profile],
) -> bool:
    """Whatever is missing from `tweets` or `authors` counts as hidden."""
    tweet = tweets.get(tweet_id)
    if tweet is None or tweet.is_deleted:
        return False
    author = authors.get(tweet.author_id)
    if author is None or not is_open_to(viewer, author):
        return False
    return tweet.retweet_of is None or may_see(viewer, tweet.retweet_of.id, tweets, authors)


def is_discoverable(viewer: Viewer, account: Profile) -> bool:
    """May search and suggestions offer the account? A limited one is found only by itself."""
    return not account.limited or account.id == viewer.id


def is_listed_publicly(viewer: Viewer, tweet: CachedTweet, author: Profile) -> bool:
    """Does a tweet that the viewer may see belong in the public timeline?"""
    if tweet.is_deleted or tweet.imported or tweet.retweet_of is not None:
        return False
    return not author.protected and is_discoverable(viewer, author)


def is_muted(viewer: Viewer, tweet: CachedTweet) -> bool:
    """Is it by a muted account, or does it put one's tweet on display?"""
    muting = viewer.muting
    return (
        tweet.author_id in muting
        or (tweet.retweet_of is not None and tweet.retweet_of.author_id in muting)
        or (tweet.quotes is not None and tweet.quotes.author_id in muting)
    )
