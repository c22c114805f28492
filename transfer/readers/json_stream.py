"""JSON, bare or after a JavaScript assignment, read one record at a time."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from core.text.decoding import decoded
from transfer.readers import container
from transfer.readers.container import Container
from transfer.readers.items import BadArchive

MAX_RECORD = 2**20  # Characters. This is what bounds memory, whatever the file holds.

ASSIGNMENT = re.compile(r"\s*+(?:(?:var|let|const)\s+)?([\w.$]{1,200})\s*+=")
_NOT_SPACE = re.compile(r"\S")
_decode = json.JSONDecoder(strict=False).raw_decode


def each(files: Container, name: str, variable: str = ".*") -> Iterator[Any]:
    """The elements of an array. If it is assigned, that must be to a matching `variable`."""
    with _opened(files, name, variable) as text:
        for _ in text.parts("[", "]"):
            yield text.value()
        text.finish()


def each_under(files: Container, name: str, key: str) -> Iterator[Any]:
    """The elements of the array that an object has under this key."""
    with _opened(files, name, ".*") as text:
        is_found = False
        for _ in text.parts("{", "}"):
            is_wanted = text.value() == key
            text.expect(":")
            if is_wanted:
                is_found = True
                for _ in text.parts("[", "]"):
                    yield text.value()
            else:
                text.value()
        text.finish()
        if not is_found:
            raise BadArchive(
                f"This JSON has no `{key}`, so it is no {name}. Give the whole archive."
            )


def whole(files: Container, name: str) -> Any:
    with _opened(files, name, ".*") as text:
        value = text.value()
        text.finish()
    return value


@contextmanager
def _opened(files: Container, name: str, variable: str) -> Iterator["_Text"]:
    with container.reading(name), files.open(name) as file:
        try:
            text = _Text(name, file)
            if (assigned := text.assignment()) and not re.fullmatch(variable, assigned):
                raise BadArchive(f"{name} holds {assigned}, which is not what its name says.")
            yield text
        except UnicodeError:
            raise BadArchive(f"{name} is cut short, or is not UTF-8 text.") from None


class _Text:
    """A buffer over a file. It holds at least the next `MAX_RECORD` characters, or all the rest."""

    def __init__(self, name: str, file: IO[bytes]) -> None:
        self._chunks, self._name = decoded(file, "strict"), name
        self._text, self._at, self._lines_before, self._has_all = "", 0, 0, False

    def assignment(self) -> str | None:
        self._skip_space()
        if match := ASSIGNMENT.match(self._text, self._at):
            self._at = match.end()
            return match[1]
        return None

    def take(self, mark: str) -> bool:
        self._skip_space()
        is_there = self._text.startswith(mark, self._at)
        self._at += is_there
        return is_there

    def expect(self, mark: str) -> None:
        if not self.take(mark):
            raise self._broken(f"Expecting '{mark}'", self._at)

    def parts(self, opening: str, closing: str) -> Iterator[None]:
        """Stops before each part of an array or object, for the caller to read it."""
        self.expect(opening)
        while not self.take(closing):
            yield
            if not self.take(","):
                self.expect(closing)
                break

    def value(self) -> Any:
        self._skip_space()
        try:
            value, self._at = _decode(self._text, self._at)
        except json.JSONDecodeError as error:
            is_unfinished = error.msg.startswith("Unterm") or error.pos > len(self._text) - 6
            if is_unfinished and not self._has_all:
                raise self._broken(
                    f"A record of over {MAX_RECORD:,} characters", self._at
                ) from None
            raise self._broken(error.msg, len(self._text) if is_unfinished else error.pos) from None
        except (RecursionError, ValueError):
            raise self._broken("Nested too deeply, or too long a number", self._at) from None
        return value

    def finish(self) -> None:
        self.take(";")
        self._skip_space()
        if self._at < len(self._text):
            raise self._broken("More follows the end", self._at)

    def _skip_space(self) -> None:
        self._refill()
        found = _NOT_SPACE.search(self._text, self._at)
        if not found and not self._has_all:
            raise self._broken(f"Over {MAX_RECORD:,} blank characters", self._at)
        self._at = found.start() if found else len(self._text)
        self._refill()

    def _refill(self) -> None:
        if not self._has_all and len(self._text) - self._at < MAX_RECORD:
            more = ""
            while len(more) < MAX_RECORD and (chunk := next(self._chunks, "")):
                more += chunk
            self._lines_before += self._text.count("\n", 0, self._at)
            self._text, self._at = self._text[self._at :] + more, 0
            self._has_all = len(more) < MAX_RECORD

    def _broken(self, fault: str, at: int) -> BadArchive:
        line = self._lines_before + self._text.count("\n", 0, at) + 1
        if at >= len(self._text):
            return BadArchive(f"{self._name} is cut short at line {line:,}. Download it again.")
        return BadArchive(f"{self._name} cannot be read at line {line:,}: {fault}.")
