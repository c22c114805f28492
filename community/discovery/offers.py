"""Who may be put before someone who has not asked for them by name."""

from collections.abc import Sequence

from accounts.access import is_listed
from accounts.cache import Profile, Viewer
from accounts.graph.lists import people
from core.paging.bounds import Page
from tweets.visibility import is_discoverable


def offered(viewer: Viewer, user_ids: Sequence[int]) -> list[Profile]:
    return people(viewer, Page(list(user_ids)), _may_offer).items


def _may_offer(viewer: Viewer, account: Profile) -> bool:
    if not account.discoverable or viewer.mutes(account.id):
        return False
    return is_listed(viewer, account) and is_discoverable(viewer, account)
