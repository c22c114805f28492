"""A tar file, gzipped or not, as a ZIP. A tar has no listing, and is read from its start."""

import gzip
import os
import shutil
import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from core import disk
from transfer import limits
from transfer.readers import container
from transfer.readers.items import BadArchive

_GZIP = b"\x1f\x8b"
_MAGIC, _MAGIC_AT = b"ustar", 257
# tarfile holds a file's headers in memory, whatever size they declare.
_HEADER_BYTES = 2**15
_PADDING_BYTES = 2**20
_LISTING_ENTRY_BYTES = 100  # Besides its name.
_DATA = (".json", ".js")


def is_one(file: IO[bytes]) -> bool:
    try:
        return _uncompressed(file).read(_MAGIC_AT + len(_MAGIC))[_MAGIC_AT:] == _MAGIC
    except container.DAMAGE:
        return False
    finally:
        file.seek(0)


@contextmanager
def as_zip(file: IO[bytes]) -> Iterator[IO[bytes]]:
    """A temporary file. The limits on a ZIP apply before each file is copied into it."""
    packed_size = file.seek(0, os.SEEK_END)
    with disk.temp_file() as scratch:
        with container.reading("The archive"), zipfile.ZipFile(scratch, "w") as archive:
            # Pictures hardly shrink, so Deflate is used only where the copy would grow large.
            archive.compresslevel = 1
            for name, size, content in _files(_uncompressed(file), _Budget(packed_size)):
                is_growing = scratch.tell() + size > 2 * packed_size
                archive.compression = zipfile.ZIP_DEFLATED if is_growing else zipfile.ZIP_STORED
                with archive.open(name, "w", force_zip64=True) as entry:
                    shutil.copyfileobj(content, entry)
        scratch.seek(0)
        yield scratch


def _uncompressed(file: IO[bytes]) -> IO[bytes] | gzip.GzipFile:
    file.seek(0)
    is_gzip = file.read(len(_GZIP)) == _GZIP
    file.seek(0)
    return gzip.GzipFile(fileobj=file, mode="rb") if is_gzip else file


class _Budget:
    def __init__(self, packed_size: int) -> None:
        self._packed_size = packed_size
        self._data = self._media = self._listing = 0

    def spend(self, name: str, size: int) -> None:
        if size < 0:
            raise tarfile.ReadError("a size is negative")
        self._listing += _LISTING_ENTRY_BYTES + len(name.encode())
        if self._listing > container.MAX_LISTING_BYTES:
            raise container.too_many_files()
        if name.endswith(_DATA):
            self._data += size
        else:
            self._media += size
        container.check_growth("Its data", self._packed_size, self._data, container.MAX_RATIO)
        container.check_growth("The media", self._packed_size, self._media, container.MAX_EXPANSION)
        if self._data + self._media > limits.MAX_UPLOAD_BYTES:
            raise BadArchive(f"It holds over {limits.MAX_UPLOAD_BYTES:,} bytes.")


class _Rationed:
    """A stream that gives only as many bytes as have been allowed."""

    def __init__(self, stream: IO[bytes] | gzip.GzipFile) -> None:
        self._stream, self.allowed = stream, _HEADER_BYTES

    def read(self, size: int) -> bytes:
        data = self._stream.read(size)
        self.allowed -= len(data)
        if self.allowed < 0:
            raise BadArchive("The archive has far more than files in it, as a bomb has.")
        return data


def _files(
    stream: IO[bytes] | gzip.GzipFile, budget: _Budget
) -> Iterator[tuple[str, int, IO[bytes]]]:
    """The plain files, each to be read before the next. Links are not followed."""
    rationed, seen = _Rationed(stream), set()
    with tarfile.open(fileobj=rationed, mode="r|", errors="replace") as tar:  # type: ignore[call-overload]
        for member in tar:
            # Mastodon has written the whole path of each picture on its server.
            name = member.name.lstrip("/").removeprefix("./")
            budget.spend(name, member.size)
            rationed.allowed = member.size + _HEADER_BYTES
            if member.isfile() and name and name not in seen:
                seen.add(name)
                yield name, member.size, tar.extractfile(member)
    rationed.allowed = _PADDING_BYTES
    while rationed.read(_HEADER_BYTES):  # To the checksum at the end of the gzip data.
        pass
