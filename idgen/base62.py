"""Ids as short text, for links."""

import string

from idgen.snowflake import MAX_ID

ALPHABET = string.digits + string.ascii_uppercase + string.ascii_lowercase
_VALUES = {digit: value for value, digit in enumerate(ALPHABET)}
_MAX_DIGITS = 11


def encode(value: int) -> str:
    if not 0 <= value <= MAX_ID:
        raise ValueError("an id lies between 0 and 2^63 - 1")
    digits = ""
    while value:
        value, digit = divmod(value, 62)
        digits = ALPHABET[digit] + digits
    return digits or "0"


def decode(text: str) -> int:
    if not 0 < len(text) <= _MAX_DIGITS or not all(digit in _VALUES for digit in text):
        raise ValueError(f"a base62 id is 1-{_MAX_DIGITS} characters of 0-9A-Za-z")
    value = 0
    for digit in text:
        value = value * 62 + _VALUES[digit]
    if value > MAX_ID:
        raise ValueError("an id lies between 0 and 2^63 - 1")
    return value


def parse(text: str) -> int | None:
    """`decode`, with None for a text that is not a base62 id."""
    try:
        return decode(text)
    except ValueError:
        return None
