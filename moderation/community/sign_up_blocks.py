"""Editing the list of those who may not sign up."""

from collections.abc import Sequence

from django.db import transaction

from accounts.models import User
from community.models import SignUpBlock
from community.signups import blocks
from core.errors import invalid
from moderation import audit, staff

MAX_ENTRIES = 10_000  # Published lists of throw-away domains have thousands.
_NAMED_IN_THE_LOG = 20


@transaction.atomic
def block(moderator: User, *, lines: Sequence[str], reason: str = "") -> list[SignUpBlock]:
    """Add all of these or none, and return the new ones. Lines that start with # are skipped."""
    staff.check(moderator)
    typed = [line for line in map(str.strip, lines) if line and not line.startswith("#")]
    if len(typed) > MAX_ENTRIES:
        raise invalid("entries", f"That is {len(typed):,} lines. Add {MAX_ENTRIES:,} at a time.")
    entries = {entry.key: entry for entry in map(blocks.entry, typed)}
    known = set(SignUpBlock.objects.filter(key__in=entries).values_list("key", flat=True))
    new = [entry for key, entry in entries.items() if key not in known]
    SignUpBlock.objects.bulk_create(new, ignore_conflicts=True)
    for entry in new[:_NAMED_IN_THE_LOG]:
        audit.record(moderator, "Block sign-ups", entry.key, reason)
    if rest := new[_NAMED_IN_THE_LOG:]:
        audit.record(moderator, "Block sign-ups", f"{len(rest):,} more", reason)
    return new


@transaction.atomic
def unblock(moderator: User, entry: SignUpBlock, reason: str = "") -> None:
    staff.check(moderator)
    if SignUpBlock.objects.filter(id=entry.id).delete()[0]:
        audit.record(moderator, "Unblock sign-ups", entry.key, reason)
