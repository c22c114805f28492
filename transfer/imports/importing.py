"""An import from start to end: read, plan, add. Workers and the command take the same steps."""

import contextlib
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import date
from typing import IO

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

import outbox
from attachments import files
from core import releases
from core.errors import invalid
from core.outages import Outage, check_room_for_bulk
from transfer import jobs, limits
from transfer.events import FileDiscarded, ImportDue
from transfer.imports import (
    contacts,
    dry_run,
    marks,
    planning,
    posts,
    preferences,
    profiles,
    scheduled,
    staging,
)
from transfer.models import UNDER_WAY, Import, Phase, State
from transfer.readers import sources, tarball
from transfer.readers.items import BadArchive, Kind, Source


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    dry_run: bool = False
    since: date | None = None
    until: date | None = None
    list_kind: str = ""
    match_names: bool = False
    keeps_file: bool = False

    def __post_init__(self) -> None:
        if self.since and self.until and self.since > self.until:
            raise invalid("until", "This day comes before `since`.")


def check_room(user_id: int) -> None:
    """Refuse an import over the limits before its upload is read."""
    jobs.check_rate(Import.objects.all(), user_id, limits.IMPORTS_A_DAY)
    if Import.objects.filter(user_id=user_id, state__in=[*UNDER_WAY, State.UNDOING]).exists():
        raise jobs.busy(Import)
    files.require_room()


def start(user_id: int, upload: IO[bytes], options: Options) -> Import:
    """Keep an upload for the workers. What is plainly no archive is refused here."""
    try:
        source = _glance_at(upload, list_kind(options.list_kind))
    except BadArchive as error:
        raise invalid("file", str(error)) from None
    job = _create(user_id, source, options, file=jobs.new_file_name())
    name = job.file
    try:
        upload.seek(0)
        default_storage.save(name, upload if isinstance(upload, File) else File(upload))
        with jobs.step(job):
            outbox.emit(ImportDue(job_id=job.id))
    except jobs.Overtaken:  # Cancelled meanwhile, perhaps before the file existed.
        with transaction.atomic():
            outbox.emit(FileDiscarded(name=name))
        job.refresh_from_db()
    except (OSError, Outage):
        jobs.fail(job, jobs.NOT_STORED)
        raise
    return job


def start_or_resume(user_id: int, source: Source, options: Options) -> Import:
    """For the command, which runs the job itself."""
    unfinished = Import.objects.filter(user_id=user_id, state__in=UNDER_WAY, file="")
    if same := unfinished.filter(fingerprint=source.fingerprint, **asdict(options)).first():
        return same
    for other in unfinished:
        with contextlib.suppress(jobs.Overtaken):
            jobs.fail(other, "It was interrupted, and another import was started in its place.")
    return _create(user_id, source, options)


def run(event: ImportDue) -> ImportDue | None:
    """Work on the job for a few seconds, and return the event if there is more to do."""
    job = jobs.attempt(Import.objects.filter(state__in=UNDER_WAY), event.job_id)
    if job is None:
        return None
    with contextlib.suppress(jobs.Overtaken), jobs.outlasting_outages(job):
        if job.failures > jobs.MAX_FAILURES:
            jobs.fail(job, jobs.GAVE_UP)
        elif not default_storage.exists(job.file):
            jobs.fail(job, "The upload is missing from the storage. Send it again.")
        else:
            with default_storage.open(job.file, "rb") as upload:
                try:
                    if tarball.is_one(upload):
                        _repack(job, upload)
                    else:
                        _run_for_a_turn(job, sources.of_file(upload, list_kind(job.list_kind)))
                except BadArchive as error:
                    jobs.fail(job, str(error))
    return event if job.state in UNDER_WAY else None


def steps(job: Import, source: Source) -> Iterator[None]:
    """Do what is left of the job, yielding at each point from which it can be resumed."""
    try:
        if job.phase == Phase.READING:
            yield from staging.read(job, source)
        if job.phase == Phase.PLANNING:
            planning.plan(job, source)
            yield
        if job.dry_run:
            dry_run.finish(job, source)
        else:
            yield from _add_all(job, source)
    except (BadArchive, jobs.CannotGoOn) as error:
        jobs.fail(job, str(error))


def list_kind(name: str) -> Kind | None:
    return Kind(name) if name else None


def _glance_at(upload: IO[bytes], kind: Kind | None) -> Source:
    """What a tar file holds shows only at its end, which is for a worker to reach."""
    if tarball.is_one(upload):
        sources.refuse_list(kind)
        return Source(format="mastodon", fingerprint="")
    return sources.of_file(upload, kind)


def _repack(job: Import, upload: IO[bytes]) -> None:
    """Put a ZIP in a tar file's place, so that no later turn has to read through all of it."""
    tar, name = job.file, jobs.repacked_name(job.file)
    with tarball.as_zip(upload) as repacked:
        source = sources.of_file(repacked)
        default_storage.delete(name)  # What a run that was killed may have left.
        default_storage.save(name, File(repacked))
    try:
        with jobs.step(job):
            job.file, job.format, job.fingerprint = name, source.format, source.fingerprint
            outbox.emit(FileDiscarded(name=tar))
    except jobs.Overtaken:
        if not Import.objects.filter(id=job.id, file=name).exists():
            default_storage.delete(name)
        raise


def _create(user_id: int, source: Source, options: Options, file: str = "") -> Import:
    # A worker of release 1 would leave such tweets out without a word, and cannot read the other.
    if source.has_non_public_tweets or source.format == "mastodon":
        releases.require(2)
    with jobs.only_one_active(Import):
        return Import.objects.create(
            user_id=user_id,
            file=file,
            format=source.format,
            fingerprint=source.fingerprint,
            **asdict(options),
        )


def _run_for_a_turn(job: Import, source: Source) -> None:
    began = None
    check_room_for_bulk()
    for _ in steps(job, source):
        check_room_for_bulk()
        began = began or time.monotonic()  # From the first step, however long it took to find.
        seconds = limits.READING_TURN_SECONDS if job.phase == Phase.READING else limits.TURN_SECONDS
        if time.monotonic() - began >= seconds:
            return


def _add_all(job: Import, source: Source) -> Iterator[None]:
    if source.profile:
        profiles.protect(job, source.profile)
    for kind in Kind:
        while _add_next(job, source, kind):
            yield
    yield from scheduled.add_all(job, source)
    if source.profile:
        profiles.restore_and_finish(job, source, source.profile)
    else:
        with jobs.step(job):
            job.state = State.DONE


def _add_next(job: Import, source: Source, kind: Kind) -> bool:
    jobs.catch_up_search(job)
    jobs.check_account(job)
    if kind in contacts.EDGES:
        return contacts.add_next(job, kind)
    if kind in preferences.ADD:
        return preferences.add_next(job, kind)
    if kind in marks.KINDS:
        return marks.add_next(job, kind)
    return kind == Kind.TWEETS and posts.add_next(job, source)
