"""Access tokens. Postgres and Redis hold only their hashes."""

import hashlib
import re
import secrets
from collections.abc import Collection

from django.db import transaction

import outbox
from accounts.cache import GRANTS, VIEWERS, Grant, Viewer
from accounts.events import TokenRevoked
from accounts.models import Token
from core import records
from core.cursors import Page, PageRequest
from core.errors import Code, Problem, not_found
from idgen import base62

SCOPES = ("read", "write")

# A token starts with its owner's id, so that one trip to the cache fetches grant and viewer.
_FORM = re.compile(r"([0-9A-Za-z]{1,11})_[0-9A-Za-z_-]{43}")


def issue(user_id: int, *, scopes: Collection[str] = SCOPES, name: str = "") -> str:
    token = f"{base62.encode(user_id)}_{secrets.token_urlsafe(32)}"
    Token.objects.create(
        user_id=user_id, digest=_digest(token), scopes=sorted({*scopes}), name=name
    )
    return token


def authenticate(token: str) -> tuple[Viewer, Grant]:
    if (user_id := _claimed_owner(token)) is not None:
        digest = _digest(token)
        grants, viewers = GRANTS.batch([digest]), VIEWERS.batch([user_id])
        records.fetch(grants, viewers)
        grant, viewer = grants.get(digest), viewers.get(user_id)
        if grant and viewer and viewer.is_active:
            return viewer, grant
    raise Problem(Code.INVALID_TOKEN, "This access token is unknown or has been revoked.")


def of(user_id: int, request: PageRequest) -> Page[Token]:
    tokens = Token.objects.filter(user_id=user_id, id__lt=request.before("tokens")).order_by("-id")
    return request.cut("tokens", list(tokens[: request.limit + 1]), lambda token: token.id)


def revoke(user_id: int, token_id: int) -> None:
    with transaction.atomic():
        token = Token.objects.filter(id=token_id, user_id=user_id).first()
        if token is None:
            raise not_found("token")
        token.delete()
        outbox.emit(TokenRevoked(digest=token.digest))


def _claimed_owner(token: str) -> int | None:
    match = _FORM.fullmatch(token)
    try:
        return base62.decode(match[1]) if match else None
    except ValueError:
        return None


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
