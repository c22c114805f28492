"""Invite codes, which let people in while sign-up is by invite or by approval."""

import secrets
from datetime import timedelta

from django.db.models import F, Q
from django.db.models.functions import Now
from django.utils import timezone

from accounts.auth import keys
from accounts.models import Invite, User
from core.errors import Code, invalid, not_found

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
    invite = Invite.objects.filter(digest=keys.digest(code.lower()))
    usable = invite.filter(Q(expires_at=None) | Q(expires_at__gt=Now()), uses__lt=F("max_uses"))
    if not usable.update(uses=F("uses") + 1):
        reason = "This code is unknown, used up or expired."
        raise invalid("invite_code", reason, code=Code.INVALID_INVITE)
    return invite.get()
