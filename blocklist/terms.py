"""The words and link domains that moderators have blocked. Services that store text ask here."""

from collections import defaultdict
from collections.abc import Iterable

from blocklist import domains, phrases
from blocklist.models import BlockedTerm
from core import releases, sql
from core.errors import Problem, invalid

MAX_TERM = 100
_BATCH = 500

_ANCHORED = sql.Prepared(
    "SELECT kind, text, key FROM tweets_blockedterm WHERE anchor = ANY(%(anchors)s) ORDER BY id"
)


class _Text:
    def __init__(self, value: str) -> None:
        self._folded, self._domains = phrases.fold(value), domains.named_in(value)
        self.anchors = {"", *phrases.parts(self._folded), *self._domains}

    def first_blocked(self, entries: Iterable[BlockedTerm]) -> BlockedTerm | None:
        for entry in entries:
            if entry.kind == BlockedTerm.Kind.DOMAIN:
                if entry.key in self._domains:
                    return entry
            elif phrases.pattern(entry.text).search(self._folded):
                return entry
        return None


def check(**fields: str | None) -> None:
    """Refuse the first field that holds something blocked. One query, however long the lists."""
    texts = {name: _Text(value) for name, value in fields.items() if value}
    anchors = {anchor for text in texts.values() for anchor in text.anchors}
    entries = [BlockedTerm(**row._asdict()) for row in sql.named(_ANCHORED, anchors=anchors)]
    for name, text in texts.items():
        if found := text.first_blocked(entries):
            is_domain = found.kind == BlockedTerm.Kind.DOMAIN
            what = f"links to {found.text}" if is_domain else f"“{found.text}”"
            raise invalid(name, f"This server does not allow {what}.")


class Snapshot:
    """The whole of the lists as they are now, for trying thousands of texts with one query."""

    def __init__(self) -> None:
        self._by_anchor: defaultdict[str, list[BlockedTerm]] = defaultdict(list)
        for entry in BlockedTerm.objects.all():
            self._by_anchor[entry.anchor].append(entry)

    def blocks(self, value: str) -> bool:
        if not (value and self._by_anchor):
            return False
        text = _Text(value)
        entries = (entry for anchor in text.anchors for entry in self._by_anchor.get(anchor, ()))
        return text.first_blocked(entries) is not None


def term(kind: str, typed: str) -> BlockedTerm:
    """An unsaved entry. A domain may be typed as a whole link."""
    typed = typed.strip()
    if kind == BlockedTerm.Kind.DOMAIN:
        host = domains.of_entry(typed)
        if host is None or len(host) > MAX_TERM:
            raise _refused(typed, "is not a domain, such as example.com")
        return BlockedTerm(kind=kind, text=host, key=host, head=host, anchor=host)
    if len(typed) > MAX_TERM:
        raise _refused(typed, f"is longer than {MAX_TERM} characters")
    folded = phrases.fold(typed)
    if not (parts := phrases.parts(folded)):
        raise _refused(typed, "has no letter, digit or emoji in it")
    key = phrases.key(folded)
    return BlockedTerm(kind=kind, text=typed, key=key, head=key.split()[0], anchor=parts[0])


def anchor_old_entries() -> None:
    """A chore. Until it has reached an entry of release 1's, every check tries that entry."""
    old = list(BlockedTerm.objects.filter(anchor="")[:_BATCH])
    if not old or releases.oldest_running() < 2:  # Release 1 matches by the keys that it made.
        return
    for entry in old:
        is_word = entry.kind == BlockedTerm.Kind.WORD
        folded = phrases.fold(entry.text)
        entry.anchor = (is_word and next(iter(phrases.parts(folded)), "")) or entry.head
        key = phrases.key(folded) if is_word else entry.key
        if not BlockedTerm.objects.filter(kind=entry.kind, key=key).exists():
            entry.key = key
        BlockedTerm.objects.filter(id=entry.id).update(anchor=entry.anchor, key=entry.key)


def _refused(typed: str, why: str) -> Problem:
    return invalid("terms", f"“{typed[:MAX_TERM]}” {why}.")
