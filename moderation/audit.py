"""The audit log. Write to it in the transaction of what it records."""

from collections.abc import Iterable
from dataclasses import dataclass

from accounts.models import User
from moderation.models import AuditEntry


@dataclass(frozen=True, slots=True)
class AppServer:
    """An app's own server, whose key has been checked. It may do what a moderator may."""

    name: str


Actor = User | AppServer


def record(actor: Actor | None, verb: str, target: User | str, reason: str = "") -> None:
    """`actor` is None for the operator at a command line."""
    record_each(actor, verb, [target], reason)


def record_each(
    actor: Actor | None, verb: str, targets: Iterable[User | str], reason: str = ""
) -> None:
    AuditEntry.objects.bulk_create(
        AuditEntry(
            actor_id=actor.id if isinstance(actor, User) else None,
            actor_name=_name_of(actor),
            verb=verb,
            target=target if isinstance(target, str) else f"@{target.username}",
            account_id=None if isinstance(target, str) else target.id,
            reason=reason,
        )
        for target in targets
    )


def _name_of(actor: Actor | None) -> str:
    if isinstance(actor, AppServer):
        return actor.name
    return actor.username if actor else ""
