"""The public timeline. It reads the tweets themselves, so it needs neither windows nor workers."""

from accounts.cache import Viewer
from core.paging.bounds import Bounds, Page
from tweets import paging, visibility
from tweets.hydration import ShownTweet
from tweets.store import candidates as store


def read(viewer: Viewer, bounds: Bounds, *, only_media: bool = False) -> Page[ShownTweet, int]:
    def is_listed(shown: ShownTweet) -> bool:
        return visibility.is_listed_publicly(viewer, shown.tweet, shown.author)

    def read_down(part: Bounds) -> Page[ShownTweet, int]:
        # Few tweets have media, so look through many at a time.
        size = paging.DISCOVERY_BUDGET.refill_size if only_media else part.limit
        page = paging.discover(viewer, store.public, part.below, size, int, is_listed)
        return page.with_items([each for each in page.items if each.tweet.media or not only_media])

    return paging.between(bounds, read_down, store.nth_oldest_of_all)
