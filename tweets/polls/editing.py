"""What an edit of its tweet does to a poll."""

from datetime import timedelta

from django.utils import timezone
from msgspec.structs import replace

from blocklist import terms as blocklist
from tweets.polls import definition, lifetime
from tweets.polls.definition import PollDraft, Stored

# Apps send the time that was left when their form opened, which must not count as a change.
SAME_END_WITHIN = timedelta(minutes=5)


def edited(before: Stored | None, draft: PollDraft | None, *, new_round: int) -> Stored | None:
    """Other options make a new poll. With the same ones, the votes stay, and so does an end."""
    if draft is None:
        return None
    poll = definition.from_stored(before) if before else None
    options = definition.checked_options(draft.options)
    if poll is None or (poll.options, poll.multiple) != (options, draft.multiple):
        blocklist.check(poll="\n".join(options))
        return definition.to_stored(replace(definition.of_draft(draft), round=new_round))
    if poll.has_ended:
        return before
    left = (poll.expires_at - timezone.now()).total_seconds()
    if abs(draft.expires_in - left) > SAME_END_WITHIN.total_seconds():
        poll = replace(poll, expires_at=definition.of_draft(draft).expires_at)
    return definition.to_stored(replace(poll, hide_totals=draft.hide_totals))


def follow(tweet_id: int, before: Stored | None, after: Stored | None) -> None:
    """In the edit's transaction: void the votes that no longer count, and set the end."""
    if before != after:
        if before:
            lifetime.cancel(tweet_id)
        if after:
            lifetime.start(tweet_id, after)
