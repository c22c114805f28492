"""The directory of those who have asked to be in it."""

from collections.abc import Sequence

from django.db.models import QuerySet

from accounts.cache import Profile, Viewer
from accounts.models import State, User
from community.discovery.offers import offered
from core.paging.bounds import Bounds, Page, page_of_ids
from tweets.store import recent

MAX_OFFSET = 2_000  # A page by offset reads all that comes before it.


def newest(viewer: Viewer, bounds: Bounds) -> Page[Profile, int]:
    """The newest account first."""
    ids = page_of_ids(_listed(), "id", bounds)
    return ids.with_items(offered(viewer, ids.items))


def at_offset(viewer: Viewer, offset: int, limit: int, *, active_first: bool) -> list[Profile]:
    """For Mastodon's apps. Those who have posted lately may come first, and then the newest."""
    if offset > MAX_OFFSET:
        return []
    # Apps add the size of each page to the offset, so what is hidden must not be counted.
    listed = _listed().exclude(id__in=viewer.blocks.union(filter(viewer.mutes, viewer.muting)))
    active: Sequence[int] = []
    if active_first:
        authors = recent.public_authors()
        members = set(listed.filter(id__in=authors).values_list("id", flat=True))
        active = [each for each in authors if each in members]
    rest = listed.exclude(id__in=active).order_by("-id").values_list("id", flat=True)
    return offered(viewer, [*active, *rest[: offset + limit]][offset : offset + limit])


def is_listed(user_id: int) -> bool:
    return User.objects.filter(id=user_id, in_directory=True, discoverable=True).exists()


def _listed() -> QuerySet[User]:
    return User.objects.filter(
        in_directory=True, discoverable=True, limited=False, state=State.ACTIVE
    )
