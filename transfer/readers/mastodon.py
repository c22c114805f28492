"""Mastodon's lists of follows, blocks and mutes, as it writes them and spreadsheets save them."""

import csv
import hashlib
import io
import re
from collections.abc import Iterable, Iterator
from typing import IO

from transfer.readers import json_stream
from transfer.readers.items import BadArchive, Contact, Item, Kind, Reason, Skipped, Source

MAX_BYTES = 10 * 2**20
MAX_ROWS = 100_000

FILE_NAMES = {
    Kind.FOLLOWS: "following_accounts.csv",
    Kind.BLOCKS: "blocked_accounts.csv",
    Kind.MUTES: "muted_accounts.csv",
}
# After the address: each column, and the value that says how Twite behaves. Blocks have no header.
_COLUMNS = {
    Kind.FOLLOWS: {"Show boosts": "true", "Notify on new posts": "false", "Languages": ""},
    Kind.MUTES: {"Hide notifications": "true"},
    Kind.BLOCKS: {},
}
_ADDRESS_COLUMN = "Account address"
_ADDRESS = re.compile(r"'?(?:acct:|mailto:)?@?(\w[\w.-]{0,99})(?:@([\w.:\[\]-]{1,255}))?")
_PROFILE_URL = re.compile(r"https?://([\w.:\[\]-]{1,255})/(?:@|users/)(\w[\w.-]{0,99})/?")
_NOT_A_ROW = re.compile(r"#|sep=")
_HEADER_WITHIN = 20


def lines(kind: Kind, addresses: Iterable[str]) -> Iterator[str]:
    """No cell needs quoting or can be a formula: an address begins with a letter, digit or _."""
    if columns := _COLUMNS[kind]:
        yield ",".join([_ADDRESS_COLUMN, *columns]) + "\n"
    for address in addresses:
        yield ",".join([address, *columns.values()]) + "\n"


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
        self._kind = _kind(header or [], kind)

    def items(self) -> Iterator[Item]:
        for line, cells in self._rows:
            cell = "".join(cells[self._column : self._column + 1])
            if match := _ADDRESS.fullmatch(cell):
                yield Contact(self._kind, match[1], (match[2] or "").lower())
            elif match := _PROFILE_URL.fullmatch(cell):
                yield Contact(self._kind, match[2], match[1].lower())
            else:
                yield Skipped(self._kind, Reason.UNREADABLE, f"line {line}")


def _rows(data: bytes) -> list[tuple[int, list[str]]]:
    """The rows and their line numbers. Addresses are ASCII, so a wrong encoding does no harm."""
    text = data.decode(json_stream.encoding_of(data), "replace").rstrip("\x1a")
    if "\0" in text:
        raise _unknown()
    if len(data) > MAX_BYTES:
        raise BadArchive(f"It is no ZIP, and a list is at most {MAX_BYTES:,} bytes.")
    delimiter = max(",;\t|", key=text[:10_000].count)
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    rows = []
    try:
        for row in reader:
            cells = [cell.strip().strip("\u200b\ufeff") for cell in row]
            if any("\n" in cell and "@" in cell.partition("\n")[2] for cell in cells):
                raise BadArchive(f"A quotation mark is left open before line {reader.line_num}.")
            if any(cells) and not _NOT_A_ROW.match(cells[0]):
                rows.append((reader.line_num, cells))
            if len(rows) > MAX_ROWS:
                raise BadArchive(f"A list has at most {MAX_ROWS:,} rows.")
    except csv.Error:
        raise _unknown() from None
    return rows


def _column_of_addresses(rows: list[tuple[int, list[str]]], *, is_list: bool) -> int:
    for _, cells in rows[:_HEADER_WITHIN]:
        for column, cell in enumerate(cells):
            if "@" in cell and (_ADDRESS.fullmatch(cell) or _PROFILE_URL.fullmatch(cell)):
                return column
    if is_list and all(_ADDRESS.fullmatch(cells[0]) for _, cells in rows):
        return 0  # Bare usernames, or nobody.
    raise _unknown()


def _kind(header: list[str], asked: Kind | None) -> Kind:
    for kind, columns in _COLUMNS.items():
        if any(_simplified(column) in header for column in columns):
            if asked not in (None, kind):
                raise BadArchive(f"By its header this is a list of {kind}, not of {asked}.")
            return kind
    if asked is None:
        raise BadArchive("Nothing says what this list is. Set `list` to follows, blocks or mutes.")
    return asked


def _simplified(name: str) -> str:
    return re.sub("[^a-z]", "", name.lower())


def _unknown() -> BadArchive:
    return BadArchive("This is no archive from X, export from Twite or CSV list of accounts.")
