"""Restoring into a stopped, empty site. The database comes last, in one transaction."""

import os
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from zipfile import ZipFile

import psycopg
from django.apps import apps
from django.core.files import File
from django.db.migrations.loader import MigrationLoader
from psycopg import sql

from attachments import public_copies
from twitter import storages
from twitter.backup import archive, dump, sharded
from twitter.backup.archive import Manifest
from twitter.sharding.cluster import EXTRA_TABLES
from twitter.stack import servers
from twitter.stack.errors import StackError
from twitter.stack.folder import Credentials, DataFolder, read_json, write_json
from twitter.stack.supervisor import Supervisor

_TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"
_FUNCTIONS = """
    SELECT oid::regprocedure::text FROM pg_proc
    WHERE pronamespace = current_schema()::regnamespace AND split_part(proname, '_', 1) = ANY(%s)
"""
# The workers of a Citus cluster keep connections of their own to its coordinator.
_OTHER_CLIENTS = """
    SELECT count(*) FROM pg_stat_activity
    WHERE datname = current_database() AND pid <> pg_backend_pid()
        AND backend_type = 'client backend' AND NOT starts_with(application_name, 'citus_internal')
"""
_ONLY_EMPTY = "A backup is restored only into an empty site."


def restore(path: Path, folder: DataFolder) -> Manifest:
    if folder.running():
        raise StackError(f"Twite is running in {folder.path}. Stop it. {_ONLY_EMPTY}")
    with archive.reading(path) as (backup, manifest):
        _check_release(path, manifest)
        with folder.claimed(), Supervisor(folder) as supervisor:
            url = servers.start(supervisor, os.environ, durable=True)["DATABASE_URL"]
            with dump.connect(url) as database, supervisor.interruptible(), ExitStack() as undo:
                tables = _empty_tables(database, manifest)
                pg_restore = dump.program("pg_restore", dump.major(database))
                _restore_files(backup, manifest, undo)
                _keep_secret_key(folder, manifest)
                _unmigrate(database, tables)
                if manifest.sharded:
                    sharded.load(pg_restore.parent, url, backup, manifest.sharded)
                else:
                    with backup.open(archive.DATABASE) as source:
                        dump.load(pg_restore, url, source)
                undo.pop_all()
                database.execute("ANALYZE")  # A dump holds no statistics for the planner.
    return manifest


def _check_release(path: Path, manifest: Manifest) -> None:
    known = {f"{app}.{name}" for app, name in MigrationLoader(None).disk_migrations}
    if unknown := set(manifest.migrations) - known:
        raise StackError(
            f"{path} is from a newer Twite, with the migration {min(unknown)}. Upgrade first."
        )
    needed = {alias for alias, names in manifest.files.items() if names}
    if unknown := needed - set(storages.of_users()):
        raise StackError(f"{path} has files for the storage {min(unknown)!r}, which is not set up.")


def _empty_tables(database: psycopg.Connection, manifest: Manifest) -> set[str]:
    """The tables of a site that has been started, but that nobody has joined."""
    if dump.major(database) < manifest.postgres_major:
        raise StackError(f"The backup needs PostgreSQL {manifest.postgres_major} or newer.")
    tables = {name for (name,) in database.execute(_TABLES)}
    ours = {model._meta.db_table for model in apps.get_models(include_auto_created=True)}
    if foreign := tables - ours - {"django_migrations", *EXTRA_TABLES}:
        raise StackError(f"The database has a table {min(foreign)!r}, not Twite's. {_ONLY_EMPTY}")
    if "accounts_user" in tables and database.execute("SELECT FROM accounts_user LIMIT 1").rowcount:
        raise StackError(f"The database already has accounts. {_ONLY_EMPTY}")
    ((clients,),) = database.execute(_OTHER_CLIENTS)
    if clients:
        raise StackError("Something else is connected to the database. Stop Twite on every host.")
    return tables


def _unmigrate(database: psycopg.Connection, tables: set[str]) -> None:
    """Drop what migrations made, which may be those of a later release than the backup's."""
    with database.transaction():
        for table in tables:
            database.execute(sql.SQL("DROP TABLE {} CASCADE").format(sql.Identifier(table)))
        labels = [app.label for app in apps.get_app_configs()] if tables else []
        for (function,) in database.execute(_FUNCTIONS, [labels]).fetchall():
            database.execute(sql.SQL("DROP FUNCTION {}").format(sql.SQL(function)))


def _restore_files(backup: ZipFile, manifest: Manifest, undo: ExitStack) -> None:
    targets = storages.of_users()
    # The backup's own files may be there already, from a restore that was killed.
    present = {alias: set(storages.names_in(storage)) for alias, storage in targets.items()}
    for alias, names in present.items():
        _refuse_others(alias, names, manifest.files.get(alias, ()))
    if public_copies.are_kept():
        # A copy without a row would stay public for good: no deletion or takedown could reach it.
        copies = storages.names_in(public_copies.bucket())
        _refuse_others("public", copies, manifest.files.get("default", ()))
    for alias, storage in targets.items():
        for name in manifest.files.get(alias, ()):
            member = backup.getinfo(archive.member(alias, name))
            if name in present[alias]:
                if storage.size(name) == member.file_size:
                    continue
                storage.delete(name)
            undo.callback(storage.delete, name)
            with backup.open(member) as content:
                file = File(content)
                file.size = member.file_size
                storage.save(name, file)
    os.sync()  # The files must be on the disk before the rows that name them.


def _refuse_others(alias: str, present: Iterable[str], saved: Iterable[str]) -> None:
    if others := set(present).difference(saved):
        raise StackError(f"The {alias} storage already has {min(others)!r}. {_ONLY_EMPTY}")


def _keep_secret_key(folder: DataFolder, manifest: Manifest) -> None:
    credentials = read_json(folder.credentials_file, Credentials)
    if credentials and manifest.secret_key:
        credentials.secret_key = manifest.secret_key
        write_json(folder.credentials_file, credentials)
