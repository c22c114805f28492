from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Finding:
    level: Literal["ok", "warn", "FAIL"]
    text: str
    remedy: str = ""


Check = Callable[[], Iterator[Finding]]


def require(is_well: object, text: str, remedy: str) -> Finding:
    """`text` says what was found, whether that is good or bad."""
    return Finding("ok", text) if is_well else Finding("FAIL", text, remedy)


def advise(is_well: object, text: str, remedy: str) -> Finding:
    return Finding("ok", text) if is_well else Finding("warn", text, remedy)
