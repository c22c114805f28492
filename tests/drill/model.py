"""What the drill has written, and so what it may read. It shares no code with Twite."""

import math
import time
from collections import Counter
from dataclasses import dataclass

REPEAT_SPAN = 40


@dataclass
class Change:
    value: bool
    sent: float
    acknowledged: float = math.inf


@dataclass
class Entry:
    """A tweet, named by its text, or a retweet, named by its author and its original."""

    name: str
    author: str
    reply_to: "Entry | None" = None
    original: "Entry | None" = None
    id: int | None = None  # Until Twite tells us.


def retweet_name(author, original_name):
    return f"{author} retweets {original_name}"


class Model:
    """Facts such as `("follows", "ada", "bob")`, each with its history. All start out false.

    A write takes effect at some moment between its first sending and its acknowledgement, so a
    read that overlaps it may see either value. Writes to one fact never overlap.
    """

    def __init__(self, clock=time.monotonic):
        self.entries = {}
        self._history = {}
        self._clock = clock

    def begin(self, facts):
        for fact, value in facts.items():
            self._history.setdefault(fact, []).append(Change(value, self._clock()))

    def acknowledge(self, facts):
        for fact in facts:
            self._history[fact][-1].acknowledged = self._clock()

    def possible(self, fact, span):
        """The values that a read which lasted for `span` may have seen."""
        began, ended = span
        values = set()
        for change in reversed(self._history.get(fact, ())):
            if change.sent <= ended:
                values.add(change.value)
            if change.acknowledged < began:
                return values
        return values | {False}

    def holds(self, *fact):
        return fact in self._history and self._history[fact][-1].value

    def all(self, kind):
        """The arguments of the facts of one kind that hold now."""
        return [fact[1:] for fact in list(self._history) if fact[0] == kind and self.holds(*fact)]

    def why_not_in_home(self, viewer, entry, span=(math.inf, math.inf)):
        """The reason, if the entry was out of this home for all of `span`; by default, now."""

        def can_be(value, *fact):
            if span[0] == math.inf:
                return self.holds(*fact) == value
            return value in self.possible(fact, span)

        for shown in filter(None, [entry, entry.original]):
            if not can_be(True, "exists", shown.name):
                return "deleted"
            if not all(can_be(False, "blocks", *pair) for pair in both_ways(viewer, shown.author)):
                return "blocked"
        if entry.author == viewer:
            return None
        if not can_be(True, "follows", viewer, entry.author):
            return "not followed"
        answered = entry.reply_to.author if entry.reply_to else viewer
        if answered not in (viewer, entry.author) and not can_be(True, "follows", viewer, answered):
            return "a reply to a stranger"
        return None

    def home(self, viewer):
        """The whole of a home, newest first. No write may be in flight."""
        entries = [e for e in self.entries.values() if not self.why_not_in_home(viewer, e)]
        entries.sort(key=lambda entry: -entry.id)
        shown = [(entry.original or entry).name for entry in entries]
        return [
            entry
            for i, entry in enumerate(entries)
            if not (entry.original and shown[i] in shown[i + 1 : i + 1 + REPEAT_SPAN])
        ]

    def counts(self):
        """By tweet or account, and the API's name for the count."""
        counts = Counter((name, "like_count") for _, name in self.all("likes"))
        for source, target in self.all("follows"):
            counts.update([(source, "following_count"), (target, "follower_count")])
        for (name,) in self.all("exists"):
            entry = self.entries[name]
            counts[entry.author, "tweet_count"] += 1
            if entry.original:
                counts[entry.original.name, "retweet_count"] += 1
            if entry.reply_to:
                counts[entry.reply_to.name, "reply_count"] += 1
        return counts


def both_ways(one, other):
    return [(one, other), (other, one)]
