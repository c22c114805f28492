"""Access tokens. Postgres and Redis hold only their hashes."""

import re
import secrets
from collections.abc import Collection
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

import outbox
from accounts.auth import keys
from accounts.cache import ANONYMOUS, GRANTS, VIEWERS, Grant, Viewer
from accounts.events import TokenRevoked
from accounts.models import App, AuthorizationCode, State, Token, User
from accounts.preferences import expiry
from core import sql
from core.cache import records
from core.errors import Code, Problem, not_found
from core.paging.bounds import Bounds, Page, page_of_rows
from idgen import base62

SCOPES = ("read", "write")
_REVOKED_A_BATCH = 2000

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
    server_key_id: int | None = None,
    expires_at: datetime | None = None,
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
        server_key_id=server_key_id,
        expires_at=expires_at,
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
        if grant and expiry.has_passed(grant.expires_at):
            raise Problem(Code.INVALID_TOKEN, "This access token has expired.")
        if grant and viewer and (viewer.is_active or viewer.is_suspended):
            return viewer, grant
        if grant and viewer:
            state = User.objects.values_list("state", flat=True).get(id=viewer.id)
            if admit_new and state in _WAITING:
                return viewer, grant
            if state in _WAITING:
                raise Problem(*_WAITING[state])
    if token.startswith(keys.SERVER_KEY_PREFIX):
        detail = "A server key is only for /v1/server. Get a token for one of your users there."
        raise Problem(Code.INVALID_TOKEN, detail)
    raise Problem(Code.INVALID_TOKEN, "This access token is unknown, expired or revoked.")


def likely_owner(token: str) -> Viewer | None:
    """Whose token it was when this process last looked. It proves nothing."""
    grant = GRANTS.unverified(keys.digest(token)) if token.isascii() else None
    return VIEWERS.unverified(grant.user_id) if grant else None


def of(user_id: int, bounds: Bounds) -> Page[Token, int]:
    live = Token.objects.filter(expiry.unexpired(), user_id=user_id)
    return page_of_rows(live.select_related("app"), bounds)


def revoke(user_id: int, token_id: int) -> None:
    token = Token.objects.filter(id=token_id, user_id=user_id).first()
    if token is None:
        outbox.confirm()  # It may be a revocation sent again, whose caller takes 404 for done.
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


def revoke_short_lived(**of: int) -> None:
    """Those that apps' servers have asked for, by `user_id` or by `server_key_id`."""
    with transaction.atomic():
        while _revoke_batch(Token.objects.filter(expires_at__isnull=False, **of)):
            pass


def purge_expired() -> None:
    """They are revoked, so that what depends on a token ends with it."""
    _revoke_batch(Token.objects.filter(expires_at__lte=Now()))


def _revoke_batch(chosen: QuerySet[Token]) -> bool:
    if digests := tuple(chosen.values_list("digest", flat=True)[:_REVOKED_A_BATCH]):
        with transaction.atomic():
            Token.objects.filter(digest__in=digests).delete()
            outbox.emit(TokenRevoked(digests=digests))
    return bool(digests)
