"""Lists of people out of the graph, newest connection first."""

from collections.abc import Callable
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from accounts import access
from accounts.cache import PROFILES, Profile, Viewer
from accounts.models import Block, Follow, FollowRequest, Mute
from core.paging.cursors import Page, PageRequest

Rule = Callable[[Viewer, Profile], bool]


def followers(viewer: Viewer, user_id: int, request: PageRequest) -> Page[Profile]:
    access.open_profile(viewer, user_id)
    return people(viewer, Follow.objects.filter(target_id=user_id), "source_id", request)


def following(viewer: Viewer, user_id: int, request: PageRequest) -> Page[Profile]:
    access.open_profile(viewer, user_id)
    return people(viewer, Follow.objects.filter(source_id=user_id), "target_id", request)


def mutuals(viewer: Viewer, user_id: int, request: PageRequest) -> Page[Profile]:
    """Those whom the account follows and who follow it."""
    access.open_profile(viewer, user_id)
    follows = Follow.objects.filter(_is_returned(), source_id=user_id)
    return people(viewer, follows, "target_id", request)


def not_following_back(viewer: Viewer, user_id: int, request: PageRequest) -> Page[Profile]:
    access.open_profile(viewer, user_id)
    follows = Follow.objects.filter(~_is_returned(), source_id=user_id)
    return people(viewer, follows, "target_id", request)


def followers_you_know(viewer: Viewer, user_id: int, request: PageRequest) -> Page[Profile]:
    """The account's followers whom the viewer follows."""
    access.open_profile(viewer, user_id)
    # One lookup for each account that the viewer follows, however many followers this one has.
    follows = Follow.objects.filter(target_id=user_id, source_id__in=viewer.following)
    return people(viewer, follows, "source_id", request)


def follow_requests(viewer: Viewer, request: PageRequest) -> Page[Profile]:
    return people(viewer, FollowRequest.objects.filter(target_id=viewer.id), "source_id", request)


def blocked(viewer: Viewer, request: PageRequest) -> Page[Profile]:
    blocks = Block.objects.filter(source_id=viewer.id)
    return people(viewer, blocks, "target_id", request, _is_active)


def muted(viewer: Viewer, request: PageRequest) -> Page[Profile]:
    mutes = Mute.objects.filter(source_id=viewer.id)
    return people(viewer, mutes, "target_id", request, _is_active)


def people(
    viewer: Viewer,
    rows: QuerySet[Any],
    user_field: str,
    request: PageRequest,
    shows: Rule = access.is_listed,
) -> Page[Profile]:
    """One page of `rows`, as the accounts that they name. Hidden ones leave it short."""
    page = request.values(rows, user_field)
    profiles = PROFILES.get_many(page.items)
    accounts = [profiles[user_id] for user_id in page.items if user_id in profiles]
    return Page([account for account in accounts if shows(viewer, account)], page.next_cursor)


def _is_returned() -> Exists:
    return Exists(Follow.objects.filter(source=OuterRef("target"), target=OuterRef("source")))


def _is_active(viewer: Viewer, account: Profile) -> bool:
    return account.is_active
