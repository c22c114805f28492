"""An account's scheduled tweets. Every change is made under the account's lock."""

import dataclasses
import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import Any

import msgspec
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.audiences import Audience, QuotePolicy
from accounts.cache import Viewer
from accounts.events import AccountDeleted
from accounts.models import User
from attachments import uses
from attachments.media import Media
from core.errors import Code, Problem, invalid, not_found
from core.paging.bounds import Bounds, Page, page_of_rows
from tweets import idempotency, posting
from tweets.drafts import Draft
from tweets.models import ScheduledTweet

MAX_KEPT = 300
MAX_A_DAY = 25  # Or a month of posts could be saved up, and sent past the limit on posting.
MAX_AHEAD = timedelta(days=5 * 365)

State = ScheduledTweet.State


@dataclasses.dataclass(frozen=True, slots=True)
class Scheduled:
    id: int
    scheduled_at: datetime
    draft: Draft
    media: list[Media]
    error: str  # Why it is held, if it is.

    def without_content(self) -> "Scheduled":
        """For a token that may write but not read."""
        return dataclasses.replace(self, draft=Draft(visibility=self.draft.visibility), media=[])


def add(
    actor: Viewer,
    draft: Draft,
    scheduled_at: datetime,
    *,
    idempotency_key: str | None = None,
    notice: timedelta = timedelta(),
) -> Scheduled:
    """`notice` is how far ahead the time must be."""
    fingerprint = _fingerprint(draft, scheduled_at) if idempotency_key else ""
    with _locked(actor.id) as user:
        if earlier := _earlier(actor.id, idempotency_key, fingerprint):
            return shown([earlier])[0]
        row = ScheduledTweet(user=user, key=idempotency_key or "", fingerprint=fingerprint)
        _check_room(actor.id)
        _set_time(row, scheduled_at, notice)
        _set_draft(row, actor, user, draft)
        row.save(force_insert=True)
    return shown([row])[0]


def add_held(actor: Viewer, draft: Draft, scheduled_at: datetime, reason: str) -> int:
    """One that is not published until its author gives it a new time."""
    with _locked(actor.id) as user:
        row = ScheduledTweet(user=user, scheduled_at=scheduled_at, state=State.HELD, error=reason)
        _check_room(actor.id)
        _set_draft(row, actor, user, draft)
        row.save(force_insert=True)
    return row.id


def change(
    actor: Viewer,
    scheduled_id: int,
    *,
    scheduled_at: datetime | None = None,
    notice: timedelta = timedelta(),
    **changes: Any,
) -> Scheduled:
    """`changes` are fields of `Draft`. A new time makes a held one wait for it again."""
    with _locked(actor.id) as user:
        row = _one(kept_by(actor.id).select_for_update(), scheduled_id)
        if scheduled_at:
            _set_time(row, scheduled_at, notice)
        draft = draft_of(row)
        uses.release(actor.id, draft.media_ids)
        _set_draft(row, actor, user, dataclasses.replace(draft, **changes))
        row.save()
    return shown([row])[0]


def cancel(user_id: int, scheduled_id: int) -> None:
    """Its uploads are unused again, as apps edit one by cancelling it and scheduling another."""
    with _locked(user_id):
        row = _one(kept_by(user_id).select_for_update(), scheduled_id)
        uses.release(user_id, draft_of(row).media_ids)
        end(row)


def end(row: ScheduledTweet) -> None:
    """Erase one that is published or cancelled. Its Idempotency-Key is remembered for its time."""
    if row.key:
        row.state, row.draft, row.fingerprint, row.error = State.ENDED, {}, "", ""
        row.due_at = row.created_at + idempotency.LIFETIME
        row.save()
    else:
        row.delete()


def get(user_id: int, scheduled_id: int) -> Scheduled:
    return shown([_one(kept_by(user_id), scheduled_id)])[0]


def page(user_id: int, bounds: Bounds) -> Page[Scheduled, int]:
    found = page_of_rows(kept_by(user_id), bounds)
    return found.with_items(shown(found.items))


