"""The directory of those who have asked to be in it."""

from django.db.models import QuerySet

from accounts.cache import Profile, Viewer
from accounts.models import State, User
from community.discovery.offers import offered
from core.paging.bounds import Bounds, Page, page_of_ids
from tweets.store import recent

MAX_OFFSET = 2_000  # A page by offset reads all that comes before it.
_BATCH = 500


def newest(viewer: Viewer, bounds: Bounds) -> Page[Profile, int]:
    """The newest account first."""
    ids = page_of_ids(_listed(), "id", bounds)
    return ids.with_items(offered(viewer, ids.items))


def at_offset(viewer: Viewer, offset: int, limit: int, *, active_first: bool) -> list[Profile]:
    """For Mastodon's apps. Those who have posted lately may come first, and then the newest."""
    if offset > MAX_OFFSET:
        return []
    # Apps add the size of each page to the offset, so what is hidden must not be counted.
    hidden = viewer.blocks.union(filter(viewer.mutes, viewer.muting))
    listed, end = _listed().exclude(id__in=hidden).values_list("id", flat=True), offset + limit
    ids: list[int] = []
    authors = recent.public_authors() if active_first else []
    for start in range(0, len(authors), _BATCH):
        if len(ids) < end:
            members = set(listed.filter(id__in=(batch := authors[start : start + _BATCH])))
            ids += [each for each in batch if each in members]
    if len(ids) < end:
        ids = list(dict.fromkeys([*ids, *listed.order_by("-id")[:end]]))
    return offered(viewer, ids[offset:end])


def is_listed(user_id: int) -> bool:
    return User.objects.filter(id=user_id, in_directory=True, discoverable=True).exists()


def _listed() -> QuerySet[User]:
    return User.objects.filter(
        in_directory=True, discoverable=True, limited=False, state=State.ACTIVE
    )
