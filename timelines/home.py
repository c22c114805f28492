"""The home timeline: its one definition, whichever store the candidates come from."""

import math
import time
from dataclasses import dataclass
from functools import partial

from accounts.cache import Viewer, viewer_of
from core.paging import cursors
from core.paging.cursors import TOP, PageRequest
from timelines.candidates import Candidates
from timelines.scan import Scan, sparing_postgres
from tweets.cache import CachedTweet
from tweets.hydration import ShownTweet
from tweets.visibility import is_muted

# A retweet is dropped if one of this many entries just older than it shows the same tweet.
REPEAT_SPAN = 40
# The horizon lies at least this far in the past.
STALL_SECONDS = 1.0


@dataclass(frozen=True, slots=True)
class HomePage:
    items: list[ShownTweet]
    next_cursor: str | None
    poll_cursor: str


@dataclass(frozen=True, slots=True)
class Position:
    """What a home cursor holds."""

    before: int = TOP
    since: int = 0
    # Entries above `before` that are still to be shown: a retweet that could not be judged within
    # one request's budget, and those found after it.
    held: tuple[int, ...] = ()

    @classmethod
    def parse(cls, cursor: str | None, poll_cursor: str | None) -> "Position":
        since = cursors.decode("poll", poll_cursor, field="since")[0] if poll_cursor else 0
        if cursor is None:
            return cls(since=since)
        keys = cursors.decode("home", cursor, sizes=range(2, 3 + REPEAT_SPAN))
        return cls(before=keys[0], since=max(keys[1], since), held=keys[2:])

    def cursor(self) -> str:
        return cursors.encode("home", self.before, self.since, *self.held)


def belongs_in_home(viewer: Viewer, tweet: CachedTweet) -> bool:
    """Asked of tweets that the viewer may see."""
    is_own = tweet.author_id == viewer.id
    if not is_own and tweet.author_id not in viewer.following:
        return False
    if tweet.imported or is_muted(viewer, tweet):
        return False
    if tweet.reply_to is None or is_own:
        return True
    answered = tweet.reply_to.author_id
    return answered in (viewer.id, tweet.author_id) or answered in viewer.following


def read(
    viewer: Viewer,
    request: PageRequest,
    *,
    since: str | None = None,
    viewer_as_of: float = math.inf,
    candidates: Candidates | None = None,
) -> HomePage:
    """`viewer_as_of` is a monotonic time from before the viewer was loaded."""
    start = Position.parse(request.cursor, since)
    candidates = candidates or Candidates.of_home(viewer)
    scan = Scan(
        viewer,
        candidates,
        before=start.before,
        expected=request.limit + REPEAT_SPAN,
        wanted=partial(belongs_in_home, viewer),
    )
    with sparing_postgres():
        scan.add(start.held)
        entries, rest = _fill_page(scan, start.since, request.limit)
        items = scan.show(entries)
    polled_to = max(start.since, candidates.horizon or 0)
    # A viewer from before the horizon may not know of an author whose tweets lie below it.
    has_stalled = time.monotonic() - viewer_as_of > STALL_SECONDS
    if has_stalled and viewer_of(viewer.id) != viewer:
        polled_to = start.since
    return HomePage(items, rest.cursor() if rest else None, cursors.encode("poll", polled_to))


def _fill_page(scan: Scan, since: int, limit: int) -> tuple[list[CachedTweet], Position | None]:
    page: list[CachedTweet] = []
    index = 0
    while len(page) < limit and scan.reach(index, above=since):
        entry = scan.entries[index]
        is_repeat = _is_repeat(scan, index) if entry.id > since else None
        if is_repeat is None:
            break
        if not is_repeat:
            page.append(entry)
        index += 1
    if not scan.has_more(index, above=since):
        return page, None
    if len(page) == limit:
        return page, Position(page[-1].id, since)
    return page, Position(scan.before, since, tuple(entry.id for entry in scan.entries[index:]))


def _is_repeat(scan: Scan, index: int) -> bool | None:
    """Is this entry a retweet of something just below it? None if the budget ran out first."""
    original = scan.entries[index].retweet_of
    if original is None:
        return False
    has_seen_all = scan.reach(index + REPEAT_SPAN) or scan.is_finished
    older = scan.entries[index + 1 : index + 1 + REPEAT_SPAN]
    if original.id in [entry.original_id for entry in older]:
        return True
    return False if has_seen_all else None
