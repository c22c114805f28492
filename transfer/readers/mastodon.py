"""Mastodon's CSV of follows, blocks, mutes and lists, as it and spreadsheets write them."""

import csv
import hashlib
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any

from accounts.preferences.writing import MAX_TITLE
from core.text.decoding import decoded
from core.text.normalization import normalize
from transfer.readers.items import (
    BadArchive,
    Contact,
    Item,
    Kind,
    Preference,
    Reason,
    Skipped,
    Source,
    Terms,
)

MAX_BYTES = 10 * 2**20
MAX_ROWS = 100_000

FILE_NAMES = {
    Kind.FOLLOWS: "following_accounts.csv",
    Kind.BLOCKS: "blocked_accounts.csv",
    Kind.MUTES: "muted_accounts.csv",
    Kind.LISTS: "lists.csv",
}
# After the address: each column, and the field of `Terms` in it. Blocks have no header.
_COLUMNS = {
    Kind.FOLLOWS: {
        "Show boosts": "retweets",
        "Notify on new posts": "notify",
        "Languages": "languages",
    },
    Kind.MUTES: {"Hide notifications": "notifications"},
    Kind.BLOCKS: {},
}
_ADDRESS_COLUMN = "Account address"
_ADDRESS = re.compile(r"'?(?:acct:|mailto:)?@?(\w[\w.-]{0,99})(?:@([\w.:\[\]-]{1,255}))?")
_PROFILE_URL = re.compile(r"https?://([\w.:\[\]-]{1,255})/(?:@|users/)(\w[\w.-]{0,99})/?")
_HEADER_WITHIN = 20
_FLAGS = {"true": True, "1": True, "false": False, "0": False}
_FORMULA = re.compile(r"'*[=+@-]")
_BEFORE_THE_LAST_CELL = re.compile(r"([,;\t|])[^,;\t|\r\n]{0,500}[\r\n]")


def lines(kind: Kind, accounts: Iterable[Mapping[str, Any]], domain: str) -> Iterator[str]:
    """No cell can be a formula: an address begins with a letter, digit or _."""
    if columns := _COLUMNS[kind]:
        yield ",".join([_ADDRESS_COLUMN, *columns]) + "\n"
    for account in accounts:
        values = [account[name] for name in columns.values()]
        cells = [
            str(each).lower() if isinstance(each, bool) else ", ".join(each) for each in values
        ]
        yield _line(f"{account['username']}@{domain}", *cells)


def list_lines(lists: Iterable[Mapping[str, Any]], domain: str) -> Iterator[str]:
    """A title that a spreadsheet would take for a formula gets an apostrophe before it."""
    for each in lists:
        title = " ".join(each["title"].split())
        cell = f"'{title}" if _FORMULA.match(title) else title
        yield from (_line(cell, f"{member['username']}@{domain}") for member in each["members"])


def _line(*cells: str) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(cells)
    return line.getvalue()


class Memberships(Source):
    """Mastodon's lists.csv: a list's title and a member's address in each row, with no header."""

    def __init__(self, file: IO[bytes]) -> None:
        data = file.read(MAX_BYTES + 1)
        super().__init__(format="csv", fingerprint=hashlib.sha256(data).hexdigest())
        self._rows = _rows(data, has_titles=True)
        opening = [cells for _, cells in self._rows[:_HEADER_WITHIN] if len(cells) > 1]
        if self._rows and not opening:
            raise BadArchive("Each row of a file of lists has a title and then an address.")
        # A title may look like an address, so the first column holds them only if no other does.
        columns = {at for cells in opening for at, cell in enumerate(cells) if _is_address(cell)}
        self._column = min(columns - {0} or columns, default=1)
        if line := next((n for n, cells in self._rows if "\ufffd" in "".join(cells[:2])), None):
            self.warnings.append(
                f"The file is not UTF-8, so titles have lost letters, first in line {line}."
                ' Undo the import, and save the file as "CSV UTF-8".'
            )

    def items(self) -> Iterator[Item]:
        titles = set()
        for line, cells in self._rows:
            title = normalize("".join(cells[:1] if self._column else cells[1:2]))
            address = "".join(cells[self._column : self._column + 1])
            title = (title.removeprefix("'") if _FORMULA.match(title) else title)[:MAX_TITLE]
            member = _contact(Kind.LIST_MEMBERS, address, Terms())
            if not (title and member):
                yield Skipped(Kind.LIST_MEMBERS, Reason.UNREADABLE, f"line {line}")
                continue
            if title not in titles:
                titles.add(title)
                yield Preference(Kind.LISTS, title)
            yield Preference(Kind.LIST_MEMBERS, title, contact=member)


