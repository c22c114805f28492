"""Server keys. Postgres holds only their hashes, and each request asks it."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

from accounts.auth import tokens
from accounts.auth.keys import SERVER_KEY_PREFIX, digest
from accounts.models import User
from core import releases, sql, switches
from core.errors import Code, Problem, invalid
from eventfeed import retention
from integrations.models import MAX_NAME, Server, ServerKey, Webhook
from moderation import audit

# Whether the feed is on depends on all keys, so they are made and revoked one at a time.
_TAKE_TURN = "SELECT pg_advisory_xact_lock(hashtext('integrations.keys'))"
_HOLD = "SELECT FROM integrations_serverkey WHERE id = %(id)s AND revoked_at IS NULL FOR SHARE"


def live() -> QuerySet[ServerKey]:
    return ServerKey.objects.filter(revoked_at=None).select_related("server")


def create(name: str) -> tuple[ServerKey, str]:
    """A key for the server of this name, and its secret. From the return on, the feed is whole."""
    name = name.strip()
    if not (0 < len(name) <= MAX_NAME and name.isprintable()):
        raise invalid("name", f"A server's name is one line of 1 to {MAX_NAME} characters.")
    secret = SERVER_KEY_PREFIX + secrets.token_urlsafe(32)
    with transaction.atomic():
        sql.execute(_TAKE_TURN)
        releases.require(2)  # Release 1 records no events, and lets no token expire.
        server, _ = Server.objects.get_or_create(name=name)
        key = ServerKey.objects.create(server=server, digest=digest(secret), hint=secret[-4:])
        retention.start()
        audit.record(None, "Make server key", str(key))
    switches.wait_until_known()
    return key, secret


def authenticate(secret: str) -> ServerKey:
    if not secret.startswith(SERVER_KEY_PREFIX):
        tokens.authenticate(secret)  # One that is no token either gets 401.
        detail = "This route takes a server key, which `twite server_key NAME` prints."
        raise Problem(Code.INSUFFICIENT_SCOPE, detail)
    if key := live().filter(digest=digest(secret)).first():
        return key
    raise _revoked()


@contextmanager
def held(key: ServerKey) -> Iterator[None]:
    """A transaction for making something that must end with the key. A revocation waits for it."""
    with transaction.atomic():
        if not sql.rows(_HOLD, id=key.id):
            raise _revoked()
        yield


def revoke(by: User, key: ServerKey, reason: str = "") -> None:
    """The tokens and webhooks that were made with it end too. Its server's accounts stay."""
    check_superuser(by)
    with transaction.atomic():
        sql.execute(_TAKE_TURN)
        if not ServerKey.objects.filter(id=key.id, revoked_at=None).update(revoked_at=Now()):
            raise Problem(Code.WRONG_STATE, "This key has been revoked already.")
        tokens.revoke_short_lived(server_key_id=key.id)
        Webhook.objects.filter(key=key).delete()
        if not live().exists():
            retention.stop()
        audit.record(by, "Revoke server key", str(key), reason)


def check_superuser(user: User) -> None:
    if not user.is_superuser:
        raise Problem(Code.NOT_OWNER, "Only a superuser can manage apps' servers.")


def _revoked() -> Problem:
    return Problem(Code.INVALID_TOKEN, "This server key is unknown or has been revoked.")
