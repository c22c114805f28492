"""Matching a blocked word or phrase. Words are split and folded as search does it."""

import functools
from collections.abc import Iterator

import regex

from core.text import words

# These are part of an entry, as in `c++`, `18+` and `.net`. Other punctuation only parts words.
_SIGN = r"[\p{Sm}\p{Sc}#%&@]|(?<!\S)\.(?=\w)"
_TOKEN = regex.compile(rf"{words.WORD.pattern}|(?P<sign>{_SIGN})")
_SEPARATOR = r"[^\p{L}\p{N}\p{Extended_Pictographic}\p{Regional_Indicator}]*"
_STRAY_ACCENTS = regex.compile(r"[\u0300-\u036f]+")
_HANGUL = regex.compile(r"\p{Hangul}")


def fold(text: str) -> str:
    return _STRAY_ACCENTS.sub("", words.fold(text))


def parts(folded: str) -> list[str]:
    """Where a match may start: each word, or each character in a script without spaces."""
    return [part for word in words.WORD.findall(folded) for part in words.characters(word)]


def key(folded: str) -> str:
    """The same for two phrases only if they match the same texts."""
    return "".join(
        token if _HANGUL.match(token) else " ".join(words.characters(token))
        for token in _tokens(folded)
    )


@functools.lru_cache(maxsize=4096)
def pattern(phrase: str) -> regex.Pattern[str]:
    """Finds the phrase in a folded text."""
    pieces = [_SEPARATOR if each == " " else _pattern_of(each) for each in _tokens(fold(phrase))]
    return regex.compile("(?V1)" + ("".join(pieces) or "(?!)"))


def _tokens(folded: str) -> Iterator[str]:
    """Words and signs, with a space between them unless a sign touches its neighbour."""
    previous = None
    for token in _TOKEN.finditer(folded):
        if previous and not (
            (token["sign"] or previous["sign"]) and previous.end() == token.start()
        ):
            yield " "
        yield token[0]
        previous = token


def _pattern_of(token: str) -> str:
    if words.is_unspaced(token):
        # Korean joins particles to a word, but does put spaces between words.
        between = "" if _HANGUL.match(token) else _SEPARATOR
        return between.join(rf"{regex.escape(each)}(?!\p{{M}})" for each in words.characters(token))
    if regex.match(f"(?V1){words.SPACED_LETTER}", token):
        letter = words.SPACED_LETTER
        return rf"(?<!{letter}\p{{M}}*){regex.escape(token)}(?![{letter}\p{{M}}])"
    return regex.escape(token)
