"""Detecting a file's format from its content, and choosing its reader."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO

from core.text.decoding import decoded
from transfer.readers import container, json_stream, mastodon_archive, tarball, twite, x, x_layout
from transfer.readers.container import Container
from transfer.readers.items import BadArchive, Kind, Source
from transfer.readers.mastodon import AddressList, Memberships

_JSON_OBJECT = re.compile(r'\s*\{\s*"')


def of_file(file: IO[bytes], list_kind: Kind | None = None) -> Source:
    """Quick, whatever the size: only `Source.items` reads the tweets. The file must stay open.

    A tar file has to go through `tarball.as_zip` first.
    """
    file.seek(0)
    head = file.read(512)
    file.seek(0)
    if head.startswith((b"PK\3\4", b"PK\5\6")):
        return _of_container(container.of_zip(file), list_kind)
    opening = "".join(decoded(io.BytesIO(head), "replace"))
    if _JSON_OBJECT.match(opening):
        return _of_container(container.of_file(mastodon_archive.OUTBOX, file), list_kind)
    if match := json_stream.ASSIGNMENT.match(opening):
        if re.fullmatch(x.VARIABLE, match[1]):
            return _of_container(container.of_file("tweets.js", file), list_kind)
        if "." in match[1]:
            raise BadArchive(f"This file holds {match[1]}, not tweets. Give the whole archive.")
    if not head and list_kind is None:
        raise BadArchive("The file is empty.")
    return Memberships(file) if list_kind == Kind.LISTS else AddressList(file, list_kind)


@contextmanager
def of_path(path: Path, list_kind: Kind | None = None) -> Iterator[Source]:
    if path.is_dir():
        yield _of_container(container.of_folder(path), list_kind)
        return
    with path.open("rb") as file:
        if not file.seekable():
            raise BadArchive("Give a file or a folder, not a pipe.")
        with tarball.as_zip(file) if tarball.is_one(file) else nullcontext(file) as readable:
            yield of_file(readable, list_kind)


def refuse_list(list_kind: Kind | None) -> None:
    if list_kind:
        raise BadArchive("`list` is only for a CSV file, and this is not one.")


def _of_container(files: Container, list_kind: Kind | None) -> Source:
    refuse_list(list_kind)
    if export := twite.find(files):
        return export
    if layout := x_layout.find(files):
        return x.XArchive(files, layout)
    if archive := mastodon_archive.find(files):
        return archive
    if any(name.lower().endswith((".zip", ".tar.gz")) for name in files.members):
        raise BadArchive("It holds no tweets, but another ZIP or tar.gz. Give that one.")
    raise BadArchive(
        "This is no archive from X or Mastodon, or export from Twite: it has no tweets.js,"
        f" tweet.js, data/js/tweets/, {mastodon_archive.OUTBOX} or {twite.INDEX}."
    )
