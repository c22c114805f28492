"""Lists of followers, follows, requests, blocks and mutes, newest first."""

from collections.abc import Callable

from django.db.models import Exists, OuterRef

from accounts import access
from accounts.cache import PROFILES, Profile, Viewer
from accounts.models import Block, Follow, FollowRequest, Mute
from accounts.preferences import expiry
from core.paging.bounds import Bounds, Page, page_of_ids

Rule = Callable[[Viewer, Profile], bool]


def followers(viewer: Viewer, user_id: int, bounds: Bounds) -> Page[Profile, int]:
    access.open_profile(viewer, user_id)
    follows = Follow.objects.filter(target_id=user_id)
    return people(viewer, page_of_ids(follows, "source_id", bounds))


def following(viewer: Viewer, user_id: int, bounds: Bounds) -> Page[Profile, int]:
    access.open_profile(viewer, user_id)
    follows = Follow.objects.filter(source_id=user_id)
    return people(viewer, page_of_ids(follows, "target_id", bounds))


def mutuals(viewer: Viewer, user_id: int, bounds: Bounds) -> Page[Profile, int]:
    """Those whom the account follows and who follow it."""
    access.open_profile(viewer, user_id)
    follows = Follow.objects.filter(_is_mutual(), source_id=user_id)
    return people(viewer, page_of_ids(follows, "target_id", bounds))


def not_following_back(viewer: Viewer, user_id: int, bounds: Bounds) -> Page[Profile, int]:
    access.open_profile(viewer, user_id)
    follows = Follow.objects.filter(~_is_mutual(), source_id=user_id)
    return people(viewer, page_of_ids(follows, "target_id", bounds))


def followers_you_know(viewer: Viewer, user_id: int, bounds: Bounds) -> Page[Profile, int]:
    """The account's followers whom the viewer follows."""
    access.open_profile(viewer, user_id)
    # One lookup for each account that the viewer follows, however many followers this one has.
    follows = Follow.objects.filter(target_id=user_id, source_id__in=viewer.following)
    return people(viewer, page_of_ids(follows, "source_id", bounds))


def follow_requests(viewer: Viewer, bounds: Bounds) -> Page[Profile, int]:
    requests = FollowRequest.objects.filter(target_id=viewer.id)
    return people(viewer, page_of_ids(requests, "source_id", bounds))


def blocked(viewer: Viewer, bounds: Bounds) -> Page[Profile, int]:
    blocks = Block.objects.filter(source_id=viewer.id)
    return people(viewer, page_of_ids(blocks, "target_id", bounds), _is_active)


def muted(viewer: Viewer, bounds: Bounds) -> Page[Profile, int]:
    mutes = Mute.objects.filter(expiry.unexpired(), source_id=viewer.id)
    return people(viewer, page_of_ids(mutes, "target_id", bounds), _is_active)


def people(
    viewer: Viewer, ids: Page[int, int], shows: Rule = access.is_listed
) -> Page[Profile, int]:
    """A page of ids as accounts. Hidden ones are dropped, so it may be short."""
    viewer, profiles = access.with_blocks_among(viewer, ids.items), PROFILES.get_many(ids.items)
    accounts = [profiles[user_id] for user_id in ids.items if user_id in profiles]
    return ids.with_items([account for account in accounts if shows(viewer, account)])


def _is_mutual() -> Exists:
    return Exists(Follow.objects.filter(source=OuterRef("target"), target=OuterRef("source")))


def _is_active(viewer: Viewer, account: Profile) -> bool:
    return account.is_active
