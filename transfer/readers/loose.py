"""Reading values from untrusted JSON. A missing or mistyped one reads as empty."""

import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from core.times import to_unix_ms

# Postgres stores neither. X cuts text in the middle of a surrogate pair at times.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_LINK = re.compile(r"https?://\S{1,2000}", re.IGNORECASE)
_NUMBER = re.compile("[0-9]{1,19}")


def at(value: Any, *path: str) -> Any:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def many(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def one_or_many(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def text(value: Any) -> str:
    return _UNSTORABLE.sub("", value) if isinstance(value, str) else ""


def link(value: Any) -> str:
    return text(value) if _LINK.fullmatch(text(value)) else ""


def focus(value: Any) -> tuple[float, float] | None:
    match value:
        case [int() | float() as x, int() | float() as y] if abs(x) <= 1 and abs(y) <= 1:
            return float(x), float(y)
    return None


def flag(value: Any) -> bool:
    return value is True or value == "true"


def number(*values: Any) -> int | None:
    """The first that is an id or a count, as a string or not."""
    for value in values:
        digits = str(value).strip() if isinstance(value, str | int) else ""
        if _NUMBER.fullmatch(digits) and int(digits) < 2**63:
            return int(digits)
    return None


def unix_ms(value: Any) -> int | None:
    """From ISO 8601, or from X's "Fri Nov 17 16:47:58 +0000 2006". Without a zone, in UTC."""
    written = value.strip() if isinstance(value, str) and len(value) < 50 else ""
    try:
        if written[:4].isdigit():
            moment = datetime.fromisoformat(re.sub(r" (?=[+-]\d)| UTC$", "", written))
        else:
            moment = parsedate_to_datetime(written)
        return to_unix_ms(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
    except (ValueError, OverflowError):
        return None
