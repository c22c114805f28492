"""An app's own JSON object on a tweet or an account.

It is stored as compact JSON text, blank for none, so that it comes back as it was sent: `jsonb`
would reorder its keys and rewrite its numbers.
"""

import json
from typing import Any

import msgspec

from core import releases

MAX_BYTES = 2048
# It is part of other people's timelines, whose JSON parsers have limits of their own.
MAX_DEPTH = 10
RULE = f"A JSON object of up to {MAX_BYTES:,} bytes without spaces, and {MAX_DEPTH} levels deep."


def to_stored(value: object) -> str:
    """Raises `ValueError`, with a reason for the sender."""
    if not isinstance(value, dict):
        raise ValueError("This must be a JSON object, or null.")
    if _is_deeper(value, MAX_DEPTH):
        raise ValueError(f"This is nested more than {MAX_DEPTH} levels deep.")
    try:
        stored = json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
        size = len(stored.encode())
    except UnicodeEncodeError:
        raise ValueError("Surrogate characters are not allowed.") from None
    except ValueError:
        raise ValueError("It has a number that is out of range.") from None
    if size > MAX_BYTES:
        raise ValueError(f"This is {size:,} bytes as compact JSON, and the limit is {MAX_BYTES:,}.")
    return stored


def to_json(stored: str) -> Any:
    """A value for msgspec to encode, which copies it without parsing it."""
    return msgspec.Raw(stored) if stored else None


def require_support(stored: object) -> None:
    """Release 1 would delete a tweet or an account, and leave its metadata."""
    if stored:
        releases.require(2)


def _is_deeper(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_is_deeper(child, levels - 1) for child in children)
