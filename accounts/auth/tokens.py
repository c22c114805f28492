"""Access tokens. Postgres and Redis hold only their hashes."""

import re
import secrets
from collections.abc import Collection

from django.db import transaction

import outbox
from accounts.auth import keys
from accounts.cache import ANONYMOUS, GRANTS, VIEWERS, Grant, Viewer
from accounts.events import TokenRevoked
from accounts.models import App, AuthorizationCode, State, Token, User
from core import sql
from core.cache import leases, records
from core.errors import Code, Problem, not_found
from core.paging.bounds import Bounds, Page, page_of_rows
from idgen import base62

SCOPES = ("read", "write")

# A token starts with its owner's id, so that one trip to the cache fetches grant and viewer.
_FORM = re.compile(r"([0-9A-Za-z]{1,11})_[0-9A-Za-z_-]{43}")
_WAITING: dict[str, tuple[Code, str]] = {
    State.UNCONFIRMED: (
        Code.ACCOUNT_UNCONFIRMED,
        "Confirm your e-mail address first, by the link that was mailed to it.",
    ),
    State.PENDING: (Code.ACCOUNT_PENDING, "This account is waiting for a moderator's approval."),
}
_REVOKE_ALL = """
    DELETE FROM accounts_token WHERE user_id = %(user)s AND id <> %(kept)s RETURNING digest
"""


def issue(
    user_id: int | None,
    *,
    scopes: Collection[str] = SCOPES,
    name: str = "",
    app_id: int | None = None,
) -> str:
    """Without `user_id`, the token is the app's own."""
    token = f"{base62.encode(user_id or ANONYMOUS.id)}_{secrets.token_urlsafe(32)}"
    if app_id:
        App.objects.filter(id=app_id).exclude(expires_at=None).update(expires_at=None)
    Token.objects.create(  # type: ignore[misc]  # The stubs miss that both ids may be null.
        user_id=user_id,
        app_id=app_id,
        digest=keys.digest(token),
        scopes=sorted({*scopes}),
        name=name,
    )
    return token


def authenticate(token: str, *, admit_new: bool = False) -> tuple[Viewer, Grant]:
    """The token's owner, who may be suspended, or anonymous if it is an app's own token.

    An account that awaits confirmation or approval is refused, unless `admit_new`.
    """
    if (match := _FORM.fullmatch(token)) and (user_id := base62.parse(match[1])) is not None:
        digest = keys.digest(token)
        grants, viewers = GRANTS.batch([digest]), VIEWERS.batch([user_id] if user_id else [])
        records.fetch(grants, viewers)
        grant, viewer = grants.get(digest), viewers.get(user_id) if user_id else ANONYMOUS
        if grant and viewer and (viewer.is_active or viewer.is_suspended):
            return viewer, grant
        if grant and viewer:
            state = User.objects.values_list("state", flat=True).get(id=viewer.id)
            if admit_new and state in _WAITING:
                return viewer, grant
            if state in _WAITING:
                raise Problem(*_WAITING[state])
    raise Problem(Code.INVALID_TOKEN, "This access token is unknown or has been revoked.")


def likely_owner(token: str) -> Viewer | None:
    """Whose token it was when this process last looked. It proves nothing."""
    grant = GRANTS.unverified(keys.digest(token)) if token.isascii() else None
    return VIEWERS.unverified(grant.user_id) if grant else None


def of(user_id: int, bounds: Bounds) -> Page[Token, int]:
    return page_of_rows(Token.objects.filter(user_id=user_id).select_related("app"), bounds)


def revoke(user_id: int, token_id: int) -> None:
    token = Token.objects.filter(id=token_id, user_id=user_id).first()
    if token is None:
        leases.confirm()  # It may be a revocation sent again, whose caller takes 404 for done.
        raise not_found("token")
    revoke_digest(token.digest)


def revoke_digest(digest: str) -> None:
    with transaction.atomic():
        deleted, _ = Token.objects.filter(digest=digest).delete()
        outbox.emit(TokenRevoked(digests=(digest,)), is_repeat=not deleted)


def revoke_all(user_id: int, *, except_id: int | None = None) -> None:
    """Also deletes authorization codes, which an app could still exchange for a token."""
    with transaction.atomic():
        AuthorizationCode.objects.filter(user_id=user_id).delete()
        if digests := sql.column(_REVOKE_ALL, user=user_id, kept=except_id or 0):
            outbox.emit(TokenRevoked(digests=tuple(digests)))
