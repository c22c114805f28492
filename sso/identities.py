"""Which account a person at the provider has. An e-mail address never decides it."""

import re
from typing import Any

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from accounts import signup
from accounts.auth import signin
from accounts.events import AccountDeleted
from accounts.models import State, User
from core.errors import Code, Problem
from sso.models import Identity
from sso.provider import Person


def account_of(person: Person) -> User | None:
    found = _current().filter(subject=person.subject).select_related("user").first()
    return found.user if found else None


def of(user_id: int) -> Identity | None:
    return _current().filter(user_id=user_id).first()


def suggested_name(person: Person) -> str:
    return re.sub(r"[^A-Za-z0-9_]+", "_", person.username.partition("@")[0]).strip("_")[:30]


def has_taken_address(person: Person) -> bool:
    return User.objects.with_email(person.email).exists()


def join(person: Person, **application: Any) -> User:
    """A new account with no password, under the site's rules for signing up."""
    with transaction.atomic():
        user = signup.sign_up_vouched(email=person.email, **application)
        link(user.id, person)
    return user


def link(user_id: int, person: Person) -> None:
    """The caller has seen that the account's owner is signed in, and has given the password."""
    theirs = {"issuer": settings.OIDC_ISSUER, "subject": person.subject}
    try:
        with transaction.atomic():
            User.objects.locked(user_id)
            Identity.objects.filter(**theirs, user__state=State.DELETED).delete()
            Identity.objects.get_or_create(
                **theirs, user_id=user_id, defaults={"label": person.label}
            )
    except IntegrityError:
        detail = f"{person.label} is linked to another account here."
        if of(user_id):
            detail = "This account is linked to somebody else there. Unlink it first."
        raise Problem(Code.WRONG_STATE, detail) from None


def unlink(user_id: int, *, password: str) -> None:
    if not signin.confirm_password(user_id, password).has_usable_password():
        raise Problem(Code.WRONG_STATE, "Set a password first, or you could not sign in again.")
    _current().filter(user_id=user_id).delete()


def erase(event: AccountDeleted) -> None:
    Identity.objects.filter(user_id=event.user_id).delete()


def _current() -> QuerySet[Identity]:
    """Another provider's subjects are other people."""
    return Identity.objects.filter(issuer=settings.OIDC_ISSUER).exclude(user__state=State.DELETED)
