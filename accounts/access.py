"""Which accounts a viewer may see, and whose tweets and follows they may read."""

import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from accounts import names
from accounts.cache import PROFILES, Profile, Viewer
from accounts.models import USERNAME_PATTERN
from core import sql
from core.errors import Code, Problem, not_found

_BLOCKS_AMONG = """
    SELECT target_id FROM accounts_block WHERE source_id = %(me)s AND target_id = ANY(%(ids)s)
    UNION SELECT source_id FROM accounts_block WHERE target_id = %(me)s AND source_id = ANY(%(ids)s)
"""


def with_blocks_among(viewer: Viewer, user_ids: Iterable[int]) -> Viewer:
    """Load the viewer's blocks with these accounts in one query, instead of one for each.

    It queries only for a viewer who has more blocks than the cache keeps.
    """
    if not viewer.has_more_blocks:
        return viewer
    # A block ends follows, so accounts that the viewer follows need no check.
    unknown = set(user_ids) - viewer.blocks - viewer.checked - viewer.following - {viewer.id}
    if not unknown:
        return viewer
    found = sql.column(_BLOCKS_AMONG, me=viewer.id, ids=unknown)
    return replace(viewer, blocks=viewer.blocks.union(found), checked=viewer.checked | unknown)


def is_listed(viewer: Viewer, account: Profile) -> bool:
    """May the account appear in a list of people?"""
    return account.is_active and not _has_block_with(viewer, account.id)


def is_open_to(viewer: Viewer, account: Profile) -> bool:
    """May the viewer see what the account posts, likes and follows?"""
    if not account.is_active or account.id in viewer.blocks:
        return False
    if account.id in viewer.following or account.id == viewer.id:
        return True
    return not account.protected and not _has_block_with(viewer, account.id)


def profile(user_id: int) -> Profile:
    """A profile is public even if there is a block, so that people can block and unblock it."""
    account = PROFILES.get(user_id)
    if account is None or not account.is_active:
        raise not_found("account")
    return account


def profiles(user_ids: Sequence[int]) -> list[Profile]:
    """Those that `profile` would give, once each and in order."""
    found = PROFILES.get_many(user_ids)
    return [each for i in dict.fromkeys(user_ids) if (each := found.get(i)) and each.is_active]


def own_profile(user_id: int) -> Profile:
    """For the account's owner, who may read it even while it is pending or suspended."""
    if account := PROFILES.get(user_id):
        return account
    raise not_found("account")


def profile_named(username: str) -> Profile:
    """A former name leads to the account for as long as it is held."""
    if re.fullmatch(USERNAME_PATTERN, username) and (user_id := names.owner(username)):
        return profile(user_id)
    raise not_found("account")


def open_profile(viewer: Viewer, user_id: int) -> Profile:
    account = profile(user_id)
    if not is_open_to(viewer, account):
        raise Problem(Code.NOT_FOUND, "This account's tweets and connections are hidden from you.")
    return account


def _has_block_with(viewer: Viewer, other_id: int) -> bool:
    if viewer.has_more_blocks:
        viewer = with_blocks_among(viewer, [other_id])
    return other_id in viewer.blocks
