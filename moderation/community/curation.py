"""Picking accounts to suggest, and hiding hashtags from the trends."""

from django.db import transaction

from accounts.models import User
from community.discovery.suggestions import MAX_PICKS
from community.models import HiddenTag, StaffPick
from core.errors import Code, Problem, invalid
from core.text.words import fold
from moderation import audit, staff
from search.syntax import hashtag_name


@transaction.atomic
def pick(moderator: User, *, username: str, reason: str = "") -> None:
    staff.check(moderator)
    account = User.objects.named(username.removeprefix("@")).first()
    if account is None:
        raise invalid("username", "No account has this name.")
    if why := why_not_suggested(account):
        raise invalid("username", f"This account cannot be suggested. {why}.")
    if StaffPick.objects.exclude(user=account).count() >= MAX_PICKS:
        raise Problem(Code.WRONG_STATE, f"There are at most {MAX_PICKS} picks. Remove one.")
    if StaffPick.objects.get_or_create(user=account)[1]:
        audit.record(moderator, "Add staff pick", account, reason)


@transaction.atomic
def unpick(moderator: User, picked: StaffPick, reason: str = "") -> None:
    staff.check(moderator)
    if StaffPick.objects.filter(id=picked.id).delete()[0]:
        audit.record(moderator, "Remove staff pick", picked.user, reason)


def why_not_suggested(account: User) -> str:
    if not account.is_active:
        return f"It is {account.state}"
    if account.limited:
        return "It is limited"
    return "" if account.discoverable else "It has asked not to be found"


@transaction.atomic
def hide_tag(moderator: User, *, tag: str, reason: str = "") -> None:
    """In all its spellings. Its page and its tweets stay."""
    staff.check(moderator)
    name = hashtag_name(tag)
    if HiddenTag.objects.get_or_create(key=fold(name), defaults={"name": name})[1]:
        audit.record(moderator, "Hide from trends", f"#{name}", reason)


@transaction.atomic
def allow_tag(moderator: User, hidden: HiddenTag, reason: str = "") -> None:
    staff.check(moderator)
    if HiddenTag.objects.filter(id=hidden.id).delete()[0]:
        audit.record(moderator, "Allow in trends", f"#{hidden.name}", reason)
