"""Unicode NFC, without the quadratic worst case, and text that shows nothing."""

import unicodedata
from functools import partial
from itertools import groupby

import regex

_PILE_OF_MARKS = regex.compile(r"\p{M}{32,}")
# U+2800 is the Braille cell with no dots.
_VISIBLE = regex.compile(r"[^\s\p{Cc}\p{Default_Ignorable_Code_Point}\u2800]")
_decompose = partial(unicodedata.normalize, "NFD")


def normalize(text: str) -> str:
    """Return the text in NFC, which can be up to three times as many code points."""
    if unicodedata.is_normalized("NFC", text):
        return text
    # CPython orders combining marks by insertion sort, which takes over 100 ms on a few
    # thousand of them. Handing it long runs already in order gives the same result.
    return unicodedata.normalize("NFC", _PILE_OF_MARKS.sub(_in_canonical_order, text))


def is_blank(text: str) -> bool:
    return not _VISIBLE.search(text)


def _in_canonical_order(pile: regex.Match[str]) -> str:
    marks = "".join(map(_decompose, pile[0]))
    # Marks of combining class 0 stay where they are, and nothing moves across them.
    runs = groupby(marks, key=lambda mark: unicodedata.combining(mark) == 0)
    return "".join("".join(sorted(run, key=unicodedata.combining)) for _, run in runs)
