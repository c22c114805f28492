"""Which of a viewer's filters a tweet matches."""

from collections.abc import Iterator
from functools import lru_cache

import msgspec
from msgspec.structs import replace

from accounts.preferences import expiry
from accounts.preferences.cache import Filter
from core.text.keywords import Matcher
from tweets.cache import CachedTweet

# The largest matcher takes some megabytes. A usual one is small, and quick to build again.
_MATCHERS_KEPT = 16


class Match(msgspec.Struct, frozen=True, gc=False):
    filter: Filter  # Without its keywords and tweets.
    keywords: tuple[str, ...]
    is_by_id: bool  # The filter names the tweet itself.


class Filters:
    """Those that have not expired, for one request."""

    def __init__(self, filters: tuple[Filter, ...]) -> None:
        self._live = [each for each in filters if not expiry.has_passed(each.expires_at)]
        self._keywords = [(each.id, word) for each in self._live for word in each.keywords]
        self._matcher = _matcher(tuple((k.keyword, k.whole_word) for _, k in self._keywords))
        self._named = {(each.id, entry.tweet_id) for each in self._live for entry in each.tweets}

    def matching(self, tweet: CachedTweet) -> tuple[Match, ...]:
        found: dict[int, list[str]] = {}
        for index in sorted(self._matcher.find(_texts(tweet))) if self._keywords else ():
            filter_id, word = self._keywords[index]
            found.setdefault(filter_id, []).append(word.keyword)
        return tuple(
            Match(replace(each, keywords=(), tweets=()), tuple(found.get(each.id, ())), is_by_id)
            for each in self._live
            if (is_by_id := (each.id, tweet.id) in self._named) or each.id in found
        )


_matcher = lru_cache(maxsize=_MATCHERS_KEPT)(Matcher)


def _texts(tweet: CachedTweet) -> Iterator[str]:
    yield tweet.text
    yield tweet.content_warning
    yield from tweet.poll.options if tweet.poll else ()
    yield from (each.alt_text for each in tweet.media)
