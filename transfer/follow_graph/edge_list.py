"""Reading a file of `follower followee` pairs, as scripts and spreadsheets save them."""

import codecs
import gzip
import io
import itertools
import re
import zlib
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO, Any

from accounts.models import USERNAME_PATTERN, USERNAME_RULE

MAX_LINE = 10_000
MAX_PAIRS = 50_000_000

_USERNAME = re.compile(USERNAME_PATTERN)
_SEPARATORS = re.compile(r"[\t,;]")
_COMMENT = re.compile(r"[#%]|//|^\s*\"?sep=.\"?\s*$")
_COLUMN_NAME = re.compile(
    r"(follow(er|ee|ed|ing|s)|source|src|target|dst|dest|from|to|friend|node|user|account)"
    r"_?(node|user|account)?_?(id|name)?",
    re.IGNORECASE,
)
_FOLLOWEE_FIRST = re.compile(
    r"(followe[ed]|following|target|dst|dest|to).* (follower|source|src|from)", re.I
)


class BadEdgeList(Exception):
    """The file cannot be taken as it is. The message says where and why."""


@dataclass
class EdgeList:
    """Pairs as positions in `usernames`, since millions must fit in memory."""

    usernames: list[str] = field(default_factory=list)
    followers: "array[int]" = field(default_factory=lambda: array("I"))
    followees: "array[int]" = field(default_factory=lambda: array("I"))
    self_follows: int = 0
    header: str | None = None


def read(file: IO[bytes]) -> EdgeList:
    """The whole file, checked, so that nothing is loaded from one with a bad line."""
    edges = EdgeList()
    by_cell: dict[str, int] = {}
    by_name: dict[str, int] = {}

    def position(cell: str, number: int) -> int:
        if cell in by_cell:
            return by_cell[cell]
        username = _username(cell, number)
        at = by_cell[cell] = by_name.setdefault(username.lower(), len(edges.usernames))
        if at == len(edges.usernames):
            edges.usernames.append(username)
        return at

    rows = _rows(file)
    opening = list(itertools.islice(rows, 2))
    if opening and _is_header(opening[0][1], below=opening[-1][1]):
        edges.header = " ".join(opening.pop(0)[1])
    for number, cells in itertools.chain(opening, rows):
        if len(cells) != 2:
            found = " ".join(cells)[:60]
            raise BadEdgeList(f"Line {number} is not a follower and a followee: {found!r}.")
        source, target = position(cells[0], number), position(cells[1], number)
        if source == target:
            edges.self_follows += 1
        elif len(edges.followers) == MAX_PAIRS:
            raise BadEdgeList(f"A file holds at most {MAX_PAIRS:,} pairs. Split it.")
        else:
            edges.followers.append(source)
            edges.followees.append(target)
    if _FOLLOWEE_FIRST.match(edges.header or ""):
        edges.followers, edges.followees = edges.followees, edges.followers
    if not edges.usernames:
        raise BadEdgeList("There is no `follower followee` pair in it.")
    return edges


def _rows(file: IO[bytes]) -> Iterator[tuple[int, list[str]]]:
    """The number and the cells of each line that has any."""
    number = 0
    try:
        text = _as_text(file)
        while line := text.readline(MAX_LINE + 1):
            number += 1
            if len(line) > MAX_LINE or "\0" in line:
                raise BadEdgeList(f"Line {number} is not a line of text. Save the file as CSV.")
            line = _COMMENT.split(line.replace("\ufeff", ""), maxsplit=1)[0].strip()
            cells = _SEPARATORS.split(line) if _SEPARATORS.search(line) else line.split()
            if cells := [bare for cell in cells if (bare := cell.strip().strip("\"'"))]:
                yield number, cells
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise BadEdgeList(f"The gzip data is damaged or cut short: {error}.") from None


def _as_text(file: IO[bytes]) -> io.TextIOWrapper:
    stream: io.BufferedReader[Any] = io.BufferedReader(file)
    if stream.peek(2).startswith(b"\x1f\x8b"):
        stream = io.BufferedReader(gzip.GzipFile(fileobj=stream))
    is_utf16 = stream.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    # Names are ASCII, so a byte of another encoding can only be in a comment or a bad line.
    return io.TextIOWrapper(stream, "utf-16" if is_utf16 else "utf-8", errors="replace")


def _is_header(cells: list[str], *, below: list[str]) -> bool:
    """Titles can be usernames too, so take only the usual ones, or words above numbers."""
    if len(cells) != 2 or any(cell.isdigit() for cell in cells):
        return False
    are_titles = all(_COLUMN_NAME.fullmatch(cell.replace(" ", "_")) for cell in cells)
    return are_titles or all(cell.isdigit() for cell in below)


def _username(cell: str, number: int) -> str:
    is_number = cell.isascii() and cell.isdigit()
    username = f"u{cell.lstrip('0') or 0}" if is_number else cell.removeprefix("@")
    if not _USERNAME.fullmatch(username):
        problem = f"{cell[:60]!r} is neither a whole number nor a username"
        raise BadEdgeList(f"Line {number}: {problem}. {USERNAME_RULE}")
    return username
