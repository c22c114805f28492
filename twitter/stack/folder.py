"""The data folder: its lock, and the small private files in which a stack describes itself."""

import fcntl
import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TypeVar

import msgspec

from core import disk
from twitter.stack.errors import StackError
from twitter.stack.reserve import Reserve

T = TypeVar("T")


class Endpoint(msgspec.Struct):
    port: int | None = None
    password: str = msgspec.field(default_factory=lambda: secrets.token_hex(24))


class Credentials(msgspec.Struct):
    """Made on the first start and kept, so that URLs and signatures outlive a restart."""

    secret_key: str = msgspec.field(default_factory=lambda: secrets.token_urlsafe(48))
    metrics_token: str = msgspec.field(default_factory=lambda: secrets.token_urlsafe(32))
    postgres: Endpoint = msgspec.field(default_factory=Endpoint)
    cache: Endpoint = msgspec.field(default_factory=Endpoint)
    broker: Endpoint = msgspec.field(default_factory=Endpoint)


class RunningStack(msgspec.Struct):
    """What another command needs in order to work on a stack that is up."""

    url: str
    settings: dict[str, str]


class DataFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.logs = path / "logs"
        self.credentials_file = path / "credentials.json"
        self.processes_file = path / "processes.json"
        self.reserve = Reserve(path)
        self._running_file = path / "running.json"
        self._lock_file = path / "lock"

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Be this folder's only launcher. The kernel frees the lock however we end."""
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        if self._lock_file.exists() and (owner := self._lock_file.stat().st_uid) != os.geteuid():
            raise StackError(
                f"The data in {self.path} belongs to user {owner}. "
                "Start Twite as that user, or choose another TWITE_DATA_DIR."
            )
        disk.sync_folders(self.path)
        self.reserve.release_if_full()
        with open(self._lock_file, "a+", opener=_open_private) as lock:
            self._acquire(lock)
            self._running_file.unlink(missing_ok=True)
            self.logs.mkdir(mode=0o700, exist_ok=True)
            try:
                yield
            finally:
                self._running_file.unlink(missing_ok=True)

    def _acquire(self, lock: IO[str]) -> None:
        # More than one try, because `running` holds the lock for an instant to test it.
        for _ in range(10):
            if _try_lock(lock, fcntl.LOCK_EX):
                lock.truncate(0)
                print(os.getpid(), file=lock, flush=True)
                return
            time.sleep(0.03)
        stack = self.running()
        raise StackError(
            f"Twite is already {f'running at {stack.url}' if stack else 'starting'} from "
            f"{self.path} (process {self._lock_file.read_text().strip()}). "
            "For a second stack, set another TWITE_DATA_DIR and --port."
        )

    def launcher_pid(self) -> int:
        return int(self._lock_file.read_text())

    def announce(self, stack: RunningStack) -> None:
        write_json(self._running_file, stack)

    def running(self) -> RunningStack | None:
        try:
            with self._lock_file.open() as lock:
                if _try_lock(lock, fcntl.LOCK_SH):
                    return None
        except FileNotFoundError:
            return None
        return read_json(self._running_file, RunningStack)

    def not_running(self) -> StackError:
        return StackError(
            f"Twite is not running in {self.path}. Start it with `twite up` (in a clone, "
            "`bin/run`), or set TWITE_DATA_DIR to the data folder of a running stack."
        )


def read_json(path: Path, shape: type[T]) -> T | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=shape)
    except FileNotFoundError:
        return None
    except msgspec.DecodeError as error:
        raise StackError(f"{path} is damaged: {error}") from error


def write_json(path: Path, value: object) -> None:
    write_private(path, msgspec.json.format(msgspec.json.encode(value)).decode() + "\n")


def write_private(path: Path, text: str) -> None:
    """Replace a file in one step, so that neither a reader nor a crash meets half of it."""
    with disk.replacing(path, keep_room=False) as file:
        file.write(text.encode())


def _open_private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _try_lock(file: IO[str], kind: int) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
