"""Who moderates, and on whom they may act."""

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import Group
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import Q

from accounts import users
from accounts.models import User
from core.errors import Code, Problem
from moderation import audit
from moderation.audit import Actor

GROUP = "Moderator"
PERMISSION = "moderation.moderate"


def is_moderator(user: User) -> bool:
    """Superusers are moderators too."""
    return bool(user.is_active and user.is_staff and user.has_perm(PERMISSION))


def may_act_on(moderator: Actor, account: User) -> bool:
    is_superuser = isinstance(moderator, User) and moderator.is_superuser
    return is_superuser or not (account.is_staff or account.is_superuser)


def may_act_filter(moderator: User, account: str) -> Q:
    """`may_act_on` as a filter, where `account` is the path to the account."""
    if moderator.is_superuser:
        return Q()
    return Q(**{f"{account}__is_staff": False, f"{account}__is_superuser": False})


def check(moderator: Actor, account: User | None = None) -> None:
    if isinstance(moderator, User) and not is_moderator(moderator):
        raise Problem(Code.NOT_OWNER, "Only a moderator can do this.")
    if account and not may_act_on(moderator, account):
        raise Problem(Code.NOT_OWNER, "Only a superuser can act on staff.")


def appoint(by: User | None, user_id: int, reason: str = "") -> None:
    """`by` is None for the operator at a command line."""
    with transaction.atomic():
        user = _candidate(by, user_id)
        if not user.is_active:
            raise Problem(Code.WRONG_STATE, f"This account is {user.state}.")
        users.update(user_id, is_staff=True)
        user.groups.add(Group.objects.get(name=GROUP))
        audit.record(by, "Appoint as moderator", user, reason)


def remove(by: User | None, user_id: int, reason: str = "") -> None:
    with transaction.atomic():
        user = _candidate(by, user_id)
        if not user.is_staff:
            raise Problem(Code.WRONG_STATE, "This account is not a moderator.")
        users.update(user_id, is_staff=False)
        user.groups.remove(Group.objects.get(name=GROUP))
        end_sessions(user_id)
        audit.record(by, "Remove as moderator", user, reason)


def end_sessions(user_id: int) -> None:
    """Only staff have sessions, so there are few to look through."""
    for session in Session.objects.all():
        if session.get_decoded().get(SESSION_KEY) == str(user_id):
            session.delete()


def _candidate(by: User | None, user_id: int) -> User:
    if by and not by.is_superuser:
        raise Problem(Code.NOT_OWNER, "Only a superuser can choose moderators.")
    user = User.objects.locked(user_id)
    if user.is_superuser:
        raise Problem(Code.WRONG_STATE, "This account is a superuser, which is more already.")
    return user
