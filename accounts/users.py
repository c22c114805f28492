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
from accounts.events import UserChanged
from accounts.models import User
from core.errors import Code, invalid

MAX_PASSWORD = 1024


def insert(username: str, **fields: Any) -> User:
    with names.claiming(username), claiming_email():
        user = User.objects.create(username=username, display_name=username, **fields)
        outbox.emit(UserChanged(user_id=user.id))
    return user


def update(user_id: int, *, username: str | None = None, **changes: object) -> None:
    with transaction.atomic():
        user = User.objects.locked(user_id)
        limits = ("default_audience", "default_quote_policy")
        audiences.require_support(*(str(changes[name]) for name in limits if name in changes))
        if username is not None:
            names.rename(user, username)
        User.objects.filter(id=user_id).update(**changes)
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
