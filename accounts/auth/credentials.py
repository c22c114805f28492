"""Changing and recovering an account's password and e-mail address."""

from django.conf import settings
from django.db import transaction

from accounts import limits, signup, users
from accounts.auth import signin, tokens
from accounts.mail import links, sending
from accounts.models import Letter, State, User
from community.signups import blocks
from core.errors import Code, invalid


def change_password(
    user_id: int, *, password: str, new_password: str, token_id: int | None
) -> User:
    """Revokes every token but `token_id`, and returns the account with its new password."""
    checked = signin.confirm_password(user_id, password)
    hashed = users.hashed(new_password, field="new_password")
    with transaction.atomic():
        _set_password(_lock_if_unchanged(checked), hashed, kept_token_id=token_id)
        return User.objects.get(id=user_id)


def request_reset(*, email: str, address: str) -> None:
    """Only the worker looks the account up, so neither the answer nor its timing reveals it."""
    limits.RESETS.spend(address)
    limits.RESET_MAILS.spend(email.lower())
    sending.queue(Letter.Kind.RESET, email)


def reset_outcome() -> str:
    """What to tell whoever asks for a reset. Without a mail server, the link goes to the log."""
    if settings.CONFIRM_EMAIL:
        return "If this address has an account, a link is on its way. It works for an hour."
    return "This site sends no mail. Ask the people who run it to set a new password for you."


def reset_password(key: str, *, password: str, address: str) -> User:
    """Revokes every token, and confirms a new account's address. Two-factor sign-in stays on."""
    links.owner(Letter.Kind.RESET, key)  # Check the link before the slow hash.
    hashed = users.hashed(password)
    with transaction.atomic():
        user = links.redeem(Letter.Kind.RESET, key)
        if user.state == State.UNCONFIRMED:
            _confirm(user)
        _set_password(user, hashed)
    signin.recognize(user, address)
    return user


def change_email(user_id: int, *, password: str, email: str) -> None:
    """With `CONFIRM_EMAIL`, the old address stays in use until the new one is confirmed."""
    checked = signin.confirm_password(user_id, password)
    if email != checked.email:
        blocks.check_email(email)
    limits.EMAIL_CHANGES.spend(user_id)
    if settings.CONFIRM_EMAIL:
        limits.CONFIRMATION_MAILS.spend(email.lower())
    with transaction.atomic():
        user = _lock_if_unchanged(checked)
        if settings.CONFIRM_EMAIL and email != user.email:
            users.update(user_id, unconfirmed_email=email)
            sending.queue(Letter.Kind.CONFIRM, email, user)
        else:
            _set_email(user, email)


def confirm_email(key: str) -> User:
    with transaction.atomic():
        user = links.redeem(Letter.Kind.CONFIRM, key)
        _confirm(user)
    return user


def _confirm(user: User) -> None:
    _set_email(user, user.unconfirmed_email)
    if user.state == State.UNCONFIRMED:
        users.update(user.id, state=signup.state_once_confirmed(user.invite))
    user.refresh_from_db()


def _lock_if_unchanged(checked: User) -> User:
    """Lock the account, and refuse if its password has changed since it was checked."""
    user = User.objects.locked(checked.id)
    if user.password != checked.password:
        raise invalid("password", "It has just been changed.", code=Code.WRONG_PASSWORD)
    return user


def _set_password(user: User, hashed: str, *, kept_token_id: int | None = None) -> None:
    # Whoever had the old password may have begun a change of address.
    users.update(user.id, password=hashed, unconfirmed_email="")
    links.void(user.id)
    tokens.revoke_all(user.id, except_id=kept_token_id)
    sending.queue(Letter.Kind.PASSWORD_CHANGED, user.email, user)


def _set_email(user: User, email: str) -> None:
    with users.claiming_email():
        users.update(user.id, email=email, unconfirmed_email="")
    links.void(user.id)
    if user.email.lower() != email.lower():
        sending.queue(Letter.Kind.EMAIL_CHANGED, user.email, user)
