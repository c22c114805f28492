"""User timelines: one account's tweets, replies and retweets."""

from collections.abc import Callable
from dataclasses import dataclass

from accounts import access
from accounts.cache import Viewer
from core.cache.generation import Cache
from core.paging.bounds import Bounds, Page
from core.paging.scan import Scan
from timelines import candidates, windows
from tweets import paging
from tweets.cache import CachedTweet
from tweets.hydration import Hydrator, ShownTweet
from tweets.store import candidates as store


@dataclass
class AuthorSource(candidates.WindowSource):
    author_id: int

    def keys(self, cache: Cache) -> list[str]:
        return [windows.profile_key(cache, self.author_id)]

    def load(self, cache: Cache, keys: list[str]) -> dict[str, list[int]]:
        return {key: store.on_profile(self.author_id, windows.CAP) for key in keys}

    def query(self, before: int, count: int) -> list[int]:
        return store.on_profile(self.author_id, count, before)


def read(
    viewer: Viewer,
    author_id: int,
    bounds: Bounds,
    wanted: Callable[[CachedTweet], bool] | None = None,
) -> Page[ShownTweet, int]:
    def read_down(part: Bounds) -> Page[ShownTweet, int]:
        def keep(ids: list[int]) -> list[CachedTweet]:
            return hydrator.visible([each for each in ids if each > part.above], wanted)

        hydrator = Hydrator(viewer)
        source = candidates.down_to(part.above, AuthorSource(author_id).fetch)
        scan = Scan(source, keep, part.below, candidates.BUDGET, part.limit)
        with candidates.concurrency_limit():
            page = scan.page(part.limit, lambda tweet: tweet.id)
            return page.with_items(hydrator.show(page.items))

    def nth_oldest(part: Bounds, count: int) -> int | None:
        with candidates.concurrency_limit():
            return store.nth_oldest([author_id], part, count, with_imported=True)

    access.open_profile(viewer, author_id)
    return paging.between(bounds, read_down, nth_oldest)
