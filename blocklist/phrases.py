"""Matching a blocked word or phrase. Words are split and folded as search does it."""

import functools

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
    tokens = (token[0] for token in _TOKEN.finditer(folded))
    return " ".join(part for token in tokens for part in words.characters(token))


@functools.lru_cache(maxsize=4096)
def pattern(phrase: str) -> regex.Pattern[str]:
    """Finds the phrase in a folded text."""
    pieces, previous = [], None
    for token in _TOKEN.finditer(fold(phrase)):
        if previous and not (
            (token["sign"] or previous["sign"]) and previous.end() == token.start()
        ):
            pieces.append(_SEPARATOR)
        pieces.append(_pattern_of(token[0]))
        previous = token
    return regex.compile("(?V1)" + ("".join(pieces) or "(?!)"))


def _pattern_of(token: str) -> str:
    if words.is_unspaced(token):
        # Korean joins particles to a word, but does put spaces between words.
        between = "" if _HANGUL.match(token) else _SEPARATOR
        return between.join(rf"{regex.escape(each)}(?!\p{{M}})" for each in words.characters(token))
    if regex.match(f"(?V1){words.SPACED_LETTER}", token):
        letter = words.SPACED_LETTER
        return rf"(?<!{letter}\p{{M}}*){regex.escape(token)}(?![{letter}\p{{M}}])"
    return regex.escape(token)
