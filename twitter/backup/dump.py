"""Postgres's own pg_dump and pg_restore, streaming to and from the backup."""

import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import IO

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from twitter.backup.archive import CHUNK
from twitter.stack import binaries
from twitter.stack.errors import StackError

RESTORE_OPTIONS = ("--clean", "--if-exists", "--no-owner", "--no-privileges")


def connect(url: str) -> psycopg.Connection:
    return psycopg.connect(url, connect_timeout=5, autocommit=True)


def major(database: psycopg.Connection) -> int:
    return database.info.server_version // 10_000


def program(name: str, server_major: int) -> Path:
    """The pinned program if it suits the server, and otherwise the operator's own."""
    if server_major == int(binaries.POSTGRES_MAJOR):
        return binaries.ensure_unsupervised() / name
    if found := shutil.which(name):
        return Path(found)
    raise StackError(f"The server is PostgreSQL {server_major}: put its {name} on the PATH.")


def save(pg_dump: Path, url: str, snapshot: str, to: IO[bytes], more: Sequence[str] = ()) -> None:
    options = [
        "--format=custom",
        f"--snapshot={snapshot}",
        # With it, a restored site would believe what a surviving Redis has cached since.
        "--exclude-table-data=core_generation*",
        "--exclude-table-data=core_cachelease",
        "--exclude-table-data=outbox_region*",
        *more,
    ]
    with running(pg_dump, url, options) as process:
        assert process.stdout
        shutil.copyfileobj(process.stdout, to, CHUNK)


def load(pg_restore: Path, url: str, source: IO[bytes]) -> None:
    """All of it or nothing."""
    with running(pg_restore, url, ["--single-transaction", *RESTORE_OPTIONS]) as process:
        _feed(process, source)


def write_script(pg_restore: Path, source: IO[bytes], to: IO[bytes]) -> None:
    """The SQL that `load` would run. Raises BrokenPipeError if its reader has gone."""
    with _checked(pg_restore, ["--file=-", *RESTORE_OPTIONS], stdout=to) as process:
        _feed(process, source)


def _feed(process: subprocess.Popen[bytes], source: IO[bytes]) -> None:
    assert process.stdin
    with suppress(BrokenPipeError), process.stdin:  # It has failed, and will say why.
        shutil.copyfileobj(source, process.stdin, CHUNK)


def running(
    path: Path, url: str, options: list[str]
) -> AbstractContextManager[subprocess.Popen[bytes]]:
    parameters = {name: str(value) for name, value in conninfo_to_dict(url).items()}
    # Anyone can read a process's arguments.
    secret = {"PGPASSWORD": parameters.pop("password")} if "password" in parameters else {}
    arguments = ["--no-password", f"--dbname={make_conninfo(**parameters)}", *options]
    return _checked(path, arguments, env={**os.environ, **secret})


@contextmanager
def _checked(
    path: Path,
    arguments: list[str],
    *,
    stdout: IO[bytes] | int = subprocess.PIPE,
    env: dict[str, str] | None = None,
) -> Iterator[subprocess.Popen[bytes]]:
    with (
        tempfile.TemporaryFile("w+") as errors,
        subprocess.Popen(
            [path, *arguments], env=env, stdin=subprocess.PIPE, stdout=stdout, stderr=errors
        ) as process,
    ):
        try:
            yield process
        except BaseException:
            process.kill()
            raise
        if process.wait() == -signal.SIGPIPE:
            raise BrokenPipeError
        if process.returncode:
            errors.seek(0)
            raise StackError(f"{path.name} failed:\n{errors.read().strip()}")
