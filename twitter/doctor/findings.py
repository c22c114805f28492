from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Finding:
    level: Literal["ok", "warn", "FAIL"]
    text: str
    remedy: str = ""


Check = Callable[[], Iterator[Finding]]


def require(is_ok: object, text: str, remedy: str) -> Finding:
    """A failure unless `is_ok`. `text` says what was found, in either case."""
    return Finding("ok", text) if is_ok else Finding("FAIL", text, remedy)


def advise(is_ok: object, text: str, remedy: str) -> Finding:
    """Like `require`, but only a warning."""
    return Finding("ok", text) if is_ok else Finding("warn", text, remedy)
