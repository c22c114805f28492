"""Laying a page of a thread out, so that each reply stands under what it answers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tweets.threads.reading import Entry, Placeholder

MAX_INDENT = 3  # A phone has no room for more.


@dataclass(frozen=True, slots=True)
class Row:
    entry: Entry
    indent: int
    # False if what it answers is on an earlier page.
    is_joined: bool


def arrange(focus_id: int, entries: Sequence[Entry]) -> list[Row]:
    here = {entry_id for entry_id, _ in map(_ids, entries)}
    below: defaultdict[int | None, list[Entry]] = defaultdict(list)
    for entry in entries:
        _, parent_id = _ids(entry)
        below[parent_id if parent_id in here else None].append(entry)

    def rows(siblings: list[Entry], depth: int) -> Iterator[Row]:
        for entry in siblings:
            entry_id, parent_id = _ids(entry)
            yield Row(entry, min(depth, MAX_INDENT), depth > 0 or parent_id == focus_id)
            yield from rows(below[entry_id], depth + 1)

    return list(rows(below[None], 0))


def _ids(entry: Entry) -> tuple[int, int | None]:
    if isinstance(entry, Placeholder):
        return entry.id, entry.reply_to
    return entry.tweet.id, entry.tweet.reply_to.id if entry.tweet.reply_to else None
