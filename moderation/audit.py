"""The audit log. Write to it in the transaction of what it records."""

from collections.abc import Iterable

from accounts.models import User
from moderation.models import AuditEntry


def record(actor: User | None, verb: str, target: User | str, reason: str = "") -> None:
    """`actor` is None for the operator at a command line."""
    record_each(actor, verb, [target], reason)


def record_each(
    actor: User | None, verb: str, targets: Iterable[User | str], reason: str = ""
) -> None:
    AuditEntry.objects.bulk_create(
        AuditEntry(
            actor_id=actor.id if actor else None,
            actor_name=actor.username if actor else "",
            verb=verb,
            target=target if isinstance(target, str) else f"@{target.username}",
            account_id=None if isinstance(target, str) else target.id,
            reason=reason,
        )
        for target in targets
    )
