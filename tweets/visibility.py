"""A tweet's audience: who may see it, share it, find it and fetch its media.

Only this module decides these. Whatever is missing or unknown is denied.
"""

from collections.abc import Mapping

from accounts.access import is_open_to
from accounts.audiences import RESTRICTED, Audience, QuotePolicy
from accounts.cache import ANONYMOUS, Profile, Viewer
from tweets.cache import CachedTweet

_RESTRICTED = frozenset(RESTRICTED)


def widest_audience(author: Profile) -> Audience:
    """No tweet of the account's reaches further than this."""
    return Audience.FOLLOWERS if author.protected else Audience.PUBLIC


def audience_of(tweet: CachedTweet, author: Profile) -> Audience:
    """The one that its author chose, narrowed for as long as the account is protected."""
    if author.protected and tweet.audience not in _RESTRICTED:
        return Audience.FOLLOWERS
    return tweet.audience


def may_see(
    viewer: Viewer,
    tweet_id: int,
    tweets: Mapping[int, CachedTweet],
    authors: Mapping[int, Profile],
) -> bool:
    """Every read asks this, through `tweets.hydration`."""
    tweet = tweets.get(tweet_id)
    if tweet is None or tweet.is_deleted:
        return False
    author = authors.get(tweet.author_id)
    if author is None or not is_open_to(viewer, author):
        return False
    if tweet.audience in _RESTRICTED and not _is_in_audience(viewer, tweet):
        return False
    return tweet.retweet_of is None or may_see(viewer, tweet.retweet_of.id, tweets, authors)


def _is_in_audience(viewer: Viewer, tweet: CachedTweet) -> bool:
    if _is_party_to(viewer, tweet):
        return True
    return tweet.audience is Audience.FOLLOWERS and tweet.author_id in viewer.following


def _is_party_to(viewer: Viewer, tweet: CachedTweet) -> bool:
    return viewer.id == tweet.author_id or viewer.id in tweet.mentioned


def is_for_everyone(tweet: CachedTweet, author: Profile) -> bool:
    return audience_of(tweet, author) not in _RESTRICTED


def may_share(tweet: CachedTweet, author: Profile) -> bool:
    """May those who see the tweet retweet it? If not, they may not quote it either."""
    return is_for_everyone(tweet, author)


def may_quote(viewer: Viewer, tweet: CachedTweet, author: Profile) -> bool:
    """Of a tweet that the viewer may see."""
    if not viewer.id or not may_share(tweet, author):
        return False
    if tweet.quote_policy == QuotePolicy.PUBLIC or viewer.id == author.id:
        return True
    return tweet.quote_policy == QuotePolicy.FOLLOWERS and author.id in viewer.following


def is_discoverable(viewer: Viewer, account: Profile) -> bool:
    """May search and suggestions offer the account? A limited one is found only by itself."""
    return not account.limited or account.id == viewer.id


def is_listed_by_tag(viewer: Viewer, tweet: CachedTweet, author: Profile) -> bool:
    """Does a tweet that the viewer may see belong under its hashtags?"""
    return tweet.audience is Audience.PUBLIC and is_discoverable(viewer, author)


def is_searchable(viewer: Viewer, tweet: CachedTweet, author: Profile) -> bool:
    """May search offer a tweet that the viewer may see?"""
    is_offered = tweet.audience is Audience.PUBLIC or _is_party_to(viewer, tweet)
    return is_offered and is_discoverable(viewer, author)


def belongs_in_conversations(viewer: Viewer, author: Profile) -> bool:
    """Of a mentioned-only tweet that the viewer may see. A limited stranger's does not."""
    if viewer.mutes(author.id, in_notifications=True):
        return False
    return is_discoverable(viewer, author) or author.id in viewer.following


def is_listed_publicly(viewer: Viewer, tweet: CachedTweet, author: Profile) -> bool:
    """Does a tweet that the viewer may see belong in the public timeline?"""
    if tweet.is_deleted or tweet.imported or tweet.retweet_of is not None:
        return False
    return audience_of(tweet, author) is Audience.PUBLIC and is_discoverable(viewer, author)


def may_crawl(account: Profile, tweet: CachedTweet | None = None) -> bool:
    """May search engines index the account's page, or that of this tweet of the account's?"""
    audience = audience_of(tweet, account) if tweet else widest_audience(account)
    return audience is Audience.PUBLIC and is_discoverable(ANONYMOUS, account)


def may_fetch_media(
    owner: Profile | None, tweet_id: int | None, tweets: Mapping[int, CachedTweet]
) -> bool:
    """May an upload be served to whoever has its address? `tweet_id` is the tweet that shows it.

    Browsers send no token for a file, so its unguessable address stands in for the audience.
    """
    if owner is None or not owner.is_active:
        return False
    return tweet_id is None or (tweet_id in tweets and not tweets[tweet_id].is_deleted)


def is_muted(viewer: Viewer, tweet: CachedTweet) -> bool:
    """Is it by a muted account, or does it retweet or quote one?"""
    if not (muting := viewer.muting):
        return False
    original, quoted = tweet.retweet_of, tweet.quotes
    # The set is asked first, because it is quick and nearly always says no.
    return (
        (tweet.author_id in muting and viewer.mutes(tweet.author_id))
        or (
            original is not None
            and original.author_id in muting
            and viewer.mutes(original.author_id)
        )
        or (quoted is not None and quoted.author_id in muting and viewer.mutes(quoted.author_id))
    )
