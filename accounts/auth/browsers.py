"""Sign-ins in a browser. Each is a `Token`, so it is listed and revoked like any other.

Its digest is taken with a prefix that no bearer token can have, so a cookie never opens an API,
and a token never works as a cookie.
"""

import secrets
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

import outbox
from accounts.auth import keys, signin
from accounts.cache import GRANTS, VIEWERS, Grant, Viewer
from accounts.events import TokenRevoked
from accounts.models import State, Token, User
from core.errors import Code, Problem
from idgen import Snowflake

SCOPES = ["browser"]
LIFETIME = timedelta(days=180)


def sign_in(user: User, *, name: str) -> str:
    """A new cookie's value, for an account that has just proved who it is."""
    key = secrets.token_urlsafe(32)
    with signin.still_signed_in(user):
        if not User.objects.filter(id=user.id, state=State.ACTIVE).exists():
            raise Problem(Code.ACCOUNT_SUSPENDED, "This account is suspended.")
        _end(user.id, created_at__lte=timezone.now() - LIFETIME)
        Token.objects.create(user_id=user.id, digest=_digest(key), scopes=SCOPES, name=name)
    return key


def authenticate(key: str) -> tuple[Viewer, Grant] | None:
    grant = GRANTS.get(_digest(key))
    if grant is None or Snowflake.from_int(grant.token_id).time + LIFETIME <= timezone.now():
        return None
    viewer = VIEWERS.get(grant.user_id)
    return (viewer, grant) if viewer and viewer.is_active else None


def sign_out_everywhere(user_id: int) -> None:
    """Apps keep their tokens."""
    with transaction.atomic():
        _end(user_id)


def _end(user_id: int, **only: object) -> None:
    found = Token.objects.filter(user_id=user_id, scopes=SCOPES, **only)
    if digests := tuple(found.values_list("digest", flat=True)):
        Token.objects.filter(digest__in=digests).delete()
        outbox.emit(TokenRevoked(digests=digests))


def _digest(key: str) -> str:
    return keys.digest(f"browser:{key}")
