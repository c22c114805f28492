"""The accounts that a server has made for its own users, who have no password here.

A server reaches an account only through its own `ExternalAccount` rows, and loses that reach for
as long as the account is staff.
"""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from typing import Any

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

import outbox
from accounts import deletion, users
from accounts.auth import tokens
from accounts.cache import viewer_of
from accounts.events import AccountDeleted
from accounts.graph import bulk
from accounts.models import State, User
from core import sql, switches
from core.errors import Code, Problem, invalid
from eventfeed.recording import SWITCH
from integrations import keys
from integrations.models import MAX_EXTERNAL_ID, ExternalAccount, Server, ServerKey
from moderation import audit
from tweets import profiles

EXTERNAL_ID_RULE = f"An external id is 1 to {MAX_EXTERNAL_ID} printable characters, without a /."
TOKEN_SECONDS = 3600
MAX_TOKEN_SECONDS = 24 * 3600

# There is no row to lock until the account has been made.
_LOCK_ID = "SELECT pg_advisory_xact_lock(hashtextextended(%(external_id)s, %(server)s))"


def is_external_id(text: str) -> bool:
    return 0 < len(text) <= MAX_EXTERNAL_ID and text.isprintable() and "/" not in text


def id_of(server: Server, external_id: str) -> int:
    for user_id in _made_by(server, [external_id]).values_list("user_id", flat=True):
        return user_id
    raise _unknown(external_id)


def put(server: Server, external_id: str, **changes: Any) -> int:
    """Make or update an account, and return its id. `changes` are those of `profiles.edit`."""
    with transaction.atomic():
        sql.execute(_LOCK_ID, external_id=external_id, server=server.id)
        if found := _made_by(server, [external_id]).first():
            user_id = _lock(found.user_id).id
        else:
            user_id = _create(server, external_id, changes.get("username"))
        profiles.edit(viewer_of(user_id), **changes)
    return user_id


def issue_token(
    key: ServerKey,
    external_id: str,
    *,
    scopes: Collection[str] = tokens.SCOPES,
    expires_in: int = TOKEN_SECONDS,
) -> tuple[str, datetime]:
    """The token, and when it expires."""
    with keys.held(key):
        user = _lock(id_of(key.server, external_id))
        expires_at = timezone.now() + timedelta(seconds=expires_in)
        token = tokens.issue(
            user.id,
            scopes=scopes,
            name=key.server.name,
            server_key_id=key.id,
            expires_at=expires_at,
        )
    return token, expires_at


def revoke_tokens(server: Server, external_id: str) -> None:
    with transaction.atomic():
        tokens.revoke_short_lived(user_id=_lock(id_of(server, external_id)).id)


def end_expired_tokens() -> None:
    """A chore, which ends their push subscriptions too. Requests and streams check the time."""
    if switches.may_be_on(SWITCH):
        tokens.purge_expired()


def delete(server: Server, external_id: str) -> None:
    found = _made_by(server, [external_id]).first()
    if found is None:
        outbox.confirm()  # It may be a deletion sent again, whose caller takes 404 for done.
        raise _unknown(external_id)
    with transaction.atomic():
        user = _lock(found.user_id)
        deletion.delete(user.id)
        found.delete()
        audit.record(audit.AppServer(server.name), "Delete account", user)


def follow(server: Server, pairs: Sequence[Sequence[str]]) -> list[bulk.Outcome | Problem]:
    """Each pair is the external ids of a follower and of whom it follows. Each has its result."""
    found = _made_by(server, {each for pair in pairs for each in pair})
    ids = dict(found.values_list("external_id", "user_id"))
    known = [(ids[one], ids[other]) for one, other in pairs if one in ids and other in ids]
    outcomes = iter(bulk.follow(known, check_follower=_check_reach))
    return [
        _unknown(missing[0]) if (missing := [i for i in pair if i not in ids]) else next(outcomes)
        for pair in pairs
    ]


def erase(event: AccountDeleted) -> None:
    ExternalAccount.objects.filter(user_id=event.user_id).delete()


def _made_by(server: Server, external_ids: Collection[str]) -> QuerySet[ExternalAccount]:
    found = ExternalAccount.objects.filter(server=server, external_id__in=external_ids)
    return found.exclude(user__state=State.DELETED)


def _create(server: Server, external_id: str, username: str | None) -> int:
    if username is None:
        raise invalid("username", "No account has this external id yet, and a new one needs this.")
    # That of a deleted account, which no worker has erased yet.
    ExternalAccount.objects.filter(server=server, external_id=external_id).delete()
    user = users.insert(username, password=make_password(None))
    ExternalAccount.objects.create(user=user, server=server, external_id=external_id)
    return user.id


def _lock(user_id: int) -> User:
    user = User.objects.locked(user_id)
    _check_reach(user)
    return user


def _check_reach(user: User) -> None:
    if user.is_staff or user.is_superuser:
        raise Problem(Code.NOT_OWNER, "This account is staff, so no server key can act for it.")


def _unknown(external_id: str) -> Problem:
    return Problem(Code.NOT_FOUND, f"This server has no account with the id {external_id!r}.")
