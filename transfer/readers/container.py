"""A ZIP, a folder or a lone file as a set of named files. None of them is ever unpacked to disk."""

import gzip
import hashlib
import io
import os
import re
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

from transfer.readers.items import BadArchive

# zipfile holds the list of a ZIP's files in memory. This is room for about 200,000.
MAX_LISTING_BYTES = 24 * 2**20
MAX_DATA_BYTES = 4 * 2**30
MAX_FOLDER_FILES = 500_000
# Tweets shrink 10 to 30 times, and deflate cannot do better than 1,032.
MAX_RATIO = 400
RATIO_FROM_BYTES = 4 * 2**20
MAX_EXPANSION = 20  # For pictures and videos, which hardly shrink at all.

# What zipfile, tarfile and gzip raise for a damaged file.
DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, gzip.BadGzipFile, zlib.error),
    *(EOFError, NotImplementedError, struct.error, UnicodeError),
)

_ESCAPING = re.compile(r"^/|^[A-Za-z]:|(^|/)\.\.(/|$)")
_MAC_METADATA = re.compile(r"(^|/)(__MACOSX/|\._)")


@dataclass(frozen=True, slots=True)
class Member:
    size: int
    packed_size: int
    stamp: int  # Changes with the content.
    open: Callable[[], IO[bytes]]


class Container:
    def __init__(self, members: dict[str, Member]) -> None:
        self.members = members

    def fingerprint(self, names: Iterable[str]) -> str:
        stamps = [(self.members[name].size, self.members[name].stamp) for name in names]
        return hashlib.sha256(repr(stamps).encode()).hexdigest()

    def check_data(self, names: Iterable[str], max_bytes: int) -> None:
        """Refuse a bomb before reading it. zipfile never gives more than the declared size."""
        total = 0
        for name in names:
            member = self.members[name]
            total += member.size
            check_growth(name, member.packed_size, member.size, MAX_RATIO)
        if total > max_bytes:
            raise BadArchive(f"Its data files hold {total:,} bytes. The limit is {max_bytes:,}.")

    def check_media(self, names: Iterable[str]) -> None:
        members = [self.members[name] for name in names]
        size, packed_size = sum(m.size for m in members), sum(m.packed_size for m in members)
        check_growth("The media", packed_size, size, MAX_EXPANSION)

    def open(self, name: str) -> IO[bytes]:
        if name not in self.members:
            raise BadArchive(f"The archive lacks {name}.")
        return self.members[name].open()


@contextmanager
def reading(name: str) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        raise BadArchive(f"{name} is damaged or cut short ({error}). Download it again.") from None


def check_growth(name: str, packed_size: int, size: int, ratio: int) -> None:
    if size > max(RATIO_FROM_BYTES, packed_size * ratio):
        raise BadArchive(f"{name} would grow from {packed_size:,} to {size:,} bytes: a ZIP bomb.")


def too_many_files() -> BadArchive:
    return BadArchive("The archive lists too many files. Zip only the tweets and their media.")


def of_zip(file: IO[bytes]) -> Container:
    size = file.seek(0, os.SEEK_END)
    with reading("The ZIP"):
        archive = zipfile.ZipFile(_Bounded(file, size))
    members = {}
    for info in archive.infolist():
        name = info.filename.replace("\\", "/")  # As some Windows tools write it.
        if _ESCAPING.search(name):
            raise BadArchive(f"The ZIP holds a path that leads out of it: {name[:100]!r}.")
        if not name.endswith("/") and not _MAC_METADATA.search(name):
            opener = partial(_open_member, archive, info)
            members[name] = Member(info.file_size, info.compress_size, info.CRC, opener)
    if sum(member.packed_size for member in members.values()) > size:
        raise BadArchive("The ZIP's files overlap, as in a ZIP bomb.")
    return Container(members)


def of_folder(root: Path) -> Container:
    members = {}
    for folder, _, names in os.walk(root):
        for path in map(Path(folder).joinpath, names):
            name = path.relative_to(root).as_posix()
            if path.is_symlink() and not path.resolve().is_relative_to(root.resolve()):
                raise BadArchive(f"The folder holds a link that leads out of it: {name!r}.")
            if path.is_file() and not _MAC_METADATA.search(name):
                stat = path.stat()
                opener = partial(_open_path, path)
                members[name] = Member(stat.st_size, stat.st_size, stat.st_mtime_ns, opener)
        if len(members) > MAX_FOLDER_FILES:
            raise BadArchive(f"The folder holds over {MAX_FOLDER_FILES:,} files.")
    return Container(members)


def of_file(name: str, file: IO[bytes]) -> Container:
    size = file.seek(0, os.SEEK_END)

    def rewound() -> IO[bytes]:
        file.seek(0)
        return io.BufferedReader(_Bounded(file, size))

    return Container({name: Member(size, size, zlib.crc32(rewound().read(2**20)), rewound)})


def _open_path(path: Path) -> IO[bytes]:
    return path.open("rb")


def _open_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    if info.flag_bits & 1:
        raise BadArchive("The ZIP has a password. Zip it again without one.")
    # zipfile would expand bzip2 and LZMA without a bound.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise BadArchive("The ZIP is not compressed with plain Deflate. Use the ZIP as it came.")
    return archive.open(info)


class _Bounded(io.RawIOBase):
    """Wraps a file without closing it, and refuses a ZIP's out-of-range offsets and sizes."""

    def __init__(self, file: IO[bytes], size: int) -> None:
        self._file, self._size = file, size

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        target = offset + (0, self._file.tell(), self._size)[whence]
        if whence == os.SEEK_END and target < 0:
            raise OSError("The file is shorter than that.")  # How zipfile learns that it is.
        if not 0 <= target <= self._size:
            raise zipfile.BadZipFile("it points outside itself")
        return self._file.seek(target)

    def read(self, size: int = -1) -> bytes:
        if size > MAX_LISTING_BYTES:
            raise too_many_files()
        return self._file.read(size)

    def readinto(self, buffer: Any) -> int:
        data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)
