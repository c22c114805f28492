"""Splitting a text into words, for search and the block list alike."""

import unicodedata

import regex

from core.text import keyboards
from core.text.normalization import normalize
from core.text.scripts import UNSPACED

# A word of a spaced script, an emoji, or an unbroken run of an unspaced script.
Words = tuple[str, ...]

_EMOJI = r"\p{Extended_Pictographic}|\p{Regional_Indicator}{2}"
_UNSPACED_LETTER = rf"[[{UNSPACED}]&&[\p{{L}}\p{{N}}\p{{M}}]]"
SPACED_LETTER = rf"[[\p{{L}}\p{{N}}]--[{UNSPACED}]]"
WORD = regex.compile(
    rf"(?V1){SPACED_LETTER}[{SPACED_LETTER}\p{{M}}]*+"
    rf"|{_UNSPACED_LETTER}[{_UNSPACED_LETTER}\p{{M}}]*+|{_EMOJI}"
)
_IS_UNSPACED = regex.compile(rf"(?V1){_UNSPACED_LETTER}")
_CHARACTER = regex.compile(r".\p{M}*+")
_PICTOGRAPH = regex.compile(r"\p{Extended_Pictographic}")
_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\u0640]")  # And Arabic's stretcher.
# By script: in Thai or Hindi a mark is a vowel, and Cyrillic's breve makes another letter.
_ACCENTS = regex.compile(
    r"(?V1)(?<=[\p{Latin}\p{Greek}\p{Arabic}\p{Hebrew}0-9])\p{M}++"
    r"|(?<=\p{Cyrillic})[\p{M}--\u0306]++"
)
# Letters that Unicode does not take apart, and that people type without their stroke or ligature.
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "\u0131": "i", "æ": "ae", "œ": "oe"}
)


def fold(text: str) -> str:
    """The text without case, accents, or variants of width, style and keyboard."""
    if text.isascii():
        return text.lower()
    text = keyboards.unify(_decomposed(text))
    return normalize(_ACCENTS.sub("", text).translate(_PLAIN))


def has_keyboard_variants(text: str) -> bool:
    decomposed = _decomposed(text)
    return keyboards.unify(decomposed) != decomposed


def split(text: str) -> Words:
    return tuple(WORD.findall(fold(text)))


def characters(word: str) -> list[str]:
    """The parts at which a match may start: the whole word, unless its script is unspaced."""
    return _CHARACTER.findall(word) if is_unspaced(word) else [word]


def is_unspaced(word: str) -> bool:
    return not word.isascii() and bool(_IS_UNSPACED.match(word))


def _decomposed(text: str) -> str:
    # Set apart first, or a trade mark sign would become the last two letters of its word.
    text = normalize(_PICTOGRAPH.sub(r" \g<0> ", _INVISIBLE.sub("", text)))
    return unicodedata.normalize("NFKD", text).casefold()
