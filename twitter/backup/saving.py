"""Backing up a site that goes on serving.

Files cannot be frozen with the database, but a finished one never changes. So they are copied
on both sides of its snapshot. An upload that came and went in between shows as a row without its
file, and a new snapshot is taken.
"""

import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from zipfile import ZipFile

import msgspec
import psycopg
from django.conf import settings
from django.core.files.storage import FileSystemStorage, Storage
from django.utils import timezone

from core.postgres import citus
from twitter import environment, storages
from twitter.backup import archive, dump, sharded
from twitter.backup.archive import Manifest
from twitter.sharding.cluster import TABLES
from twitter.stack.errors import StackError

MOST_SNAPSHOTS = 5

Files = set[tuple[str, str]]  # A storage's alias, and a name in it.


@dataclass(frozen=True)
class Saved:
    manifest: Manifest
    lost: list[str]  # Files that the database names, and that are missing or empty.


def save(path: Path, database_url: str) -> Saved:
    if path.resolve().is_relative_to(Path(settings.MEDIA_ROOT).resolve()):
        raise StackError(f"{path} is among the files that it would hold. Choose another folder.")
    with dump.connect(database_url) as database, archive.writing(path) as backup:
        pg_dump = dump.program("pg_dump", dump.major(database))
        is_sharded = citus.is_sharded(database)
        taking = _snapshot_with_files(database, database_url, backup, is_sharded=is_sharded)
        with taking as (snapshot, files, lost):
            applied = database.execute("SELECT app || '.' || name FROM django_migrations")
            manifest = Manifest(
                format=archive.FORMAT,
                made_at=timezone.now(),
                postgres_major=dump.major(database),
                migrations=sorted(name for (name,) in applied),
                secret_key=environment.text("TWITE_SECRET_KEY", "") or None,
                files={
                    alias: sorted(name for storage, name in files if storage == alias)
                    for alias in storages.of_users()
                },
                sharded=list(TABLES) if is_sharded else [],
            )
            with archive.add(backup, archive.DATABASE) as to:
                options = sharded.DUMP_OPTIONS if is_sharded else []
                dump.save(pg_dump, database_url, snapshot, to, options)
            if is_sharded:
                sharded.save(database, backup)
        backup.writestr(archive.MANIFEST, msgspec.json.encode(manifest))
    return Saved(manifest, sorted(name for _, name in lost))


@contextmanager
def _snapshot_with_files(
    database: psycopg.Connection, url: str, backup: ZipFile, *, is_sharded: bool
) -> Iterator[tuple[str, Files, Files]]:
    """A snapshot's name, the files that go with it, and those that it needs in vain."""
    copied: dict[tuple[str, str], int] = {}
    lost_before: Files = set()
    _copy_new(backup, copied)  # The bulk, so that the passes around the snapshot are short.
    for attempt in count(1):
        before = _copy_new(backup, copied)
        with database.transaction():
            database.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            database.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
            with sharded.one_moment(database, url) if is_sharded else nullcontext():
                ((snapshot,),) = database.execute("SELECT pg_export_snapshot()")
            files = before | _copy_new(backup, copied)
            needed = {("default", name) for (name,) in database.execute(storages.NEEDED)}
            lost = needed - {file for file in files if copied[file]}
            # What two snapshots in a row lack was not lost to a race.
            if lost <= lost_before or attempt == MOST_SNAPSHOTS:
                yield snapshot, files, lost
                return
        lost_before = lost


def _copy_new(backup: ZipFile, copied: dict[tuple[str, str], int]) -> Files:
    """Copy the files that are not in the backup yet, and return all that are stored now."""
    present: Files = set()
    for alias, storage in storages.of_users().items():
        for name in storages.names_in(storage):
            with suppress(FileNotFoundError):
                if (alias, name) not in copied or _has_grown(storage, name, copied[alias, name]):
                    copied[alias, name] = _copy(storage, name, backup, archive.member(alias, name))
                present.add((alias, name))
    return present


def _has_grown(storage: Storage, name: str, size: int) -> bool:
    """A disk shows a file while it is being written. A bucket does not, and is slow to ask."""
    return isinstance(storage, FileSystemStorage) and storage.size(name) != size


def _copy(storage: Storage, name: str, backup: ZipFile, member: str) -> int:
    # Of two members with one name, the later is the one that is read.
    with storage.open(name, "rb") as source, warnings.catch_warnings(action="ignore"):
        with archive.add(backup, member) as to:
            shutil.copyfileobj(source, to, archive.CHUNK)
        return backup.getinfo(member).file_size
