"""Which accounts a viewer may see, and whose tweets and connections."""

import re

from accounts.cache import PROFILES, Profile, Viewer
from accounts.models import USERNAME_PATTERN, User
from core import sql
from core.errors import Code, Problem, not_found

_BLOCK_BETWEEN = """
    SELECT FROM accounts_block
    WHERE (source_id, target_id) IN ((%(me)s, %(you)s), (%(you)s, %(me)s))
"""


def is_listed(viewer: Viewer, account: Profile) -> bool:
    """May the account appear in a list of people?"""
    return account.is_active and not _is_across_a_block(viewer, account.id)


def is_open_to(viewer: Viewer, account: Profile) -> bool:
    """May the viewer see what the account posts, likes and follows?"""
    if not account.is_active or _is_across_a_block(viewer, account.id):
        return False
    return not account.protected or account.id in viewer.following or account.id == viewer.id


def profile(user_id: int) -> Profile:
    """A profile is public, even across a block: it is how one finds whom to block or unblock."""
    account = PROFILES.get(user_id)
    if account is None or not account.is_active:
        raise not_found("account")
    return account


def own_profile(user_id: int) -> Profile:
    """For one who has proved to own the account, which may be hidden from everyone else."""
    if account := PROFILES.get(user_id):
        return account
    raise not_found("account")


def profile_named(username: str) -> Profile:
    if re.fullmatch(USERNAME_PATTERN, username):
        for user_id in User.objects.named(username).values_list("id", flat=True):
            return profile(user_id)
    raise not_found("account")


def open_profile(viewer: Viewer, user_id: int) -> Profile:
    account = profile(user_id)
    if not is_open_to(viewer, account):
        raise Problem(Code.NOT_FOUND, "This account's tweets and connections are hidden from you.")
    return account


def _is_across_a_block(viewer: Viewer, other_id: int) -> bool:
    if other_id in viewer.blocks:
        return True
    # A block ends follows, so even the most blocked account need only ask about strangers.
    if not viewer.has_more_blocks or other_id in viewer.following or other_id == viewer.id:
        return False
    return bool(sql.rows(_BLOCK_BETWEEN, me=viewer.id, you=other_id))
