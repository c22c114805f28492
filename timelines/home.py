"""The home timeline: its one definition, whichever store the candidates come from."""

from collections.abc import Collection, Sequence

from django.utils.functional import cached_property

from accounts.cache import PROFILES, Profile
from accounts.preferences.cache import NONE, PREFERENCES, Preferences, preferences_of
from core.cache.generation import Cache
from core.cache.prefetch import Pipeline
from core.paging.bounds import Bounds
from core.text.words import fold
from timelines import hashtags, queries, windows
from timelines.feed import Feed, Position
from timelines.follow_options import is_unwanted
from tweets.cache import CachedTweet
from tweets.html import spans_of
from tweets.hydration import Hydrator
from tweets.store import candidates as store
from tweets.store import hashtags as tagged
from tweets.visibility import is_listed_publicly, is_muted


class Home(Feed):
    """Fan-out fills the viewer's own window, so only celebrities' and hashtags' are merged in."""

    def authors(self) -> Collection[int]:
        return [self.viewer.id, *self.viewer.following]

    @cached_property
    def preferences(self) -> Preferences:
        return preferences_of(self.viewer)

    @cached_property
    def _tags(self) -> list[int]:
        return sorted(map(tagged.key, self.preferences.tags))

    def belongs(self, tweet: CachedTweet) -> bool:
        if self._comes_by_follow(tweet):
            return True
        author = self._has_followed_tag(tweet) and PROFILES.get(tweet.author_id)
        return isinstance(author, Profile) and is_listed_publicly(self.viewer, tweet, author)

    def keep(self, hydrator: Hydrator, ids: Sequence[int]) -> list[CachedTweet]:
        """What `belongs` says, with the authors loaded together."""
        if not self.viewer.preferences_version:
            return hydrator.visible(ids, self._is_of_followed)
        if not self._tags:
            return hydrator.visible(ids, self._comes_by_follow)
        found = hydrator.visible(
            ids, lambda t: self._comes_by_follow(t) or self._has_followed_tag(t)
        )
        return [
            tweet
            for tweet in found
            if is_listed_publicly(self.viewer, tweet, hydrator.author_of(tweet))
            or self._comes_by_follow(tweet)
        ]

    def _comes_by_follow(self, tweet: CachedTweet) -> bool:
        preferences = self.preferences
        if tweet.author_id in preferences.listed_only and tweet.author_id != self.viewer.id:
            return False
        return self._is_of_followed(tweet) and not is_unwanted(preferences, tweet)

    def _has_followed_tag(self, tweet: CachedTweet) -> bool:
        """By the tweet as it is now. A window keeps one from which an edit took the hashtag."""
        followed = self.preferences.tags
        has_one = any(fold(tag.text) in followed for tag in spans_of(tweet.entities).hashtags)
        return has_one and not is_muted(self.viewer, tweet)

    def _is_of_followed(self, tweet: CachedTweet) -> bool:
        viewer = self.viewer
        is_own = tweet.author_id == viewer.id
        if not is_own and tweet.author_id not in viewer.following:
            return False
        if tweet.imported or is_muted(viewer, tweet):
            return False
        if tweet.reply_to is None or is_own:
            return True
        answered = tweet.reply_to.author_id
        return answered in (viewer.id, tweet.author_id) or answered in viewer.following

    def merged(self) -> Collection[int]:
        return self.viewer.merging

    def keys(self, cache: Cache) -> list[str]:
        keys = [windows.home_key(cache, self.viewer.id), *super().keys(cache)]
        if self.viewer.preferences_version:
            keys += [hashtags.window_key(cache, tag) for tag in self._tags]
        return keys

    def first_read(self, cache: Cache, start: Position, limit: int) -> Pipeline:
        guess = self
        if self.viewer.preferences_version:  # Reading them now would cost a round trip.
            guess = Home(self.viewer)
            guess.preferences = PREFERENCES.unverified(self.viewer.id) or NONE
        return Feed.first_read(guess, cache, start, limit)

    def load(self, cache: Cache, keys: list[str]) -> dict[str, list[int]]:
        ids = super().load(cache, keys)
        if (own := windows.home_key(cache, self.viewer.id)) in keys:
            # From Postgres, not the cached viewer, which may predate the follow that made this
            # build necessary.
            pushed = queries.pushed_authors(self.viewer.id, self.merged())
            ids[own] = store.newest(pushed, windows.CAP)
        if tags := [tag for tag in self._tags if hashtags.window_key(cache, tag) in keys]:
            newest = tagged.newest_of_each(tags, windows.CAP)
            ids |= {hashtags.window_key(cache, tag): found for tag, found in newest.items()}
        return ids

    def query(self, before: int, count: int) -> list[int]:
        ids = super().query(before, count)
        if not self._tags:
            return ids
        return sorted({*ids, *tagged.newest(self._tags, count, before)}, reverse=True)[:count]

    def oldest(self, above: int, count: int) -> list[int]:
        """The first candidates after an id, from Postgres."""
        ids = store.oldest(self.authors(), above, count)
        if not self._tags:
            return ids
        return sorted({*ids, *tagged.oldest(self._tags, Bounds(above), count)})[:count]

    def nth_oldest(self, bounds: Bounds, count: int) -> int | None:
        if not self._tags:
            return super().nth_oldest(bounds, count)
        half = count // 2  # From each source, so that together they have no more than `count`.
        ends = [
            super().nth_oldest(bounds, half),
            *tagged.oldest(self._tags, bounds, half)[half - 1 :],
        ]
        return min(filter(None, ends), default=None)
