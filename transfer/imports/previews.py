"""A preview is a dry run that keeps its upload for a while, so that it need not be sent twice."""

from dataclasses import replace
from typing import IO, Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

import outbox
from core.errors import Code, Problem
from transfer import jobs, limits
from transfer.events import ImportDue, ImportEnded
from transfer.imports import importing, undoing
from transfer.models import UNDER_WAY, Import, State


def start(user_id: int, upload: IO[bytes], options: importing.Options) -> Import:
    """It replaces the account's earlier previews, so that each keeps at most one upload."""
    importing.check_room(user_id)
    job = importing.start(user_id, upload, replace(options, dry_run=True, keeps_file=True))
    close(_kept().filter(user_id=user_id, id__lt=job.id))
    return job


def is_waiting(job: Import) -> bool:
    return job.keeps_file and job.state == State.DONE and bool(job.file)


def confirm(user_id: int, job_id: int) -> Import:
    """Import what the preview showed."""
    return _hand_over(user_id, job_id, dry_run=False, keeps_file=False)


def revise(user_id: int, job_id: int, **options: Any) -> Import:
    """Preview the same upload again, with other dates or another `match_names`."""
    importing.Options(**options)  # Refuses dates in the wrong order.
    jobs.check_rate(Import.objects.all(), user_id, limits.IMPORTS_A_DAY)
    return _hand_over(user_id, job_id, dry_run=True, keeps_file=True, **options)


def discard(user_id: int, job_id: int) -> None:
    job = jobs.one(Import.objects.filter(dry_run=True), user_id, job_id)
    if job.state in UNDER_WAY:
        undoing.start(user_id, job_id)
    close(_kept().filter(id=job_id))


def close_overdue() -> None:
    close(_kept().filter(updated_at__lt=timezone.now() - limits.PREVIEW_LIFETIME))


def close(previews: QuerySet[Import]) -> None:
    """Have workers delete their uploads."""
    with transaction.atomic():
        for job in previews.select_for_update(no_key=True):
            Import.objects.filter(id=job.id).update(keeps_file=False)
            outbox.emit(ImportEnded(job_id=job.id))


def _kept() -> QuerySet[Import]:
    return Import.objects.filter(keeps_file=True, state=State.DONE).exclude(file="")


def _hand_over(user_id: int, job_id: int, **changes: Any) -> Import:
    """Start a job that takes over the preview's upload."""
    with jobs.only_one_active(Import):
        preview = jobs.one(Import.objects.select_for_update(no_key=True), user_id, job_id)
        if not is_waiting(preview):
            detail = "This preview has been imported, replaced or discarded, or has expired."
            raise Problem(Code.WRONG_STATE, detail)
        Import.objects.filter(id=job_id).update(file="", keeps_file=False)
        copied = ("file", "format", "fingerprint", *importing.Options.__dataclass_fields__)
        same = {name: getattr(preview, name) for name in copied}
        job = Import.objects.create(user_id=user_id, **same | changes)
        outbox.emit(ImportDue(job_id=job.id))
    return job
