"""Exports as jobs: a worker writes the file to the storage, where it waits for its owner."""

import tempfile
import time
from datetime import datetime
from typing import IO

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

import outbox
from core.errors import Code, Problem, not_found
from transfer import jobs, limits
from transfer.events import ExportDue, FileDiscarded
from transfer.exports import archive
from transfer.models import UNDER_WAY, Export, State
from transfer.readers import mastodon
from transfer.readers.items import Kind

_TOO_SLOW = "It is too large for a worker. Ask the operator to run `twite export_account`."


def start(user_id: int, list_kind: str = "") -> Export:
    """Queue an export of the whole account, or of one of its lists."""
    jobs.check_rate(Export.objects.all(), user_id, limits.EXPORTS_A_DAY)
    with jobs.only_one_active(Export):
        job = Export.objects.create(user_id=user_id, list_kind=list_kind, file=jobs.new_file_name())
        outbox.emit(ExportDue(job_id=job.id))
    return job


def run(event: ExportDue) -> None:
    job = jobs.attempt(Export.objects.filter(state__in=UNDER_WAY), event.job_id)
    if job is None:
        return
    wanted = Export.objects.filter(id=job.id, state__in=UNDER_WAY)
    if job.failures > jobs.MAX_FAILURES:
        end(wanted, State.FAILED, jobs.GAVE_UP)
        return
    wanted.update(state=State.RUNNING)
    deadline = time.monotonic() + limits.EXPORT_SECONDS
    with tempfile.TemporaryFile() as scratch, jobs.outlasting_outages(job):
        for _ in archive.write(job.user_id, job.list_kind, scratch):
            if time.monotonic() > deadline:
                end(wanted, State.FAILED, _TOO_SLOW)
                return
        size = scratch.tell()
        default_storage.delete(job.file)  # What a run that was killed may have left.
        name = default_storage.save(job.file, File(scratch))
    if not wanted.update(state=State.DONE, file=name, size=size, updated_at=timezone.now()):
        default_storage.delete(name)  # Discarded meanwhile.


def discard(user_id: int, job_id: int) -> None:
    """Its row stays, as expired, to count towards the day's limit."""
    jobs.one(Export.objects.all(), user_id, job_id)
    end(Export.objects.filter(id=job_id).exclude(file=""), State.EXPIRED)


def end(exports: QuerySet[Export], state: State, error: str = "") -> None:
    with transaction.atomic():
        for job in exports.select_for_update():
            outbox.emit(FileDiscarded(name=job.file))
            job.state, job.error, job.file, job.size = state, error, "", None
            job.save()


def expires_at(job: Export) -> datetime | None:
    return job.updated_at + limits.EXPORT_LIFETIME if job.state == State.DONE else None


def open_file(job: Export) -> IO[bytes]:
    if job.state in UNDER_WAY:
        raise Problem(Code.WRONG_STATE, "This export is not ready yet.")
    if (expiry := expires_at(job)) is None or expiry <= timezone.now():
        raise Problem(Code.NOT_FOUND, "This export has expired or failed. Ask for a new one.")
    try:
        return default_storage.open(job.file, "rb")
    except FileNotFoundError:
        raise not_found("export") from None


def file_name(job: Export) -> str:
    if job.list_kind:
        return mastodon.FILE_NAMES[Kind(job.list_kind)]
    return f"twite-{job.user.username}-{job.created_at:%Y-%m-%d}.zip"
