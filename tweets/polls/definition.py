"""A poll as its author submits it, as it is stored in its tweet's row, and as it is cached."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import msgspec
import regex
from django.utils import timezone

from core.errors import invalid
from tweets import text

MIN_OPTIONS, MAX_OPTIONS = 2, 4
MAX_OPTION_LENGTH = 50  # In characters as people see them, which is how apps count.
MAX_OPTION_CODE_POINTS = 500
MIN_SECONDS = 5 * 60
MAX_SECONDS = 31 * 24 * 3600
VOTERS = -1  # In place of an option, in the tally that counts people.

Stored = dict[str, Any]


@dataclass(frozen=True, slots=True, kw_only=True)
class PollDraft:
    options: Sequence[str]
    expires_in: int
    multiple: bool = False
    hide_totals: bool = False


class Poll(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    options: tuple[str, ...]
    expires_at: datetime
    multiple: bool = False
    hide_totals: bool = False
    # An edit of the options starts a new round, and only the votes of the present one count.
    round: int = 0
    # Stored only for an imported poll. For the others, the cache fills them in from the tallies.
    counts: tuple[int, ...] = ()
    voters: int = 0

    @property
    def has_ended(self) -> bool:
        return self.expires_at <= timezone.now()


def of_draft(draft: PollDraft) -> Poll:
    """Validate it, and start its time."""
    options = checked_options(draft.options)
    if not MIN_SECONDS <= draft.expires_in <= MAX_SECONDS:
        raise invalid("poll", f"`expires_in` is from {MIN_SECONDS} to {MAX_SECONDS} seconds.")
    expires_at = timezone.now() + timedelta(seconds=draft.expires_in)
    return Poll(options, expires_at, draft.multiple, draft.hide_totals)


def checked_options(written: Sequence[str]) -> tuple[str, ...]:
    if not MIN_OPTIONS <= len(written) <= MAX_OPTIONS:
        raise invalid("poll", f"A poll has {MIN_OPTIONS} to {MAX_OPTIONS} options.")
    if any(map(_is_too_long, written)):
        raise invalid("poll", f"An option has at most {MAX_OPTION_LENGTH} characters.")
    options = tuple(" ".join(text.normalize(option).split()) for option in written)
    if any(map(text.is_blank, options)):
        raise invalid("poll", "An option cannot be empty.")
    if len(set(options)) < len(options):
        raise invalid("poll", "Two of the options are the same.")
    return options


def to_stored(poll: Poll) -> Stored:
    stored: Stored = msgspec.to_builtins(poll)
    return stored


def from_stored(stored: Stored) -> Poll:
    return msgspec.convert(stored, Poll)


def counted_sql(tweet: str, within: str = "") -> str:
    """An expression on a row of tweets, which `decode` reads. Without a poll it costs nothing."""
    return f"""CASE WHEN {tweet}.poll IS NOT NULL THEN json_build_array({tweet}.poll, (
        SELECT json_agg(json_build_array(choice, votes)) FROM tweets_polltally
        WHERE tweet_id = {tweet}.id AND round = coalesce(({tweet}.poll ->> 'round')::int, 0)
            {within}
    )) END"""


def decode(selected: Sequence[Any]) -> Poll:
    stored, shards = selected
    poll = from_stored(stored)
    totals = dict.fromkeys(range(len(poll.options)), 0) | dict(enumerate(poll.counts))
    totals[VOTERS] = poll.voters
    for choice, votes in shards or ():
        totals[choice] += votes
    voters = totals.pop(VOTERS)
    return msgspec.structs.replace(poll, counts=tuple(totals.values()), voters=voters)


def _is_too_long(option: str) -> bool:
    if len(option) > MAX_OPTION_CODE_POINTS:
        return True
    return len(regex.findall(r"\X", option.strip())) > MAX_OPTION_LENGTH
