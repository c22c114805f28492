"""Log lines, as text or JSON. Each has its request's id, and no message can pass for a line."""

import functools
import logging
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

import msgspec

NO_REQUEST = "-"

request_id: ContextVar[str] = ContextVar("request_id", default=NO_REQUEST)

# Longer than any id or username, and not just words: a key, or the secret name of a file.
_KEY = re.compile(r"(?<![\w-])(?=[a-z_-]*[0-9A-Z])[\w-]{22,}")
# What a terminal obeys, or a reader of logs may take for the end of a line.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_encode = msgspec.json.Encoder().encode

# No line shows these, and finding them slows every request.
logging.logThreads = logging.logProcesses = logging.logMultiprocessing = False


@contextmanager
def on_behalf_of(request: str) -> Iterator[None]:
    """Give a request's id to the lines and jobs of work that follows from it."""
    token = request_id.set(request or NO_REQUEST)
    try:
        yield
    finally:
        request_id.reset(token)


def without_keys(path: str) -> str:
    return _KEY.sub("***", path) if len(path) > 22 else path


def hide_keys_in_paths(record: logging.LogRecord) -> bool:
    """A filter for Django's own lines about requests, whose arguments include the path."""
    if isinstance(record.args, tuple):
        record.args = tuple(without_keys(a) if isinstance(a, str) else a for a in record.args)
    return True


class StderrHandler(logging.Handler):
    """One write for each record, and no lock, behind which a busy process's threads would queue."""

    def handle(self, record: logging.LogRecord) -> bool:
        try:
            os.write(2, f"{self.format(record)}\n".encode(errors="backslashreplace"))
        except Exception:  # As in any handler: a full disk or a bad message must fail no request.
            self.handleError(record)
        return True


class TextFormatter(logging.Formatter):
    """For people. Only a record's first line starts at the margin."""

    def format(self, record: logging.LogRecord) -> str:
        has_trace = record.exc_info or record.stack_info
        text = super().format(record) if has_trace else record.getMessage()
        message = _printable(text).replace("\n", "\n    ")
        when = f"{_local_time(int(record.created))},{int(record.msecs):03}"
        return f"{when} {record.levelname} {request_id.get()} {message}"


class JsonFormatter(logging.Formatter):
    """For machines: one object a line. `extra={"fields": {...}}` adds members to it."""

    def format(self, record: logging.LogRecord) -> str:
        request = request_id.get()
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname,
            "logger": record.name,
            "request_id": None if request == NO_REQUEST else request,
            "message": _printable(record.getMessage()),
            **record.__dict__.get("fields", {}),
        }
        if record.exc_info:
            line["exception"] = _printable(self.formatException(record.exc_info))
        return _encode(line).decode()


@functools.lru_cache(maxsize=1)
def _local_time(second: int) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(second))


def _printable(text: str) -> str:
    if text.isprintable():
        return text
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
