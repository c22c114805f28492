"""The single-use links that go out by mail."""

import secrets
from datetime import timedelta

from django.conf import settings
from django.db.models.functions import Now
from django.utils import timezone

from accounts.auth import keys
from accounts.models import Letter, MailedLink, State, User
from core.errors import Code, Problem

LIFETIMES = {Letter.Kind.CONFIRM: timedelta(hours=24), Letter.Kind.RESET: timedelta(hours=1)}
_PATHS = {Letter.Kind.CONFIRM: "confirm-email", Letter.Kind.RESET: "reset-password"}


def issue(kind: Letter.Kind, user: User, address: str) -> str:
    key = secrets.token_urlsafe(32)
    expires_at = timezone.now() + LIFETIMES[kind]
    MailedLink.objects.create(
        digest=keys.digest(key), kind=kind, user=user, address=address, expires_at=expires_at
    )
    # In the query, which the access log leaves out.
    return f"{settings.BASE_URL}/{_PATHS[kind]}?key={key}"


def owner(kind: Letter.Kind, key: str) -> User:
    """Whose link it is, if it still works: that takes the address to be as it was."""
    live = MailedLink.objects.filter(kind=kind, expires_at__gt=Now()).select_related("user")
    if link := live.filter(digest=keys.digest(key)).first():
        user = link.user
        is_to_confirmed = kind == Letter.Kind.RESET and user.state != State.UNCONFIRMED
        if link.address == (user.email if is_to_confirmed else user.unconfirmed_email):
            return user
    raise Problem(Code.INVALID_LINK, "This link has expired, or has been used.")


def redeem(kind: Letter.Kind, key: str) -> User:
    """In a transaction: lock the link's account, and void all of its links."""
    User.objects.locked(owner(kind, key).id)
    user = owner(kind, key)  # Again, as another request may have held the lock.
    void(user.id)
    return user


def void(user_id: int) -> None:
    MailedLink.objects.filter(user_id=user_id).delete()
