"""The polls in an export from Twite."""

from typing import Any

from django.utils import timezone

from core.errors import Problem
from core.times import from_unix_us, to_unix_ms
from transfer.readers import loose
from transfer.readers.items import Loss, Post
from tweets.polls.definition import Poll, PollDraft, checked_options

_MAX_COUNT = 2**31


def add_ended(post: Post, record: Any) -> None:
    """It keeps its totals and takes no more votes, because its voters do not come with it.

    One that Twite cannot hold becomes lines of the post's text.
    """
    post.poll = _ended(record)
    options = [each for each in loose.many(loose.at(record, "options")) if loose.at(each, "text")]
    if post.poll is None and options:
        lines = (
            f"- {loose.text(loose.at(each, 'text'))} ({_count(loose.at(each, 'vote_count'))})"
            for each in options
        )
        post.text = "\n".join([f"{post.text}\n", *lines]).lstrip()
        post.lost += (Loss.POLL,)
    elif post.poll and to_unix_ms(post.poll.expires_at) < _end_ms(record):
        post.lost += (Loss.OPEN_POLL,)


def _end_ms(record: Any) -> int:
    return loose.unix_ms(loose.at(record, "expires_at")) or 0


def _ended(record: Any) -> Poll | None:
    options = loose.many(loose.at(record, "options"))
    if not options or not (ends_ms := _end_ms(record)):
        return None
    try:
        texts = checked_options([loose.text(loose.at(each, "text")) for each in options])
    except Problem:
        return None
    counts = tuple(_count(loose.at(each, "vote_count")) for each in options)
    return Poll(
        texts,
        from_unix_us(1000 * max(0, min(ends_ms, to_unix_ms(timezone.now())))),
        multiple=loose.flag(loose.at(record, "multiple")),
        counts=counts,
        voters=max(_count(loose.at(record, "voter_count")), *counts),
    )


def draft(record: Any) -> PollDraft | None:
    """Of a scheduled tweet, which is checked when it is stored."""
    if not record:
        return None
    return PollDraft(
        options=list(map(loose.text, loose.many(loose.at(record, "options")))),
        expires_in=_count(loose.at(record, "expires_in")),
        multiple=loose.flag(loose.at(record, "multiple")),
        hide_totals=loose.flag(loose.at(record, "hide_totals")),
    )


def _count(value: Any) -> int:
    return min(loose.number(value) or 0, _MAX_COUNT)
