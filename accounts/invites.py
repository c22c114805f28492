"""Invite codes, which let people in while sign-up is by invite or by approval."""

import secrets
from datetime import timedelta

from django.conf import settings
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from accounts.auth import keys
from accounts.models import Invite, User
from core.errors import Code, Problem, invalid, not_found

MAX_USES = 1_000_000
MAX_NOTE = 200


def create(
    *,
    uses: int = 1,
    lasts: timedelta | None = timedelta(days=7),
    created_by: User | None = None,
    note: str = "",
) -> tuple[Invite, str]:
    """The invite, and its code, which cannot be looked up later."""
    if not 1 <= uses <= MAX_USES:
        raise invalid("uses", f"Give a number from 1 to {MAX_USES:,}.")
    if len(note) > MAX_NOTE:
        raise invalid("note", f"A note has at most {MAX_NOTE} characters.")
    code = secrets.token_hex(16)
    invite = Invite.objects.create(
        digest=keys.digest(code),
        max_uses=uses,
        expires_at=None if lasts is None else timezone.now() + lasts,
        created_by=created_by,
        note=note,
    )
    return invite, code


def revoke(invite_id: int) -> None:
    if not Invite.objects.filter(id=invite_id).update(expires_at=Now()):
        raise not_found("invite")


def redeem(code: str) -> Invite:
    """Use a code once, in the transaction that makes the account."""
    if not _usable(code).update(uses=F("uses") + 1):
        raise _unusable()
    return Invite.objects.get(digest=keys.digest(code.lower()))


def check(code: str) -> None:
    if not _usable(code).exists():
        raise _unusable()


def link(code: str) -> str:
    return f"{settings.BASE_URL}/invite/{code}"


def _usable(code: str) -> QuerySet[Invite]:
    invite = Invite.objects.filter(digest=keys.digest(code.lower()))
    return invite.filter(Q(expires_at=None) | Q(expires_at__gt=Now()), uses__lt=F("max_uses"))


def _unusable() -> Problem:
    reason = "This code is unknown, used up or expired."
    return invalid("invite_code", reason, code=Code.INVALID_INVITE)
