"""Turning a batch of changes into each stream's messages."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from accounts.cache import VIEWERS, Viewer
from accounts.preferences.cache import PREFERENCES
from core import outages
from core.cache import local, records
from streaming.batch import Batch
from streaming.changes import Change
from streaming.reader import Reader
from streaming.streams import Stream
from streaming.topics import Kind, Label, Topic
from tweets.cache import MARKS, Marks

log = logging.getLogger(__name__)

T = TypeVar("T")
Messages = dict[Stream, list[bytes]]


@dataclass
class Delivery:
    batch: Batch
    offered: Mapping[Topic, Sequence[Change]]
    horizon: int
    is_replay: bool = False
    checks_repeats: bool = True
    # With `may_defer`, a retweet whose check is slow is left in `deferred`, for the caller.
    may_defer: bool = False
    deferred: dict[Change, list[Stream]] = field(default_factory=dict)
    failed: list[Stream] = field(default_factory=list)

    def compose(self, streams: Sequence[Stream], into: Messages) -> None:
        """Positions move with each message, so the caller must send `into` even if this raises."""
        local.catch_up(lambda cache: ())
        try:
            viewers, marks = load_readers([each.user_id for each in streams])
            for stream in streams:
                viewer = viewers[stream.user_id]
                try:
                    if viewer.is_active:
                        self._compose(stream, viewer, marks[viewer.id], into)
                except Exception as error:
                    if outages.is_outage(error):
                        raise
                    log.exception("Could not compose the events of account %s", viewer.id)
                    self.failed.append(stream)
        finally:
            local.finish()

    def _compose(self, stream: Stream, viewer: Viewer, marks: Marks, into: Messages) -> None:
        reader, position = Reader(viewer, marks, self.batch), stream.position
        if position:
            position.advance(self.horizon)
        for change, subscriptions in self._changes_for(stream):
            if position and position.includes(change.id):
                continue
            if self.may_defer and any(reader.may_be_repeat(t, change) for _, t in subscriptions):
                self.deferred.setdefault(change, []).append(stream)
                continue
            # Once for each topic, as several subscriptions may share one.
            told = {
                topic: reader.events(topic, change, checks_repeats=self.checks_repeats)
                for topic in {topic for _, topic in subscriptions}
            }
            events = [(label, event) for label, topic in subscriptions for event in told[topic]]
            for number, (label, event) in enumerate(events, 1):
                if position and number == len(events):  # A resume in between repeats the change.
                    position.sent.add(change.id)
                    if self.is_replay:
                        position.replayed_to = change.id
                        position.advance(self.horizon)
                if message := stream.encode(viewer, label, event, position):
                    into.setdefault(stream, []).append(message)

    def _changes_for(self, stream: Stream) -> list[tuple[Change, list[tuple[Label, Topic]]]]:
        found: dict[int, tuple[Change, list[tuple[Label, Topic]]]] = {}
        for label, topics in stream.subscriptions.items():
            for topic in topics:
                for change in self.offered.get(topic, ()):
                    found.setdefault(change.id, (change, []))[1].append((label, topic))
        return [found[change_id] for change_id in sorted(found)]


def load_readers(user_ids: Sequence[int]) -> tuple[dict[int, Viewer], dict[int, Marks]]:
    viewers, marks = VIEWERS.batch(set(user_ids)), MARKS.batch(set(user_ids))
    records.fetch(viewers, marks)
    # Into the process cache, or each reader would fetch their own.
    PREFERENCES.get_many(each.id for each in viewers.values() if each.preferences_version)
    return viewers, marks


def offer_to_all(
    streams: Sequence[Stream], changes: Sequence[Change], *kinds: Kind
) -> dict[Topic, Sequence[Change]]:
    """In place of `streaming.audience`, for a few streams."""
    topics = (t for stream in streams for topics in stream.subscriptions.values() for t in topics)
    return {topic: changes for topic in topics if topic.kind in kinds}


def chunks(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))
