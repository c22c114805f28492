import contextlib
import sys
from collections.abc import Callable, Iterator
from datetime import date
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db.models import Exists, OuterRef, Q
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from accounts.models import User
from core.errors import Problem
from moderation import audit
from transfer import jobs
from transfer.imports import importing, report, undoing
from transfer.models import UNDER_WAY, Addition, Import, Origin, State
from transfer.readers import sources
from transfer.readers.items import CSV_KINDS, BadArchive, Kind

_LATEST = 0
_NOUNS = {Kind.MEDIA: "media files", Kind.PROFILE: "profile fields"}


class Command(BaseCommand):
    help = "Import an archive from X, Mastodon or Twite, or a CSV list. Safe to kill and repeat."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")
        parser.add_argument("file", type=Path, nargs="?", help="a ZIP, tar.gz, folder or CSV")
        parser.add_argument("--dry-run", action="store_true", help="only say what it would do")
        for name, meaning in {"--since": "first", "--until": "last"}.items():
            parser.add_argument(
                name, type=day, metavar="YYYY-MM-DD", help=f"the {meaning} day of tweets, in UTC"
            )
        parser.add_argument(
            "--list", choices=list(map(str, CSV_KINDS)), help="what a CSV file without a header is"
        )
        parser.add_argument(
            "--match-names",
            action="store_true",
            help="take accounts on another server to be those of the same name here",
        )
        parser.add_argument(
            "--undo",
            type=int,
            nargs="?",
            const=_LATEST,
            metavar="ID",
            help="take an import back; by default the last that added anything",
        )

    def handle(self, *args: Any, username: str, file: Path | None, **given: Any) -> None:
        user = User.objects.named(username.removeprefix("@")).filter(is_active=True).first()
        if user is None:
            raise CommandError(f"There is no active account named {username}.")
        try:
            if file and given["undo"] is None:
                self._import(user, file, given)
            elif given["undo"] is not None and not file and not given["dry_run"]:
                self._undo(user, given["undo"])
            else:
                raise CommandError("Give either a file, or --undo alone.")
        except Problem as problem:
            raise CommandError(problem.detail) from None

    def _import(self, user: User, path: Path, given: dict[str, Any]) -> None:
        same = {name: given[name] for name in ("dry_run", "since", "until", "match_names")}
        options = importing.Options(list_kind=given["list"] or "", **same)
        try:
            with sources.of_path(path, importing.list_kind(options.list_kind)) as source:
                job = importing.start_or_resume(user.id, source, options)
                if job.step:
                    self.stdout.write(f"Resuming import {job.id}.")
                elif not job.dry_run:
                    audit.record(None, f"Start import {job.id}", user)
                _run(job, UNDER_WAY, lambda: importing.steps(job, source))
        except OSError as error:
            raise CommandError(f"{error.filename or path}: {error.strerror or error}.") from None
        except BadArchive as error:
            raise CommandError(f"Nothing was imported from {path}. {error}") from None
        if job.state != State.DONE and not report.of(job).imported:
            raise CommandError(f"Nothing was imported from {path}. {job.error}")
        self.stdout.write("\n".join(_summary(job, user.username)))
        if job.state != State.DONE:
            raise CommandError(f"The import stopped early. {job.error or 'It was called off.'}")

    def _undo(self, user: User, job_id: int) -> None:
        if job_id == _LATEST:
            has_added = Q(state=State.UNDOING)
            for kind in (Origin, Addition):
                has_added |= Q(Exists(kind.objects.filter(job_id=OuterRef("id"))))
            if not (latest := Import.objects.filter(has_added, user=user).order_by("id").last()):
                raise CommandError(f"{user.username} has no import to undo.")
            job_id = latest.id
        job = undoing.start(user.id, job_id)
        audit.record(None, f"Undo import {job.id}", user)
        _run(job, (State.UNDOING,), lambda: undoing.steps(job))
        if job.state != State.UNDONE:
            raise CommandError(f"Undoing stopped early. {job.error}")
        self.stdout.write(f"Undid import {job.id}: took back {job.done:,} tweets and other items.")


def day(written: str) -> date:
    return date.fromisoformat(written)


def _run(job: Import, states: tuple[State, ...], steps: Callable[[], Iterator[None]]) -> None:
    columns = *Progress.get_default_columns()[:2], MofNCompleteColumn()
    with Progress(*columns, console=Console(file=sys.stderr), transient=True) as progress:
        task = progress.add_task("", total=None)
        while job.state in states:
            with contextlib.suppress(jobs.Overtaken):
                for _ in steps():
                    phase = job.phase.capitalize()
                    progress.update(task, description=phase, completed=job.done, total=job.total)
            job.refresh_from_db()


def _summary(job: Import, username: str) -> Iterator[str]:
    result = report.of(job)
    added, skipped = ("Would import", "Would skip") if job.dry_run else ("Imported", "Skipped")
    counts = [_counted(result.imported[kind], kind) for kind in Kind if kind in result.imported]
    yield f"{added} {', '.join(counts) or 'nothing'}."
    for skips in result.skipped:
        examples = ", ".join(each for each in skips.examples[:3] if each.isprintable())
        more = ", ..." if skips.count > 3 else ""
        why = report.WORDING[skips.reason]
        yield f"{skipped} {_counted(skips.count, skips.kind)}: {why} ({examples}{more})."
    for warning in result.all_warnings:
        yield f"Warning: {warning}"
    if result.imported and not job.dry_run:
        yield f"To take it back: twite import_archive {username} --undo {job.id}"


def _counted(count: int, kind: Kind) -> str:
    noun = _NOUNS.get(kind, kind.value)
    return f"{count:,} {noun.removesuffix('s') if count == 1 else noun}"
