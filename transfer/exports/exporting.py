"""Exports as jobs: a worker writes the file to the storage, where it waits for its owner."""

import time
from datetime import datetime
from typing import IO

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

import outbox
from attachments import files
from core import disk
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
    _require_room()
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
    with jobs.outlasting_outages(job):
        _require_room()  # On a full disk it waits, as in an outage.
        try:
            _write(job, wanted)
        except OSError as error:
            if not disk.is_full(error):
                raise
            # It may be this export that does not fit, and it would fill the disk on every run.
            end(wanted, State.FAILED, jobs.NOT_STORED)


def _require_room() -> None:
    disk.temp_folder()
    files.require_room()


def _write(job: Export, wanted: QuerySet[Export]) -> None:
    wanted.update(state=State.RUNNING)
    deadline = time.monotonic() + limits.EXPORT_SECONDS
    with disk.temp_file() as scratch:
        for _ in archive.write(job.user_id, job.list_kind, scratch):
            if time.monotonic() > deadline:
                end(wanted, State.FAILED, _TOO_SLOW)
                return
        content = File(scratch)
        content.size = size = scratch.tell()
        default_storage.delete(job.file)  # What a run that was killed may have left.
        name = default_storage.save(job.file, content)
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
        if default_storage.size(job.file) != job.size:
            raise FileNotFoundError(job.file)
        return default_storage.open(job.file, "rb")
    except FileNotFoundError:
        raise not_found("export") from None


def file_name(job: Export) -> str:
    if job.list_kind:
        return mastodon.FILE_NAMES[Kind(job.list_kind)]
    return f"twite-{job.user.username}-{job.created_at:%Y-%m-%d}.zip"
