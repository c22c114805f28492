"""Undoing an import: removing what it added, and nothing else."""

import contextlib
import time
from collections.abc import Iterator

from django.db.models import F
from django.utils import timezone

import outbox
from accounts.cache import viewer_of
from accounts.graph import edges
from core.errors import Code, Problem
from notifications.models import Notification
from transfer import jobs, limits
from transfer.events import HistoryChanged, UndoDue
from transfer.imports import preferences, profiles
from transfer.models import Addition, Import, Origin, Phase, State
from transfer.readers.items import Kind
from tweets import bookmarks, likes
from tweets.scheduling import schedule
from tweets.store import lookups, rows

BATCH = 1000

_UNDO_CONTACT = {Kind.FOLLOWS: edges.unfollow, Kind.BLOCKS: edges.unblock, Kind.MUTES: edges.unmute}
_UNDO_MARK = {Kind.LIKES: likes.unlike, Kind.BOOKMARKS: bookmarks.remove}


def start(user_id: int, job_id: int) -> Import:
    """Stop the import if it is running, and have workers undo it. Asking again changes nothing."""
    with jobs.only_one_active(Import):
        job = jobs.one(Import.objects.select_for_update(no_key=True), user_id, job_id)
        if job.state not in (State.UNDOING, State.UNDONE):
            total = sum(kind.objects.filter(job_id=job_id).count() for kind in (Origin, Addition))
            Import.objects.filter(id=job_id).update(
                state=State.UNDOING,
                phase=Phase.UNDOING,
                step=F("step") + 1,
                done=0,
                total=total,
                failures=0,
                updated_at=timezone.now(),
            )
            outbox.emit(UndoDue(job_id=job_id))
            job.refresh_from_db()
    return job


def run(event: UndoDue) -> UndoDue | None:
    """Work on the job for a few seconds, and return the event if there is more to do."""
    job = jobs.attempt(Import.objects.filter(state=State.UNDOING), event.job_id)
    if job is None:
        return None
    deadline = time.monotonic() + limits.TURN_SECONDS
    with contextlib.suppress(jobs.Overtaken), jobs.outlasting_outages(job):
        if job.failures > jobs.MAX_FAILURES:
            jobs.fail(job, jobs.GAVE_UP)
            return None
        for _ in steps(job):
            if time.monotonic() >= deadline:
                break
    return event if job.state == State.UNDOING else None


def steps(job: Import) -> Iterator[None]:
    jobs.catch_up_search(job)
    while _remove_tweets(job):
        yield
        jobs.catch_up_search(job)
    while addition := Addition.objects.filter(job=job).first():
        with jobs.step(job):
            _revert(job.user_id, addition)
            addition.delete()
            job.done += 1
        yield
    with jobs.step(job):
        job.state = State.UNDONE


def _remove_tweets(job: Import) -> bool:
    newest = Origin.objects.filter(job_id=job.id).order_by("-job_id", "-tweet_id")
    ids = list(newest.values_list("tweet_id", flat=True)[:BATCH])
    if not ids:
        return False
    with jobs.step(job), rows.locked(job.user_id) as own:
        erased_ids, linked_ids = own.erase_imported(ids)
        # The few that people have reacted to get the event that withdraws their notifications.
        notified = Notification.objects.filter(tweet_id__in=erased_ids)
        for tweet in lookups.get_many(set(notified.values_list("tweet_id", flat=True))):
            own.announce(tweet)
        Origin.objects.filter(tweet_id__in=erased_ids).delete()
        # The rest were deleted by their author or moderated. Their origins stay, so that no
        # later import brings them back.
        Origin.objects.filter(tweet_id__in=ids).update(job_id=None)
        stale = tuple(linked_ids.union(erased_ids))
        outbox.emit(HistoryChanged(user_id=job.user_id, stale_tweet_ids=stale))
        job.done, job.unindexed = job.done + len(ids), erased_ids
    return True


def _revert(user_id: int, addition: Addition) -> None:
    kind = Kind(addition.kind)
    try:
        if kind in _UNDO_CONTACT:
            _UNDO_CONTACT[kind](user_id, addition.what)
        elif kind in preferences.UNDO:
            preferences.UNDO[kind](user_id, addition.what)
        elif kind in _UNDO_MARK:
            _UNDO_MARK[kind](viewer_of(user_id), addition.what)
        elif kind == Kind.TWEETS:
            schedule.cancel(user_id, addition.what)
        else:
            profiles.revert(user_id, addition.what)
    except Problem as problem:
        if problem.code != Code.NOT_FOUND:  # Its target is deleted, so nothing is left to undo.
            raise
