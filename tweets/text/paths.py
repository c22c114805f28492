"""Where the path, query and fragment of a URL end, and the prose after it begins.

Most characters plainly belong to a link, or plainly end it. The rest are ambiguous: emoji,
typographic punctuation, and the scripts whose prose touches a link with no space between. The
first ambiguous character is judged by what is near it, and decides for all that follow.
"""

import regex

from core.text.scripts import UNSPACED

SCHEME = r"[Hh][Tt][Tt][Pp][Ss]?://"  # Ignoring case would admit the long s.

_MAX_NESTING = 6
_LOOKAHEAD = 48  # Bounded, so that a text full of links is still scanned in linear time.

_PLAIN = rf"""
    [[\p{{L}}\p{{M}}\p{{N}}\-._~:/?\#@!$&'*+,;=%|^`\\\u2013]--[{UNSPACED}]]++
  | (?<=[^\x00-\x7f]) [\u200c\u200d]                    # the joiners of Persian and Indic spelling
  | (?<=\w) [\u00b7\u05be\u05f3\u05f4\u0f0b] (?=\w)     # Catalan, Hebrew and Tibetan, within a word
  | (?<= (?<![^\W_]) (?:[CDJLMNSTcdjlmnst]|[Qq]u) ) \u2019 (?=\p{{Latin}}{{2}})  # French elision
  | (?<=[0-9]) (?: \u00b0(?=[CF]) | \u00d7(?=[0-9]) )   # a temperature, or a size
"""
_CJK_STOP = r"\u3001\u3002\uff01\uff0c\uff0e\uff1a\uff1b\uff1f\uff61\uff64"
_AMBIGUOUS = (
    rf"[[{UNSPACED}\p{{S}}\p{{Pd}}\p{{Po}}\u2019\U000e0020-\U000e007f]"
    rf"--[\x00-\x7f{_CJK_STOP}\ufffc]]"
)
# Unless another link starts right after it.
_AMBIGUOUS_IN_LINK = rf"{_AMBIGUOUS} (?!{SCHEME})"
# Within a pair nothing is in doubt. One class, as an open bracket is scanned once for each depth.
_ENCLOSED = r"[^\s<>()\[\]{}«»“”\p{Cc}\p{Bidi_Control}]++"


def _bracketed(depth: int) -> str:
    """Brackets count only in pairs, so a URL can both contain them and stand inside them."""
    nested = f"| {_bracketed(depth - 1)}" if depth > 1 else ""
    return rf"[(\[{{«“] (?: {_ENCLOSED} {nested} )*+ [)\]}}»”]"


_PAIRED = rf'{_bracketed(_MAX_NESTING)} | (?<==) " (?: {_PLAIN} | {_AMBIGUOUS} )++ "'
# A pair that opens on an unspaced script, straight after a word, is a remark: "/news(日本語)".
_REMARK = rf"(?<=[A-Za-z0-9]) [(\[“] [{UNSPACED}]"
_CERTAIN = regex.compile(rf"(?V1x) (?: {_PLAIN} | (?!{_REMARK}) (?:{_PAIRED}) )*+")
# Full-width marks end a link, unless the path plainly goes on after them.
_WIDE_WITHIN = rf"""
    \uff08 [\w{UNSPACED}]{{1,{_LOOKAHEAD}}}+ \uff09 (?= [/_] | \.[a-z0-9] )
  | [{_CJK_STOP}] (?=_\()
"""
_REST = regex.compile(
    rf"(?V1x) (?: {_PLAIN} | {_WIDE_WITHIN} | {_AMBIGUOUS_IN_LINK} | {_PAIRED} )*+"
)
_REST_IN_PROSE = regex.compile(
    rf"(?V1x) (?: {_PLAIN} | {_WIDE_WITHIN} | (?!を|です) {_AMBIGUOUS_IN_LINK} | {_PAIRED} )*+"
)

_IS_AMBIGUOUS = regex.compile(f"(?V1){_AMBIGUOUS}")
_UNSPACED = regex.compile(f"[{UNSPACED}]")
_WORDS = rf"[\w{UNSPACED}\u30fb]"
_MORE_PATH = regex.compile(rf"(?V1x) (?:{_AMBIGUOUS}|[^\W_])++ (?: [/=&_%] | [.\-][a-z0-9] )")
_OTHER_LINK = regex.compile(rf"(?x) {SCHEME} | [a-z0-9]\.[a-z]{{2,}}/")
_SENTENCE = regex.compile(rf"{_WORDS}++[{_CJK_STOP}]")
# Japanese and Korean words that follow a noun, and begin no title.
_PARTICLE = regex.compile(
    r"(?x) を | です | (?: から | [はがにでへとのも]"
    r" | 에서? | 으?로 | [을를은는이가의와과도] | 입니다 ) (?!\w)"
)
_HIRAGANA = regex.compile(r"\p{Hiragana}")
_AFTER_EXTENSION = regex.compile(r"(?<=\.[a-z]{2,4}[0-9]?|[.,;!)\]}])")
_FINAL_PUNCTUATION = regex.compile(
    r"(?rV1)[.,:;!?'*&|@`\\^\u2019[[\p{Po}\p{Pd}]--[\x00-\x7f]]]*+"  # Matched backwards.
)


def end_of_certain(text: str, start: int) -> int:
    """The end of a path that starts at `start`, if nothing ambiguous is part of it."""
    return _end(_CERTAIN, text, start)


def end_of_path(text: str, link_start: int, start: int, *, has_scheme: bool) -> int:
    end = end_of_certain(text, start)
    if not _IS_AMBIGUOUS.match(text, end):
        return end
    # Whoever put no space before the link will put none after it.
    in_prose = link_start > 0 and bool(_UNSPACED.match(text, link_start - 1))
    ahead = text[end : end + _LOOKAHEAD]
    if text[end - 1] in "/=?#&_-+:@~":
        goes_on = _starts_a_part(text[start:end], ahead, in_prose=in_prose)
    else:
        goes_on = _continues_a_word(text[start:end], ahead, stands_out=has_scheme and not in_prose)
    return _end(_REST_IN_PROSE if in_prose else _REST, text, end) if goes_on else end


def without_final_punctuation(url: str) -> str:
    final = _FINAL_PUNCTUATION.match(url)
    return url[: final.start()] if final else url


def _starts_a_part(path: str, ahead: str, *, in_prose: bool) -> bool:
    """As in `/wiki/富士山` and `?q=東京`, but not `example.com/を見て`."""
    if _PARTICLE.match(ahead) or (path == "/" and _SENTENCE.match(ahead)):
        return False
    return path.endswith("/wiki/") or not (in_prose and path[-1] == "/" and _HIRAGANA.match(ahead))


def _continues_a_word(path: str, ahead: str, *, stands_out: bool) -> bool:
    """As in `/wiki/JR東日本`, but not `/index.htmlを見て` or `/news🎉`."""
    if _PARTICLE.match(ahead) or _OTHER_LINK.search(ahead.split(maxsplit=1)[0]):
        return False
    if _MORE_PATH.match(ahead):
        return True
    if "/wiki/" in path and not path.endswith(")"):  # A title, which may be any phrase.
        return any(map(str.isalnum, ahead[:2]))
    if not stands_out or _AFTER_EXTENSION.match(path, len(path)) or _SENTENCE.match(ahead):
        return False
    return bool(_UNSPACED.match(ahead)) and not _HIRAGANA.match(ahead)


def _end(pattern: regex.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start
