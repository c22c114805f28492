"""Changes to one's own account that go into the audit log if it is a member of staff's."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from django.db import transaction

from accounts import deletion
from accounts.auth import signin, totp
from accounts.models import User
from core.errors import Problem
from moderation import audit


def turn_on_two_factor(user_id: int, *, otp: str) -> list[str]:
    """Returns the recovery codes."""
    with _audited(user_id, "Turn on two-factor sign-in"):
        return totp.confirm(user_id, otp)


def turn_off_two_factor(user_id: int, *, password: str, otp: str) -> None:
    signin.confirm_password(user_id, password)
    is_on = totp.is_enabled(user_id)
    with _audited(user_id, "Turn off two-factor sign-in") if is_on else nullcontext():
        totp.disable(user_id, otp)


def renew_recovery_codes(user_id: int, *, password: str, otp: str) -> list[str]:
    signin.confirm_password(user_id, password)
    with _audited(user_id, "Make new recovery codes"):
        return totp.renew_recovery_codes(user_id, otp)


def delete(user_id: int, *, password: str) -> None:
    signin.confirm_password(user_id, password)
    with _audited(user_id, "Delete own account"):
        deletion.delete(user_id)


@contextmanager
def _audited(user_id: int, verb: str) -> Iterator[None]:
    with transaction.atomic():
        user = User.objects.locked(user_id)
        try:
            yield
        except Problem as problem:
            refusal = problem  # Raised after the commit, so that a wrong code is counted.
        else:
            if user.is_staff:
                audit.record(user, verb, user)
            return
    raise refusal
