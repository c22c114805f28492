"""How far a stream that can resume has got."""

from collections.abc import Iterable
from datetime import timedelta

from django.utils import timezone

from core.paging.bounds import TOP
from streaming.changes import id_at
from tweets.store.revisions import RESUMABLE_FOR

# A position names this many changes above its floor. A resume repeats any others.
MAX_NAMED = 64
# A floor from further in the future would silence the stream until then.
_MOST_AHEAD = timedelta(seconds=5)


class Position:
    """The reader has had every change up to `floor`, and those above it that are in `sent`."""

    __slots__ = ("floor", "replayed_to", "sent")

    def __init__(self, floor: int = 0, sent: Iterable[int] = (), *, is_live: bool = False) -> None:
        """Without a floor, the stream is to start at the present."""
        self.floor = floor
        self.sent = set(sent)
        self.replayed_to = TOP if is_live else floor

    @property
    def is_replaying(self) -> bool:
        return self.replayed_to != TOP

    def can_resume(self) -> bool:
        now = timezone.now()
        return id_at(now - RESUMABLE_FOR) <= self.floor <= id_at(now + _MOST_AHEAD)

    def includes(self, change_id: int) -> bool:
        return change_id <= self.floor or change_id in self.sent

    def advance(self, horizon: int) -> None:
        """The caller has offered the live streams every change up to `horizon`."""
        if (floor := min(horizon, self.replayed_to)) > self.floor:
            self.floor = floor
            if self.sent:
                self.sent = {each for each in self.sent if each > floor}

    def as_keys(self) -> tuple[int, ...]:
        return self.floor, *sorted(self.sent)[-MAX_NAMED:]
