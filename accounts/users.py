"""Creating accounts, signing in to them and editing them."""

from django.conf import settings
from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

import outbox
from accounts.events import UserChanged
from accounts.models import User
from core.errors import Code, Problem, invalid


def sign_up(*, username: str, email: str, password: str) -> User:
    """Create an account for a stranger, if this server takes them."""
    if settings.SIGNUP != "open":
        raise Problem(Code.SIGNUP_CLOSED, "This server is not taking new accounts.")
    return create(username=username, email=email, password=password)


def create(*, username: str, email: str, password: str) -> User:
    user = User(username=username, email=email, display_name=username)
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise invalid("password", *error.messages) from None
    user.set_password(password)
    try:
        with transaction.atomic():
            user.save(force_insert=True)
    except IntegrityError as error:
        if "user_unique_username" in str(error):
            raise invalid("username", "This name is taken.", code=Code.USERNAME_TAKEN) from None
        if "user_unique_email" in str(error):
            raise invalid("email", "This address has an account.", code=Code.EMAIL_TAKEN) from None
        raise
    return user


def sign_in(*, username: str, password: str) -> User:
    user = ModelBackend().authenticate(None, username=username, password=password)
    if user is None:
        raise Problem(Code.INVALID_CREDENTIALS, "The username or the password is wrong.")
    return user


def update(user_id: int, **changes: object) -> None:
    with transaction.atomic():
        User.objects.filter(id=user_id).update(**changes)
        outbox.emit(UserChanged(user_id=user_id))