def kept_by(user_id: int) -> QuerySet[ScheduledTweet]:
    return ScheduledTweet.objects.filter(user_id=user_id).exclude(state=State.ENDED)


def draft_of(row: ScheduledTweet) -> Draft:
    return msgspec.convert(row.draft, Draft)


def shown(rows: Sequence[ScheduledTweet]) -> list[Scheduled]:
    drafts = [draft_of(row) for row in rows]
    media = uses.reserved([each for draft in drafts for each in draft.media_ids])
    return [
        Scheduled(
            row.id,
            row.scheduled_at,
            draft,
            [media[each] for each in draft.media_ids if each in media],
            row.error,
        )
        for row, draft in zip(rows, drafts, strict=True)
    ]


def erase(event: AccountDeleted) -> None:
    """Their uploads go with the account's others."""
    ScheduledTweet.objects.filter(user_id=event.user_id).delete()


@contextmanager
def _locked(user_id: int) -> Iterator[User]:
    with transaction.atomic():
        yield User.objects.locked(user_id)


def _one(rows: QuerySet[ScheduledTweet], scheduled_id: int) -> ScheduledTweet:
    for row in rows.filter(id=scheduled_id):
        return row
    raise not_found("scheduled tweet")


def _check_room(user_id: int) -> None:
    if kept_by(user_id).count() >= MAX_KEPT:
        raise invalid("scheduled_at", f"You have {MAX_KEPT} scheduled tweets, which is the limit.")


def _set_time(row: ScheduledTweet, moment: datetime, notice: timedelta) -> None:
    now = timezone.now()
    if moment <= now + notice:
        ahead = f"at least {notice.total_seconds() / 60:g} minutes " if notice else ""
        raise invalid("scheduled_at", f"This must be {ahead}in the future.")
    if moment > now + MAX_AHEAD:
        raise invalid("scheduled_at", f"This must be within {MAX_AHEAD.days:,} days.")
    waiting = kept_by(row.user_id).filter(state=State.WAITING).exclude(id=row.id)
    if waiting.filter(scheduled_at__date=moment.astimezone(UTC).date()).count() >= MAX_A_DAY:
        raise invalid("scheduled_at", f"At most {MAX_A_DAY} tweets can be scheduled for one day.")
    row.scheduled_at = row.due_at = moment
    row.state, row.error = State.WAITING, ""


def _set_draft(row: ScheduledTweet, actor: Viewer, user: User, draft: Draft) -> None:
    is_sensitive = user.default_sensitive and bool(draft.media_ids)
    # Today's defaults, so that a later change of them cannot widen the audience.
    draft = dataclasses.replace(
        draft,
        visibility=draft.visibility or Audience(user.default_audience),
        language=draft.language or user.default_language,
        quote_policy=draft.quote_policy or QuotePolicy(user.default_quote_policy),
        sensitive=is_sensitive if draft.sensitive is None else draft.sensitive,
    )
    # Posted and rolled back, so that it meets every rule that it will meet when it is due.
    with transaction.atomic():
        posting.post(actor, draft)
        transaction.set_rollback(True)
    uses.reserve(actor.id, draft.media_ids)
    row.draft = msgspec.to_builtins(draft)


def _earlier(user_id: int, key: str | None, fingerprint: str) -> ScheduledTweet | None:
    if key is None:
        return None
    since = timezone.now() - idempotency.LIFETIME
    row = ScheduledTweet.objects.filter(user_id=user_id, key=key, created_at__gt=since).first()
    if row and row.state == State.ENDED:
        detail = "This Idempotency-Key's scheduled tweet has been published or cancelled."
        raise Problem(Code.IDEMPOTENCY_CONFLICT, detail)
    if row and row.fingerprint != fingerprint:
        raise Problem(Code.IDEMPOTENCY_CONFLICT, "This Idempotency-Key was used with another body.")
    return row


def _fingerprint(draft: Draft, scheduled_at: datetime) -> str:
    both = f"{idempotency.fingerprint(draft)} {scheduled_at.timestamp()}"
    return hashlib.sha256(both.encode()).hexdigest()
