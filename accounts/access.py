"""Which accounts a viewer may see, and whose tweets and connections."""

import re

from accounts.cache import PROFILES, Profile, Viewer
from accounts.models import USERNAME_PATTERN, User
from core.errors import Code, Problem, not_found


def is_listed(viewer: Viewer, account: Profile) -> bool:
    """May the account appear in a list of people?"""
    return account.is_active and account.id not in viewer.blocks


def is_open_to(viewer: Viewer, account: Profile) -> bool:
    """May the viewer see what the account posts, likes and follows?"""
    if not account.is_active or account.id in viewer.blocks:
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
