"""The stack's own Postgres."""

import os
import pwd
import shutil
import signal
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil
import psycopg

from twitter.stack import processes
from twitter.stack.binaries import POSTGRES_MAJOR
from twitter.stack.errors import StackError
from twitter.stack.folder import Endpoint
from twitter.stack.ports import LOOPBACK
from twitter.stack.program import Program
from twitter.stack.supervisor import Supervisor

SETTINGS = {
    "listen_addresses": LOOPBACK,
    "unix_socket_directories": "",  # A socket's path is too short for some data folders.
    "max_connections": "200",
    "jit": "off",  # Compiling takes longer than any of our queries.
    "idle_in_transaction_session_timeout": "20s",  # Or a hung process keeps its locks for good.
}
THROWAWAY_SETTINGS = {"fsync": "off", "synchronous_commit": "off", "full_page_writes": "off"}
INITDB_OPTIONS = [
    "--username=twite",
    "--auth-host=scram-sha-256",
    "--auth-local=reject",
    "--encoding=UTF8",
    "--locale=C",
    "--locale-provider=builtin",
    "--builtin-locale=C.UTF-8",
    "--no-instructions",
]


def url(endpoint: Endpoint) -> str:
    return f"postgresql://twite:{endpoint.password}@{LOOPBACK}:{endpoint.port}/twite"


def prepare(supervisor: Supervisor, bin_dir: Path, endpoint: Endpoint, *, durable: bool) -> Program:
    """Create the database if this is its first start, and return the server to run."""
    data = supervisor.folder.path / "postgres"
    if not data.exists():
        _create(supervisor, bin_dir, data, endpoint.password, durable=durable)
    if (version := (data / "PG_VERSION").read_text().strip()) != POSTGRES_MAJOR:
        raise StackError(f"{data} is from PostgreSQL {version}, and Twite runs {POSTGRES_MAJOR}.")
    _hand_over(data)
    settings = SETTINGS | {"port": str(endpoint.port)} | ({} if durable else THROWAWAY_SETTINGS)
    if not any((data / "pg_replslot").iterdir()):
        # With slots allowed, each checkpoint writes a new file, and panics on a full disk.
        settings["max_replication_slots"] = "0"
    options = [f"--{name}={value}" for name, value in settings.items()]
    return replace(
        _program("postgres", [bin_dir / "postgres", *options], data),
        is_ready=lambda process: _accepts(endpoint),
        before_start=lambda: _clear_crash(data),
    )


def _create(
    supervisor: Supervisor, bin_dir: Path, data: Path, password: str, *, durable: bool
) -> None:
    # Built under another name, so that an interrupted first start leaves no half of a database.
    draft = data.with_suffix(".new")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(mode=0o700)
    _hand_over(draft)
    sync = [] if durable else ["--no-sync"]
    supervisor.run(_program("initdb", [bin_dir / "initdb", *INITDB_OPTIONS, *sync], draft))
    options = ["--single", "--exit_on_error=on", f"--fsync={durable}", "postgres"]
    supervisor.run(
        _program("initdb", [bin_dir / "postgres", *options], draft),
        stdin=f"ALTER ROLE twite PASSWORD '{password}'\nCREATE DATABASE twite\n",
    )
    draft.rename(data)


def _program(name: str, command: list[str | Path], data: Path) -> Program:
    account = _account()
    # That account may have no way down to the data folder. We enter the folder before we give up
    # root, and Linux lets Postgres name it from the inside.
    path = "/proc/self/cwd" if account and sys.platform == "linux" else str(data)
    return Program(
        name=name,
        command=command,
        cwd=data,
        env={"PGDATA": path, "PATH": os.defpath, "LC_ALL": "C", "TZ": "UTC"},
        account=account,
        stop_signal=signal.SIGINT,  # On SIGTERM it would wait for every client to leave.
    )


def _account() -> pwd.struct_passwd | None:
    """Who runs Postgres in our place, since it refuses to run as root."""
    if os.geteuid() != 0:
        return None
    try:
        return pwd.getpwnam("nobody")
    except KeyError:
        raise StackError("Postgres cannot run as root, and there is no user `nobody`.") from None


def _hand_over(data: Path) -> None:
    if (account := _account()) and data.stat().st_uid != account.pw_uid:
        for path in [*data.rglob("*"), data]:
            os.chown(path, account.pw_uid, account.pw_gid, follow_symlinks=False)


def _accepts(endpoint: Endpoint) -> bool:
    try:
        psycopg.connect(url(endpoint), connect_timeout=2).close()
    except psycopg.OperationalError as error:
        if "password authentication failed" in str(error):
            raise StackError("Postgres refuses the password in credentials.json.") from error
        return False
    return True


def _clear_crash(data: Path) -> None:
    """Remove what would keep Postgres from starting after its main process was killed."""
    pid_file = data / "postmaster.pid"
    try:
        pid = abs(int(pid_file.read_text().partition("\n")[0]))
    except (FileNotFoundError, ValueError):
        return
    if (holder := processes.living_pid(pid)) and _is_postgres(holder):
        return
    # Backends leave their parent's process group, and a busy one does not notice its death.
    processes.kill([process for process in processes.working_in(data) if _is_postgres(process)])
    pid_file.unlink(missing_ok=True)


def _is_postgres(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.name() == "postgres"
    return False
