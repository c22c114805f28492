"""Removing uploads, staged rows and exports once they are no longer needed."""

import contextlib

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

import outbox
from accounts.events import AccountDeleted
from search import indexing
from transfer import jobs, limits
from transfer.events import FileDiscarded, ImportEnded
from transfer.exports import exporting
from transfer.imports import previews
from transfer.models import ACTIVE, Addition, Export, Import, Origin, Staged, State

BATCH = 20_000
_JOBS_A_ROUND = 50


def clear_import(event: ImportEnded) -> ImportEnded | None:
    job = Import.objects.filter(id=event.job_id).first()
    if job and job.file and not previews.is_waiting(job):
        default_storage.delete(job.file)
        default_storage.delete(jobs.repacked_name(job.file))
        Import.objects.filter(id=job.id).update(file="")
    if job:
        indexing.index_tweets(job.unindexed)  # A job that failed may have left some.
    staged = Staged.objects.filter(job_id=event.job_id)
    return event if Staged.objects.filter(id__in=staged.values("id")[:BATCH]).delete()[0] else None


def remove_file(event: FileDiscarded) -> None:
    default_storage.delete(event.name)


def end_overdue() -> None:
    """Fail stalled jobs, and expire exports and previews. A worker then deletes their files."""
    now = timezone.now()
    stalled = ACTIVE & Q(updated_at__lt=now - limits.STALLED_AFTER)
    for job in Import.objects.filter(stalled)[:_JOBS_A_ROUND]:
        with contextlib.suppress(jobs.Overtaken):
            jobs.fail(job, "It stopped making progress. Start it again to do the rest.")
    exporting.end(Export.objects.filter(stalled), State.FAILED, "It never finished.")
    old = Export.objects.filter(updated_at__lt=now - limits.EXPORT_LIFETIME).exclude(file="")
    exporting.end(old, State.EXPIRED)
    previews.close_overdue()


def erase_account(event: AccountDeleted) -> AccountDeleted | None:
    """One batch of a deleted account's files and records."""
    user_id = event.user_id
    exporting.end(Export.objects.filter(user_id=user_id).exclude(file=""), State.EXPIRED)
    origins = Origin.objects.filter(user_id=user_id).values("pk")[:BATCH]
    additions = Addition.objects.filter(job__user_id=user_id).values("pk")[:BATCH]
    if Origin.objects.filter(pk__in=origins).delete()[0]:
        return event
    if Addition.objects.filter(pk__in=additions).delete()[0]:
        return event
    with transaction.atomic():
        for job in Import.objects.filter(user_id=user_id).select_for_update():
            outbox.emit(ImportEnded(job_id=job.id))
            if job.file:
                outbox.emit(FileDiscarded(name=job.file))
                outbox.emit(FileDiscarded(name=jobs.repacked_name(job.file)))
            job.delete()
    Export.objects.filter(user_id=user_id, file="").delete()
    return None
