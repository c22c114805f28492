"""Editing the block lists, with an entry in the audit log."""

from collections.abc import Sequence

from django.db import transaction

from accounts.models import User
from blocklist import terms as blocklist
from blocklist.models import BlockedTerm
from core.errors import invalid
from moderation import audit, staff

MAX_TERMS = 1000


@transaction.atomic
def block(moderator: User, *, kind: str, lines: Sequence[str], reason: str = "") -> int:
    """Add all of these or none, and return how many were new."""
    staff.check(moderator)
    typed = [line for line in lines if line.strip()]
    if len(typed) > MAX_TERMS:
        raise invalid("terms", f"That is {len(typed):,} lines. Add up to {MAX_TERMS:,} at a time.")
    terms = {term.key: term for term in (blocklist.term(kind, line) for line in reversed(typed))}
    known = set(BlockedTerm.objects.filter(kind=kind, key__in=terms).values_list("key", flat=True))
    new = [term for key, term in terms.items() if key not in known]
    BlockedTerm.objects.bulk_create(new, ignore_conflicts=True)
    for term in new:
        audit.record(moderator, f"Block {kind}", term.text, reason)
    return len(new)


@transaction.atomic
def unblock(moderator: User, term: BlockedTerm, reason: str = "") -> None:
    staff.check(moderator)
    term.delete()
    audit.record(moderator, f"Unblock {term.kind}", term.text, reason)
