"""Starting and ending a poll, in the transactions that write its tweet."""

from django.db import transaction

import outbox
from core import releases, sql
from tweets.models import PollEnding
from tweets.polls import definition
from tweets.polls.definition import Stored
from tweets.polls.events import PollEnded, VotesVoided

_BATCH = 100

_ANY_DUE = sql.Prepared(
    "SELECT FROM tweets_pollending WHERE due_at <= now() ORDER BY due_at LIMIT 1"
)
_TAKE_DUE = """
    DELETE FROM tweets_pollending WHERE tweet_id IN (
        SELECT tweet_id FROM tweets_pollending WHERE due_at <= now()
        ORDER BY due_at LIMIT %(batch)s FOR UPDATE SKIP LOCKED
    ) RETURNING tweet_id
"""


def require_support() -> None:
    """Release 1 would leave the options behind when it deleted the tweet."""
    releases.require(2)


def start(tweet_id: int, stored: Stored) -> None:
    require_support()
    due_at = definition.from_stored(stored).expires_at
    PollEnding.objects.update_or_create(tweet_id=tweet_id, defaults={"due_at": due_at})


def cancel(tweet_id: int) -> None:
    PollEnding.objects.filter(tweet_id=tweet_id).delete()
    outbox.emit(VotesVoided(tweet_id=tweet_id))


def end_due() -> None:
    """A chore, for the notices only: readers and voters go by the clock."""
    if sql.rows(_ANY_DUE):
        with transaction.atomic():
            for tweet_id in sql.column(_TAKE_DUE, batch=_BATCH):
                outbox.emit(PollEnded(tweet_id=tweet_id))
