"""Files that survive a power cut, and the room that is kept free on a disk. See docs/disk.md."""

import errno
import fcntl
import io
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

LARGEST_RESERVE = 64 * 2**20
# How many reserves must stay free. Files stop first, then rows, and Postgres has the rest.
FOR_FILES = 3.0
FOR_ROWS = 1.5

# A folder that we may not read is not ours, and some file systems sync none.
_CANNOT_SYNC = (errno.EACCES, errno.EPERM, errno.EINVAL, errno.EROFS, errno.ENOTSUP, errno.EBADF)
_CHUNK = 2**20
_DRAFT_PREFIX, _DRAFT_SUFFIX = ".twite-", ".partial"


def sync(path: Path) -> None:
    """Wait until a file's content, or a folder's list of names, is on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
        if hasattr(fcntl, "F_FULLFSYNC"):  # On macOS, fsync stops at the drive's cache.
            with suppress(OSError):  # Not every file system has it.
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    finally:
        os.close(descriptor)


def sync_folders(path: Path, *, up_to: Path | None = None) -> None:
    """Sync the folders that lead to `path`. Any of them may be new."""
    for folder in path.parents:
        try:
            sync(folder)
        except OSError as error:
            if error.errno not in _CANNOT_SYNC:
                raise
        if folder == up_to:
            return


@contextmanager
def replacing(path: Path, *, keep_room: bool = True) -> Iterator[IO[bytes]]:
    """Write a private file that appears whole or not at all, and is on the disk afterwards.

    Drafts that killed writers left in its folder are removed first.
    """
    _remove_dead_drafts(path.parent)
    descriptor, draft = _new_draft(path.parent)
    try:
        raw = _KeepingRoom(descriptor, path.parent) if keep_room else io.FileIO(descriptor, "r+")
        with io.BufferedRandom(raw, _CHUNK) as file:
            yield file
            file.flush()
            sync(draft)
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    sync_folders(path, up_to=path.parent)


def is_locked(path: Path) -> bool:
    """Does a living process hold an exclusive `flock` on it?"""
    with path.open("rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def is_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def full() -> OSError:
    return OSError(errno.ENOSPC, "Too little space is left on the disk")


def usage(path: Path) -> tuple[int, int]:
    """The free bytes and the size of the disk that holds `path`, or will hold it."""
    found = shutil.disk_usage(next(p for p in (path, *path.absolute().parents) if p.exists()))
    return found.free, found.total


def watched(data: Path, media: Path) -> dict[str, Path]:
    """A folder on each disk that Twite writes to, by a name for it."""
    folders = {"data": data, "postgres": data / "postgres", "media": Path(media)}
    with suppress(FileNotFoundError):
        folders["temp"] = Path(tempfile.gettempdir())
    first: dict[int, str] = {}
    for name, folder in folders.items():
        with suppress(OSError):
            first.setdefault(folder.stat().st_dev, name)
    return {name: folders[name] for name in first.values()}


def reserve_for(disk_size: int) -> int:
    return min(LARGEST_RESERVE, disk_size // 12)


def has_room(path: Path, size: int = 0, *, keep: float = FOR_FILES) -> bool:
    free, total = usage(path)
    return not total or free - size >= keep * reserve_for(total)  # Some mounts tell no size.


def require_room(path: Path, size: int = 0, *, keep: float = FOR_FILES) -> None:
    """Fail as a full disk does, a little before it is full."""
    if not has_room(path, size, keep=keep):
        raise full()


def temp_folder(size: int = 0) -> Path:
    """The folder for temporary files, which must have room for `size` bytes."""
    try:
        folder = Path(tempfile.gettempdir())
    except FileNotFoundError as error:  # It looks for one that it can write a few bytes to.
        raise full() from error
    require_room(folder, size)
    return folder


@contextmanager
def temp_file() -> Iterator[IO[bytes]]:
    """A nameless file that cannot fill the disk."""
    folder = temp_folder()
    with (
        tempfile.TemporaryFile(dir=folder) as nameless,
        io.BufferedRandom(_KeepingRoom(os.dup(nameless.fileno()), folder), _CHUNK) as file,
    ):
        yield file


def allocate(file: IO[bytes], size: int) -> None:
    """Give a file real blocks for its first `size` bytes. What it holds is kept."""
    if hasattr(os, "posix_fallocate"):
        os.posix_fallocate(file.fileno(), 0, size)
    else:
        file.write(bytes(max(0, size - file.seek(0, os.SEEK_END))))


class _KeepingRoom(io.FileIO):
    def __init__(self, descriptor: int, folder: Path) -> None:
        super().__init__(descriptor, "r+")
        self._folder = folder

    def write(self, data: Any, /) -> int:
        require_room(self._folder, len(data))
        return super().write(data)


def _new_draft(folder: Path) -> tuple[int, Path]:
    """It stays locked while it is open, which tells it from a dead one."""
    while True:
        descriptor, name = tempfile.mkstemp(_DRAFT_SUFFIX, _DRAFT_PREFIX, folder)
        with suppress(OSError):  # Some network mounts have no locks.
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        if Path(name).exists():
            return descriptor, Path(name)
        os.close(descriptor)  # It was taken for a dead one before we had the lock.


def _remove_dead_drafts(folder: Path) -> None:
    for draft in folder.glob(f"{_DRAFT_PREFIX}*{_DRAFT_SUFFIX}"):
        with suppress(OSError), draft.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            draft.unlink()