class AddressList(Source):
    def __init__(self, file: IO[bytes], kind: Kind | None) -> None:
        data = file.read(MAX_BYTES + 1)
        super().__init__(format="csv", fingerprint=hashlib.sha256(data).hexdigest())
        rows = _rows(data)
        header, self._column = None, 0
        for index, (_, cells) in enumerate(rows[:_HEADER_WITHIN]):
            names = [_simplified(cell) for cell in cells]
            if _simplified(_ADDRESS_COLUMN) in names:
                header, rows = names, rows[index + 1 :]
                self._column = names.index(_simplified(_ADDRESS_COLUMN))
                break
        else:
            self._column = _column_of_addresses(rows, is_list=kind is not None)
        self._rows = rows
        self._header = header or []
        self._kind = _kind(self._header, kind)

    def items(self) -> Iterator[Item]:
        for line, cells in self._rows:
            cell = "".join(cells[self._column : self._column + 1])
            contact = _contact(self._kind, cell, self._terms(cells))
            yield contact or Skipped(self._kind, Reason.UNREADABLE, f"line {line}")

    def _terms(self, cells: list[str]) -> Terms:
        """A cell that is missing or unreadable leaves the default."""
        by_column = dict(zip(self._header, cells, strict=False))
        found: dict[str, Any] = {}
        for column, name in _COLUMNS[self._kind].items():
            cell = by_column.get(_simplified(column), "").lower()
            if name == "languages":
                found[name] = tuple(cell.replace(",", " ").split())
            elif cell in _FLAGS:
                found[name] = _FLAGS[cell]
        return Terms(**found)


def _contact(kind: Kind, cell: str, terms: Terms) -> Contact | None:
    if match := _ADDRESS.fullmatch(cell):
        return Contact(kind, match[1], (match[2] or "").lower(), terms=terms)
    if match := _PROFILE_URL.fullmatch(cell):
        return Contact(kind, match[2], match[1].lower(), terms=terms)
    return None


def _rows(data: bytes, *, has_titles: bool = False) -> list[tuple[int, list[str]]]:
    """The rows and their line numbers. Addresses are ASCII, so they survive another encoding."""
    text = "".join(decoded(io.BytesIO(data), "replace")).rstrip("\x1a")
    if "\0" in text:
        raise _unknown()
    if len(data) > MAX_BYTES:
        raise BadArchive(f"It is no ZIP, and a list is at most {MAX_BYTES:,} bytes.")
    delimiter = max(",;\t|", key=text[:10_000].count)
    if has_titles and (match := _BEFORE_THE_LAST_CELL.search(f"{text[:10_000]}\n")):
        delimiter = match[1]  # A title may be full of the others.
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    rows = []
    try:
        for row in reader:
            cells = [cell.strip().strip("\u200b\ufeff") for cell in row]
            if any("\n" in cell and "@" in cell.partition("\n")[2] for cell in cells):
                raise BadArchive(f"A quotation mark is left open before line {reader.line_num}.")
            if any(cells) and not cells[0].startswith("sep=" if has_titles else ("sep=", "#")):
                rows.append((reader.line_num, cells))
            if len(rows) > MAX_ROWS:
                raise BadArchive(f"A list has at most {MAX_ROWS:,} rows.")
    except csv.Error:
        raise _unknown() from None
    return rows


def _column_of_addresses(rows: list[tuple[int, list[str]]], *, is_list: bool) -> int:
    for _, cells in rows[:_HEADER_WITHIN]:
        for column, cell in enumerate(cells):
            if _is_address(cell):
                return column
    if is_list and all(_ADDRESS.fullmatch(cells[0]) for _, cells in rows):
        return 0  # Bare usernames, or nobody.
    raise _unknown()


def _is_address(cell: str) -> bool:
    """With its server, or an @ before it."""
    return "@" in cell and bool(_ADDRESS.fullmatch(cell) or _PROFILE_URL.fullmatch(cell))


def _kind(header: list[str], asked: Kind | None) -> Kind:
    for kind, columns in _COLUMNS.items():
        if any(_simplified(column) in header for column in columns):
            if asked not in (None, kind):
                raise BadArchive(f"By its header this is a list of {kind}, not of {asked}.")
            return kind
    if asked is None:
        raise BadArchive(
            "Nothing says what this list is. Set `list` to follows, blocks, mutes or lists."
        )
    return asked


def _simplified(name: str) -> str:
    return re.sub("[^a-z]", "", name.lower())


def _unknown() -> BadArchive:
    return BadArchive(
        "This is no archive from X or Mastodon, export from Twite or CSV list of accounts."
    )
