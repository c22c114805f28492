"""Who gets an account: the approval queue and invites."""

from datetime import timedelta
from typing import Any

from django import forms
from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from accounts import invites
from accounts.models import Invite, State
from community.models import SignUpRecord
from moderation import signups
from moderation.admin import labels
from moderation.admin.base import BaseAdmin
from moderation.admin.decisions import calling, moderator_of
from moderation.admin.listing import column
from moderation.models import Applicant

_REJECTING = "Delete the sign-up. This cannot be undone, but they can sign up again."
_REVOKING = "Nobody else can use it. Those who have keep their accounts."


def _record(applicant: Applicant) -> SignUpRecord:
    """Release 1 kept none."""
    return getattr(applicant, "sign_up", None) or SignUpRecord()


class Applicants(BaseAdmin[Applicant]):
    title = "Sign-ups"
    section = "Waiting for you"
    when_empty = "Nobody is waiting for approval."
    reason_help = "Optional, for the audit log."
    ordering = ["id"]
    list_display = [
        "username",
        "email",
        column("Reason", lambda user: labels.written(_record(user).reason)),
        column("IP address", lambda user: _record(user).address),
        column("Waiting", lambda user: labels.age(user.created_at)),
    ]
    decisions = [
        calling(signups.approve, "Approve", "Let them in.", needs_reason=False),
        calling(signups.reject, "Reject", _REJECTING, needs_reason=False),
    ]

    @property
    def introduction(self) -> str:  # type: ignore[override]
        told = "Each is told by e-mail" if settings.CONFIRM_EMAIL else "This site mails no answer"
        return f"People who are waiting to be let in, the oldest first. {told}."

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return Applicant.objects.filter(state=State.PENDING).select_related("sign_up")

    def describe(self, row: Applicant) -> str:
        return f"@{row.username}"

    def text_of(self, row: Applicant) -> str:
        return f"{row.email}\n{_record(row).reason}".strip()


class InviteForm(forms.Form):
    note = forms.CharField(
        max_length=invites.MAX_NOTE, required=False, help_text="Whom or what it is for."
    )
    uses = forms.IntegerField(
        initial=1, min_value=1, max_value=invites.MAX_USES, help_text="How many people can use it."
    )
    days = forms.IntegerField(
        initial=7, min_value=0, max_value=3650, help_text="Until it expires. 0 is never."
    )


def _purpose(invite: Invite) -> str:
    return invite.note or f"Invite {invite.id}"


def _maker(invite: Invite) -> str:
    return f"@{invite.created_by.username}" if invite.created_by else "The operator"


def _state(invite: Invite) -> str:
    if invite.expires_at and invite.expires_at <= timezone.now():
        return "Expired or revoked"
    return "Used up" if invite.uses >= invite.max_uses else "Open"


class Invites(BaseAdmin[Invite]):
    title = "Invites"
    section = "Community"
    introduction = "A code lets people in while sign-up is by invite or by approval."
    reason_help = "Optional, for the audit log."
    list_display = [
        column("For", lambda invite: labels.excerpt(_purpose(invite))),
        column("Used", lambda invite: f"{invite.uses:,} of {invite.max_uses:,}"),
        column("State", _state),
        "expires_at",
        column("Made by", _maker),
    ]
    add_form = InviteForm
    add_label = "Make an invite"
    decisions = [calling(signups.revoke_invite, "Revoke", _REVOKING, needs_reason=False)]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Invite]:
        return Invite.objects.select_related("created_by")

    def describe(self, row: Invite) -> str:
        return _purpose(row)

    def create(self, request: HttpRequest, **fields: Any) -> HttpResponse:
        lasts = timedelta(days=fields.pop("days")) or None
        code = signups.invite(moderator_of(request), lasts=lasts, **fields)
        return self.show(
            request,
            "moderation/invite.html",
            title="Your invite",
            code=code,
            link=invites.link(code),
        )
