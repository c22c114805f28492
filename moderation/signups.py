"""Approving sign-ups and managing invites, each with an entry in the audit log."""

from datetime import timedelta

from django.db import transaction

from accounts import invites, signup
from accounts.models import Invite, User
from moderation import audit, staff


@transaction.atomic
def approve(moderator: User, applicant: User, reason: str = "") -> None:
    staff.check(moderator, applicant)
    signup.approve(applicant.id)
    audit.record(moderator, "Approve sign-up", applicant, reason)


@transaction.atomic
def reject(moderator: User, applicant: User, reason: str = "") -> None:
    staff.check(moderator, applicant)
    signup.reject(applicant.id)
    audit.record(moderator, "Reject sign-up", applicant, reason)


@transaction.atomic
def invite(moderator: User | None, *, uses: int, lasts: timedelta | None, note: str) -> str:
    """Returns the code, which is not stored. `moderator` is None for the operator."""
    if moderator:
        staff.check(moderator)
    made, code = invites.create(uses=uses, lasts=lasts, created_by=moderator, note=note)
    audit.record(moderator, "Make invite", f"Invite {made.id}, for {uses:,}", note)
    return code


@transaction.atomic
def revoke_invite(moderator: User, revoked: Invite, reason: str = "") -> None:
    staff.check(moderator)
    invites.revoke(revoked.id)
    audit.record(moderator, "Revoke invite", f"Invite {revoked.id}", reason)
