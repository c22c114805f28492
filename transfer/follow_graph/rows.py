"""A graph's file as lines and cells."""

import csv
import gzip
import io
import itertools
import re
import zlib
from collections.abc import Iterable, Iterator
from typing import IO, Any, NamedTuple

from core.text.decoding import decoded

MAX_LINE = 10_000

_SEPARATORS = re.compile(r"[\t,;|]")
_COMMENT = re.compile(r"[#%]|//|^\s*\"?sep=.\"?\s*$")
_COMMENT_MARK = re.compile(r"^\s*(?:[#%]+|//)(?:\t| +)?")
_QUOTED = re.compile(r'"[^"]*"')


class BadEdgeList(Exception):
    """The file cannot be taken as it is. The message says where and why."""


class Line(NamedTuple):
    number: int
    text: str

    @property
    def separator(self) -> str:
        """The commonest, or "" if only spaces part the cells."""
        found = _SEPARATORS.findall(_QUOTED.sub("", self.text))
        return max(found, key=found.count, default="")

    def cells(self) -> list[str]:
        """Those that are not empty, up to a comment, whatever parts them."""
        text = _COMMENT.split(self.text, maxsplit=1)[0].strip()
        cells = _SEPARATORS.split(text) if _SEPARATORS.search(text) else text.split()
        return [bare for cell in cells if (bare := cell.strip().strip("\"'"))]

    def columns(self) -> list[str]:
        """As `of_table` reads it, if it has more than two."""
        found = next(of_table([self], self.separator), (0, []))[1] if self.separator else []
        return found if len(found) > 2 else self.cells()

    def uncommented(self) -> "Line":
        return Line(self.number, _COMMENT_MARK.sub("", self.text))


def lines(file: IO[bytes]) -> Iterator[Line]:
    """Those that are not blank."""
    try:
        for number, text in enumerate(_split(file), 1):
            if len(text) > MAX_LINE or "\0" in text:
                raise BadEdgeList(f"Line {number} is not a line of text. Save the file as CSV.")
            if text and not text.isspace():
                # Files that were joined each bring a mark, and DOS ends one with Ctrl-Z.
                yield Line(number, text.replace("\ufeff", "").rstrip("\x1a"))
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise BadEdgeList(f"The gzip data is damaged or cut short: {error}.") from None


def of_table(lines: Iterable[Line], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Numbered rows of CSV. Empty cells keep their places, and a quoted one may hold anything."""
    start = 0

    def texts() -> Iterator[str]:
        nonlocal start
        for line in lines:
            if start or not line.text.startswith(("#", "%", "//")):
                start = start or line.number
                yield f"{line.text}\n"

    try:
        for row in csv.reader(texts(), delimiter=separator, skipinitialspace=True, strict=True):
            cells = [cell.strip().strip("'") for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            yield start, cells
            start = 0
    except csv.Error:
        raise BadEdgeList(f"Line {start} has a quotation mark that is out of place.") from None


def _split(file: IO[bytes]) -> Iterator[str]:
    stream: io.BufferedReader[Any] = io.BufferedReader(file)
    if stream.peek(2).startswith(b"\x1f\x8b"):
        stream = io.BufferedReader(gzip.GzipFile(fileobj=stream))
    newlines, rest = io.IncrementalNewlineDecoder(None, translate=True), ""
    # Names are ASCII, so a byte of another encoding is in no pair, or gets its line refused.
    for chunk in itertools.chain(decoded(stream, "replace"), ["\n"]):
        *whole, rest = (rest + newlines.decode(chunk)).split("\n")
        yield from whole
        if len(rest) > MAX_LINE:
            yield rest
