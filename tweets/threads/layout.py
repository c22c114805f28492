"""Ordering a page of a thread for display, so that each reply follows what it answers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from tweets.threads.reading import Entry, Placeholder

MAX_INDENT = 3  # A phone has no room for more.


@dataclass(frozen=True, slots=True)
class Row:
    entry: Entry
    indent: int
    # False if what it answers is on an earlier page.
    is_joined: bool


def depth_first(focus_id: int, entries: Sequence[Entry]) -> list[Row]:
    here = {entry_id for entry_id, _ in map(_ids, entries)}
    below: defaultdict[int | None, list[Entry]] = defaultdict(list)
    for entry in entries:
        _, parent_id = _ids(entry)
        below[parent_id if parent_id in here else None].append(entry)
    rows, waiting = [], [(entry, 0) for entry in reversed(below[None])]
    while waiting:  # Not by recursion: a chain of replies can be hundreds deep.
        entry, depth = waiting.pop()
        entry_id, parent_id = _ids(entry)
        rows.append(Row(entry, min(depth, MAX_INDENT), depth > 0 or parent_id == focus_id))
        waiting += [(reply, depth + 1) for reply in reversed(below[entry_id])]
    return rows


def _ids(entry: Entry) -> tuple[int, int | None]:
    if isinstance(entry, Placeholder):
        return entry.id, entry.reply_to
    return entry.tweet.id, entry.tweet.reply_to.id if entry.tweet.reply_to else None
