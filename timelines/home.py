"""The home timeline: its one definition, whichever store the candidates come from."""

from collections.abc import Collection

from core.cache.generation import Cache
from timelines import queries, windows
from timelines.feed import Feed
from tweets.cache import CachedTweet
from tweets.store import candidates as store
from tweets.visibility import is_muted


class Home(Feed):
    """Fan-out fills the viewer's own window, so only celebrities' windows are merged in."""

    def authors(self) -> Collection[int]:
        return [self.viewer.id, *self.viewer.following]

    def belongs(self, tweet: CachedTweet) -> bool:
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
        return [windows.home_key(cache, self.viewer.id), *super().keys(cache)]

    def load(self, cache: Cache, keys: list[str]) -> dict[str, list[int]]:
        ids = super().load(cache, keys)
        if (own := windows.home_key(cache, self.viewer.id)) in keys:
            # From Postgres, not the cached viewer, which may predate the follow that made this
            # build necessary.
            pushed = queries.pushed_authors(self.viewer.id, self.merged())
            ids[own] = store.newest(pushed, windows.CAP)
        return ids
