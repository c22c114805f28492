"""Suspending and reinstating accounts. Each change takes effect on everyone's next request."""

from datetime import datetime

from django.db import transaction
from django.db.models.functions import Now
from django.utils import timezone

import outbox
from accounts import users
from accounts.auth import browsers
from accounts.events import StandingChanged
from accounts.models import State, User
from core import sql
from core.errors import Code, Problem, invalid

_BATCH = 100

_ANY_EXPIRED = sql.Prepared("""
    SELECT FROM accounts_user WHERE state = 'suspended' AND suspended_until <= now()
    ORDER BY suspended_until LIMIT 1
""")


def suspend(user_id: int, *, until: datetime | None = None) -> None:
    """Hide an account until a time, or for good. This replaces an earlier suspension."""
    if until is not None and until <= timezone.now():
        raise invalid("until", "A suspension must end in the future.")
    _set_state(user_id, State.SUSPENDED, until)


def reinstate(user_id: int) -> None:
    _set_state(user_id, State.ACTIVE, None)


def end_suspensions() -> None:
    if not sql.rows(_ANY_EXPIRED):
        return
    expired = User.objects.filter(suspended_until__lte=Now(), state=State.SUSPENDED)
    with transaction.atomic():
        # Locked, so that a suspension which a moderator is extending just now is left alone.
        for user in expired.select_for_update(no_key=True, skip_locked=True)[:_BATCH]:
            reinstate(user.id)


def _set_state(user_id: int, state: State, until: datetime | None) -> None:
    with transaction.atomic():
        user = User.objects.locked(user_id)
        # Otherwise suspending and reinstating would be a way round confirmation and approval.
        if user.state not in (State.ACTIVE, State.SUSPENDED):
            raise Problem(Code.WRONG_STATE, f"This account is still {user.state}.")
        users.update(user_id, state=state, suspended_until=until)
        if state == State.SUSPENDED:
            browsers.sign_out_everywhere(user_id)
        outbox.emit(StandingChanged(user_id=user_id), is_repeat=user.state == state)
