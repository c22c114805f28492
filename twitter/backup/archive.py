"""The backup file. It is a ZIP, whose index shows a cut and whose checksums show damage."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO
from zipfile import ZipFile

import msgspec

from core import disk
from twitter.stack.errors import StackError

FORMAT = 1
MANIFEST = "twite-backup.json"
DATABASE = "database.dump"
CHUNK = 2**20

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError)


class Manifest(msgspec.Struct, kw_only=True):
    format: int
    made_at: datetime
    postgres_major: int
    migrations: list[str]
    secret_key: str | None
    # By storage, the names of the files to restore. The ZIP may hold a few more.
    files: dict[str, list[str]]
    # The tables whose rows lie beside the dump, as they were on shards.
    sharded: list[str] = []


class _Versioned(msgspec.Struct):
    format: int


def member(storage: str, name: str) -> str:
    return f"files/{storage}/{name}"


def rows_of(table: str) -> str:
    return f"rows/{table}"


def add(archive: ZipFile, name: str, *, is_compressed: bool = False) -> IO[bytes]:
    entry = zipfile.ZipInfo(name)
    entry.compress_type = zipfile.ZIP_DEFLATED if is_compressed else zipfile.ZIP_STORED
    return archive.open(entry, "w", force_zip64=True)


@contextmanager
def writing(path: Path) -> Iterator[ZipFile]:
    """Only its owner can read the file, and it appears whole or not at all."""
    if path.exists() and not _may_be_replaced(path):
        raise StackError(f"{path} exists and is not a Twite backup. Choose another name.")
    # Not compressed: the dump and the media already are.
    with disk.replacing(path) as file, ZipFile(file, "w") as archive:
        yield archive


@contextmanager
def reading(path: Path) -> Iterator[tuple[ZipFile, Manifest]]:
    """Open a backup, once every byte of it has been checked."""
    with ExitStack() as opened:
        file = opened.enter_context(path.open("rb"))
        is_zip = file.read(4) == b"PK\x03\x04"
        try:
            archive = opened.enter_context(ZipFile(file))
            manifest = _manifest(path, archive)
            _check_contents(path, archive, manifest)
        except (*_DAMAGE, msgspec.DecodeError) as error:
            if not is_zip:
                raise StackError(f"{path} is not a Twite backup.") from None
            raise StackError(f"{path} is cut short or damaged: {error}") from None
        yield archive, manifest


def _manifest(path: Path, archive: ZipFile) -> Manifest:
    if MANIFEST not in archive.namelist():
        raise StackError(f"{path} is not a Twite backup: it has no {MANIFEST}.")
    text = archive.read(MANIFEST)
    if msgspec.json.decode(text, type=_Versioned).format != FORMAT:
        raise StackError(f"{path} was made by a newer Twite. Upgrade, then restore it.")
    return msgspec.json.decode(text, type=Manifest)


def _check_contents(path: Path, archive: ZipFile, manifest: Manifest) -> None:
    needed = {DATABASE, *map(rows_of, manifest.sharded)}
    if not all(table.isidentifier() for table in manifest.sharded):
        raise StackError(f"{path} is damaged: it names a table that cannot be Twite's.")
    for storage, names in manifest.files.items():
        for name in names:
            if {"", ".", ".."} & set(name.replace("\\", "/").split("/")) or "\0" in name:
                raise StackError(f"{path} names a file outside the storage: {name!r}.")
            needed.add(member(storage, name))
    if absent := needed - set(archive.namelist()):
        raise StackError(f"{path} is damaged: it lacks {min(absent)!r}.")
    if damaged := archive.testzip():
        raise StackError(f"{path} is damaged: {damaged!r} fails its checksum.")


def _may_be_replaced(path: Path) -> bool:
    if not path.is_file():
        return False
    try:
        with ZipFile(path) as archive:
            return MANIFEST in archive.namelist()
    except _DAMAGE:
        return path.stat().st_size == 0  # As `mktemp` leaves it.
