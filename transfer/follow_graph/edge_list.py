"""Reading a file of `follower followee` pairs, as scripts and spreadsheets save them."""

import itertools
import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import IO

from accounts.models import USERNAME_PATTERN, USERNAME_RULE
from transfer.follow_graph import rows, titles
from transfer.follow_graph.rows import BadEdgeList, Line

MAX_PAIRS = 50_000_000
HEADER_WITHIN = 50  # Lines that are not blank.

_USERNAME = re.compile(USERNAME_PATTERN)
# A data frame with a gap in it writes 7 as 7.0, which is exact up to 15 digits.
_NUMBER = re.compile(r"([0-9]+)|([0-9]{1,15})\.0")
_RETITLE = "Give it a header in which two columns are titled `follower` and `followee`."

Pair = tuple[int, str, str]  # After the number of its line.


@dataclass
class Header:
    line: Line
    titles: list[str]
    follower: int
    followee: int


@dataclass
class EdgeList:
    """Pairs as positions in `usernames`, since millions must fit in memory."""

    usernames: list[str] = field(default_factory=list)
    followers: "array[int]" = field(default_factory=lambda: array("I"))
    followees: "array[int]" = field(default_factory=lambda: array("I"))
    self_follows: int = 0
    header: Header | None = None
    lines_above_header: int = 0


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

    for number, first, second in _pairs(rows.lines(file), edges):
        is_new = first not in by_cell and second not in by_cell
        if is_new and titles.speaks_of_following(first) and titles.speaks_of_following(second):
            raise BadEdgeList(f"Line {number} is a header below other rows. Move it to the top.")
        source, target = position(first, number), position(second, number)
        if source == target:
            edges.self_follows += 1
        elif len(edges.followers) == MAX_PAIRS:
            raise BadEdgeList(f"A file holds at most {MAX_PAIRS:,} pairs. Split it.")
        else:
            edges.followers.append(source)
            edges.followees.append(target)
    if not edges.usernames:
        raise BadEdgeList("There is no `follower followee` pair in it.")
    return edges


def _pairs(lines: Iterator[Line], edges: EdgeList) -> Iterator[Pair]:
    opening: list[Line] = []
    for line in lines:
        opening = [*opening[-HEADER_WITHIN:], line]
        if line.cells():  # Comments may go on for long.
            break
    opening += itertools.islice(lines, HEADER_WITHIN)
    edges.header = header = _header(opening)
    if header is None:
        return _untitled(itertools.chain(opening, lines))
    at = opening.index(header.line)
    edges.lines_above_header = sum(bool(line.cells()) for line in opening[:at])
    return _titled(itertools.chain(opening[at + 1 :], lines), header)


def _header(opening: Sequence[Line]) -> Header | None:
    """A line of the usual titles, or of words above numbers, with no pair above it."""
    filled = [line for line in opening if line.cells()]
    for index, line in enumerate(filled):
        cells, below = line.cells(), filled[index + 1].cells() if filled[index + 1 :] else []
        if _is_numbers(cells):
            break
        is_above_numbers = len(cells) == len(below) and _is_numbers(below) and _is_words(cells)
        is_titles = titles.are_titles(cells) or (
            titles.has_one(cells) and not titles.are_titles(below)  # Or it is their caption.
        )
        if is_titles or is_above_numbers:
            if all(_is_caption(above, line) for above in filled[:index]):
                return _read_header(line)
            break
    # Some programs write the header as the last comment above the pairs.
    comments = opening[: opening.index(filled[0])] if filled else []
    for line in comments[-1:]:
        cells = line.uncommented().cells()
        is_as_wide = len(filled[0].cells()) - len(cells) in (0, 1)  # `#` may title row numbers.
        if is_as_wide and titles.are_titles(cells):
            return _read_header(line)
    return None


def _read_header(line: Line) -> Header:
    found = line.uncommented().columns()
    try:
        return Header(line, found, *titles.columns(found))
    except titles.Ambiguous:
        shown = ", ".join(filter(None, found))[:100]
        raise BadEdgeList(
            f"The titles in line {line.number} do not say who follows whom: {shown!r}. {_RETITLE}"
        ) from None


def _is_caption(line: Line, header: Line) -> bool:
    """A caption of two words could be a pair of usernames, unless commas part the columns."""
    cells = line.cells()
    if len(cells) < 2 or not all(map(_could_be_account, cells[:2])):
        return True
    is_plainly_header = any(map(titles.speaks_of_following, header.cells()))
    return not line.separator and bool(header.separator or is_plainly_header)


def _titled(lines: Iterable[Line], header: Header) -> Iterator[Pair]:
    follower, followee, width = header.follower, header.followee, len(header.titles)
    separator = header.line.separator
    if width > 2 and separator:
        table = rows.of_table(lines, separator)
    else:
        table = ((line.number, line.cells()) for line in lines)
    for number, cells in table:
        if not cells or cells == header.titles:  # Files that were joined repeat it.
            continue
        has_both = len(cells) > max(follower, followee) and cells[follower] and cells[followee]
        if not has_both or any(map(_could_be_account, cells[width:])):
            raise _not_a_pair(number, cells)
        yield number, cells[follower], cells[followee]


def _untitled(lines: Iterable[Line]) -> Iterator[Pair]:
    """What follows a pair may be a date, but not a third number: the first may count the rows."""
    is_first = True
    for line in lines:
        cells = line.cells()
        if len(cells) == 2 or (len(cells) > 2 and not any(map(_could_be_account, cells[2:]))):
            yield line.number, cells[0], cells[1]
        elif cells:
            raise _not_a_pair(line.number, cells, _RETITLE if is_first else "")
        is_first = is_first and not cells


def _not_a_pair(number: int, cells: list[str], advice: str = "") -> BadEdgeList:
    found = " ".join(cells)[:60]
    return BadEdgeList(
        f"Line {number} is not a follower and a followee: {found!r}. {advice}".strip()
    )


def _is_numbers(cells: list[str]) -> bool:
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > 1


def _is_words(cells: list[str]) -> bool:
    return not any(map(_NUMBER.fullmatch, cells))


def _could_be_account(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell) or _USERNAME.fullmatch(cell.removeprefix("@")))


def _username(cell: str, number: int) -> str:
    if digits := _NUMBER.fullmatch(cell):
        username = f"u{(digits[1] or digits[2]).lstrip('0') or 0}"
    else:
        username = cell.removeprefix("@")
    if not _USERNAME.fullmatch(username):
        problem = f"{cell[:60]!r} is neither a whole number nor a username"
        raise BadEdgeList(f"Line {number}: {problem}. {USERNAME_RULE}")
    return username
