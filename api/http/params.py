"""A request's parameters, which apps send in the query or as JSON, a form or multipart."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any
from urllib.parse import parse_qsl

from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, QueryDict
from django.utils.text import normalize_newlines

from api.http import multipart, parsing
from core.errors import Code, Problem, invalid
from core.paging.bounds import TOP

MAX_DEPTH = 4
MAX_IDS = 200

_TYPES = ("", "application/x-www-form-urlencoded", "application/json")
_LIST_SUFFIX = re.compile(r"\[\d*\]\Z")
_NUMBER = re.compile(r"(-?)0*([0-9]+)")
_NOT_TEXT = re.compile(r"[\0\ud800-\udfff]")
_FLAGS = {
    **dict.fromkeys(["1", "t", "true", "on", "yes"], True),
    **dict.fromkeys(["0", "f", "false", "off", "no"], False),
}


class Params:
    """Values by name, as a form spells it: `poll[options]`. A null counts as not sent."""

    def __init__(self, query: QueryDict) -> None:
        self._values: defaultdict[str, list[Any]] = defaultdict(list)
        self._empty: set[str] = set()  # Sent as null, or as a list of nothing.
        self.encoded: list[str] = []  # The query and a form's body, which keep the order of names.
        self.add_form(query)

    def add_form(self, form: Any) -> None:
        for name, values in form.lists():
            self._values[_LIST_SUFFIX.sub("", name)] += values

    def add_json(self, name: str, value: Any) -> None:
        if value is None or value == []:
            self._empty.add(name)
        if isinstance(value, dict | list) and name.count("[") >= MAX_DEPTH:
            raise Problem(Code.MALFORMED_REQUEST, "The body is nested too deeply.")
        if isinstance(value, dict):
            for key, inner in value.items():
                self.add_json(f"{name}[{key}]" if name else key, inner)
        elif isinstance(value, list):
            self._values.setdefault(name, [])  # So that an empty one counts as sent.
            for index, inner in enumerate(value):
                self.add_json(f"{name}[{index}]", inner)
        elif value is not None:
            self._values[_LIST_SUFFIX.sub("", name)].append(value)

    def has(self, name: str) -> bool:
        """Is there anything but blanks under this name, at any depth?"""
        return any(
            value != ""
            for key, values in self._values.items()
            if key == name or key.startswith(f"{name}[")
            for value in values
        )

    def is_sent(self, name: str) -> bool:
        """Even as null or blank, by which apps clear a field."""
        return name in self._values or name in self._empty

    def nested(self, name: str) -> list["Params"]:
        """A list of objects, sent as `name[0][key]` or `name[][key]`."""
        pattern = re.compile(rf"{re.escape(name)}\[(\d{{0,20}})\]\[(\w+)\]")
        sent = {key: match for key in self._values if (match := pattern.fullmatch(key))}
        found: defaultdict[tuple[int, int], Params] = defaultdict(lambda: Params(QueryDict()))
        counts = {len(self._values[key]) for key, match in sent.items() if not match[1]}
        if len(counts) <= 1:
            for key, match in sent.items():
                for at, value in enumerate(self._values[key]):
                    found[int(match[1] or 0), at]._values[match[2]].append(value)
            return [found[place] for place in sorted(found)]
        # Some objects lack a key, so the order decides. As in Rails, a repeat begins the next.
        at = 0
        for key, value in parse_qsl("&".join(self.encoded), keep_blank_values=True):
            if key in sent:
                at += found[0, at].is_sent(sent[key][2])
                found[0, at]._values[sent[key][2]].append(value)
        if not found:
            raise invalid(name, f"In a multipart body, number them: {name}[0], {name}[1].")
        return list(found.values())

    def seconds(self, name: str, at_most: int) -> int | None:
        number = self.number(name)
        if number is not None and (number > at_most or (self.text(name) or "").startswith("-")):
            raise invalid(name, f"Give from 0 to {at_most:,} seconds.")
        return number

    def values(self, name: str) -> list[Any]:
        return self._values.get(name, [])

    def records(self, name: str, *keys: str) -> list[dict[str, str]] | None:
        """`nested`, as these keys' texts. None if it was not sent."""
        found = [each for each in self.nested(name) if any(map(each.is_sent, keys))]
        if not found and self.has(name):
            raise invalid(name, f"Give a list of objects with {' and '.join(keys)}.")
        if not found and name not in self._values:
            return None
        return [{key: each.text(key) or "" for key in keys} for each in found]

    def texts(self, name: str) -> list[str]:
        """All that are not blank."""
        return [text for value in self.values(name) if (text := _text(name, value))]

    def text(self, name: str) -> str | None:
        """With each line break as one character."""
        text = self.verbatim(name)
        return text and normalize_newlines(text)

    def verbatim(self, name: str) -> str | None:
        values = self._values.get(name)
        return _text(name, values[-1]) if values else None

    def flag(self, name: str) -> bool | None:
        if not (text := self.text(name)):
            return None
        if text.lower() not in _FLAGS:
            raise invalid(name, "This must be true or false.")
        return _FLAGS[text.lower()]

    def number(self, name: str) -> int | None:
        """Any whole number, brought within the range of ids."""
        if not (text := self.text(name)):
            return None
        if not (match := _NUMBER.fullmatch(text[:100])):
            raise invalid(name, "This must be a whole number.")
        return 0 if match[1] else min(int(match[2]), TOP)

    def ids(self, name: str) -> list[int]:
        ids = [parsing.parse_id(text) for text in self.texts(name)]
        if None in ids:
            raise invalid(name, parsing.ID_RULE)
        if len(ids) > MAX_IDS:
            raise invalid(name, f"Give at most {MAX_IDS} ids.")
        return [each for each in ids if each is not None]

    def id(self, name: str) -> int | None:
        return next(reversed(self.ids(name)), None)

    def file(self, name: str) -> IO[bytes] | None:
        if not self.has(name):
            return None
        values = self._values[name]
        if len(values) != 1 or not isinstance(values[0], UploadedFile):
            raise invalid(name, "Send one file, as a multipart part with a file name.")
        file: IO[bytes] = values[0]
        return file


@contextmanager
def add_body(
    params: Params, request: HttpRequest, max_bytes: int, *, of_any_type: bool = False
) -> Iterator[Params]:
    """Files last as long as the block. With `of_any_type`, an unknown type is read as a form."""
    kind = request.content_type
    params.encoded.append(request.META.get("QUERY_STRING", ""))
    is_chunked = "HTTP_TRANSFER_ENCODING" in request.META
    if not is_chunked and not int(request.META.get("CONTENT_LENGTH") or 0):
        yield params
    elif kind == "multipart/form-data":
        with multipart.parts(request, max_bytes) as (texts, files):
            params.add_form(texts)
            params.add_form(files)
            yield params
    else:
        raw = parsing.raw_body(request)
        if kind not in _TYPES and not of_any_type:
            raise Problem(Code.UNSUPPORTED_MEDIA_TYPE, "Send JSON, a form or multipart.")
        if (raw and kind == "application/json") or raw.startswith(b"{"):  # `curl -d` says form.
            params.add_json("", parsing.decode_object(raw))
        else:
            params.add_form(QueryDict(raw, encoding="utf-8"))
            params.encoded.append(raw.decode(errors="replace"))
        yield params


def _text(name: str, value: object) -> str:
    if not isinstance(value, str | int | float):
        raise invalid(name, "This must be text, not a file.")
    if _NOT_TEXT.search(text := str(value)):
        raise invalid(name, "This holds a NUL or half of a surrogate pair.")
    return text
