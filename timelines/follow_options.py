"""What the options of a follow keep out of home and lists."""

from accounts.preferences.cache import Preferences
from accounts.preferences.follows import primary_language
from tweets.cache import CachedTweet


def is_unwanted(preferences: Preferences, tweet: CachedTweet) -> bool:
    """A tweet that states no language is wanted in any."""
    if tweet.retweet_of is not None:
        return tweet.author_id in preferences.without_retweets
    wanted = preferences.languages.get(tweet.author_id)
    return bool(wanted and tweet.language and primary_language(tweet.language) not in wanted)
