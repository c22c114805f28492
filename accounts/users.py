"""Creating accounts and editing them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib.auth.hashers import make_password
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

import outbox
from accounts import audiences, names
from accounts.auth import tokens
from accounts.events import UserChanged
from accounts.models import State, User
from core import metadata
from core.errors import Code, invalid
from eventfeed import recording
from eventfeed.models import Type

MAX_PASSWORD = 1024
_NOT_YET_PUBLIC = (State.UNCONFIRMED, State.PENDING)


def insert(username: str, **fields: Any) -> User:
    with names.claiming(username), claiming_email():
        user = User.objects.create(username=username, display_name=username, **fields)
        if user.state == State.ACTIVE:
            recording.record(Type.USER_CREATED, user_id=user.id)
        outbox.emit(UserChanged(user_id=user.id))
    return user


def update(user_id: int, *, username: str | None = None, **changes: object) -> None:
    with transaction.atomic():
        user = User.objects.locked(user_id)
        limits = ("default_audience", "default_quote_policy")
        audiences.require_support(*(str(changes[name]) for name in limits if name in changes))
        if username is not None:
            names.rename(user, username)
        metadata.require_support(changes.get("metadata"))
        User.objects.filter(id=user_id).update(**changes)
        if changes.get("is_staff") or changes.get("is_superuser"):
            tokens.revoke_short_lived(user_id=user_id)  # No server key may act for staff.
        if changes.get("state") == State.ACTIVE and user.state in _NOT_YET_PUBLIC:
            recording.record(Type.USER_CREATED, user_id=user_id)
        outbox.emit(UserChanged(user_id=user_id))


def hashed(password: str, *, field: str = "password") -> str:
    """The hash of a new password, if it is good enough. Slow, so hold no lock meanwhile."""
    if len(password) > MAX_PASSWORD:
        raise invalid(field, f"A password has at most {MAX_PASSWORD:,} characters.")
    try:
        validate_password(password)
    except ValidationError as error:
        raise invalid(field, *error.messages) from None
    return make_password(password)


@contextmanager
def claiming_email() -> Iterator[None]:
    """A transaction that writes an address to an account, and rolls back if it is taken."""
    try:
        with transaction.atomic():
            yield
    except IntegrityError as error:
        if "user_unique_email" in str(error):
            raise invalid("email", "This address has an account.", code=Code.EMAIL_TAKEN) from None
        raise
