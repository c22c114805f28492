"""Editing the block lists, with an entry in the audit log."""

from collections.abc import Sequence

from django.db import transaction

from accounts.models import User
from blocklist import domains
from blocklist import terms as blocklist
from blocklist.models import BlockedTerm
from core.errors import Problem, invalid
from moderation import audit, staff

MAX_TERMS = 1000


@transaction.atomic
def block(
    moderator: User,
    *,
    kind: str,
    lines: Sequence[str],
    reason: str = "",
    whole_domains: bool = False,
) -> list[BlockedTerm]:
    """Add all of these or none, and return the new ones.

    A link to one page is refused, unless `whole_domains` says that its whole domain is meant.
    """
    staff.check(moderator)
    typed = [line for line in lines if line.strip()]
    if len(typed) > MAX_TERMS:
        raise invalid("terms", f"That is {len(typed):,} lines. Add up to {MAX_TERMS:,} at a time.")
    terms = {term.key: term for term in (blocklist.term(kind, line) for line in reversed(typed))}
    if kind == BlockedTerm.Kind.DOMAIN and not whole_domains:
        for link in filter(domains.names_a_part, typed):
            raise _too_wide(link.strip())
    known = set(BlockedTerm.objects.filter(kind=kind, key__in=terms).values_list("key", flat=True))
    new = [term for key, term in terms.items() if key not in known]
    BlockedTerm.objects.bulk_create(new, ignore_conflicts=True)
    audit.record_each(moderator, f"Block {kind}", [term.text for term in new], reason)
    return new


@transaction.atomic
def unblock(moderator: User, term: BlockedTerm, reason: str = "") -> None:
    staff.check(moderator)
    term.delete()
    audit.record(moderator, f"Unblock {term.kind}", term.text, reason)


def _too_wide(link: str) -> Problem:
    return invalid(
        "terms",
        f"“{link[: blocklist.MAX_TERM]}” would block all of {domains.of_entry(link)}.",
        "If you mean that, tick “Whole domains”.",
        "To block only this page, add it as a phrase, without “https://” or “www.”.",
    )
