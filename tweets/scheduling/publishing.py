"""Publishing scheduled tweets. One transaction posts the tweet and ends its schedule."""

from datetime import timedelta

from django.db import transaction
from django.db.models.functions import Now

import outbox
from accounts.cache import viewer_of
from accounts.models import User
from attachments import uses
from core import sql
from core.errors import Code, Problem, TransientError
from tweets import posting
from tweets.models import ScheduledTweet
from tweets.scheduling import schedule
from tweets.scheduling.schedule import State

# One that is still waiting after this long gets another job, in case its first was parked.
RETRY_AFTER = timedelta(minutes=10)
_BATCH = 100

_ANY_DUE = sql.Prepared(
    "SELECT FROM tweets_scheduledtweet WHERE due_at <= now() ORDER BY due_at LIMIT 1"
)


class ScheduledTweetsDue(outbox.Event, frozen=True):
    user_id: int


def queue_due() -> None:
    """A chore. It also deletes the ended ones whose Idempotency-Key has expired."""
    if not sql.rows(_ANY_DUE):
        return
    due = ScheduledTweet.objects.filter(due_at__lte=Now()).select_for_update(skip_locked=True)
    with transaction.atomic():
        rows = list(due.order_by("due_at").only("user_id", "state")[:_BATCH])
        taken = ScheduledTweet.objects.filter(id__in=[row.id for row in rows])
        taken.filter(state=State.ENDED).delete()
        taken.update(due_at=Now() + RETRY_AFTER)
        for user_id in {row.user_id for row in rows if row.state == State.WAITING}:
            outbox.emit(ScheduledTweetsDue(user_id=user_id))


def publish_next(event: ScheduledTweetsDue) -> ScheduledTweetsDue | None:
    """The account's earliest, so that after downtime they still come out in order."""
    due = schedule.kept_by(event.user_id).filter(state=State.WAITING, scheduled_at__lte=Now())
    with transaction.atomic():
        user = User.objects.select_for_update(no_key=True).get(id=event.user_id)
        row = due.select_for_update().order_by("scheduled_at", "id").first()
        if row is None:
            return None
        try:
            _post(user, row)
        except Problem as problem:
            if isinstance(problem, TransientError):
                raise
            row.state, row.due_at, row.error = State.HELD, None, problem.detail
            row.save()
        else:
            schedule.end(row)
    return event


def _post(user: User, row: ScheduledTweet) -> None:
    if not user.is_active:
        raise Problem(Code.WRONG_STATE, f"Your account was {user.state} when this was due.")
    draft = schedule.draft_of(row)
    with transaction.atomic():
        uses.release(user.id, draft.media_ids)
        posting.post(viewer_of(user.id), draft)
