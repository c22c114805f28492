"""Finding URLs in prose.

The scan is linear because no repetition gives characters back (`++`, `*+`) and no URL starts
in the middle of a name.
"""

from functools import lru_cache

import regex

from core.text.scripts import LATIN_WORD, UNSPACED
from tweets.text.domains import DOTTED_NAME, leading_domain
from tweets.text.entity import Entity

_SCHEME = regex.compile(r"[Hh][Tt][Tt][Pp][Ss]?://")  # ignoring case would admit the long s
_SIGILS = r"@\uff20\#\uff03$"

# Without a scheme a name must be Latin: nothing else shows where it starts in unspaced prose.
# Its top-level domain need not be, except after a digit, which is a numbered list.
_LATIN_LABEL = rf"[{LATIN_WORD}\-]++"
_LATIN_NAME = rf"{_LATIN_LABEL} (?=\.\w) (?:\.{_LATIN_LABEL})*+ (?:(?<!\d)\.[\p{{L}}\p{{M}}]++)?+"

_START = regex.compile(
    rf"""
    (?: (?<![A-Za-z0-9{_SIGILS}]) {_SCHEME.pattern} (?P<name>{DOTTED_NAME})
      | (?<![{LATIN_WORD}{_SIGILS}./\-]) (?=[\p{{Latin}}0-9]) (?P<name>{_LATIN_NAME})
    )
    """,
    regex.VERBOSE,
)

# Brackets count only in pairs, so a URL can both contain them and stand inside them.
_PLAIN = rf"[[\p{{L}}\p{{M}}\p{{Nd}}\-._~:/?\#@!$&'*+,;=%|\u2013]--[{UNSPACED}]]++"
_INNER = rf"{_PLAIN} | \( (?:{_PLAIN})? \) | \[ (?:{_PLAIN})? \]"
_PATH = rf"(?: {_PLAIN} | \( (?:{_INNER})*+ \) | \[ (?:{_INNER})*+ \] )*+"
_AFTER_DOMAIN = regex.compile(rf"(?V1x) (?: :[0-9]{{1,5}} (?![0-9]) )? (?: [/?\#] {_PATH} )?")
_SENTENCE_PUNCTUATION = ".,:;!?'*&|@\u2013"

# The path of one of Twitter's short links is letters and digits; anything after it is prose.
_SHORT_LINK = regex.compile(rf"(?V1x) / (?P<slug>[A-Za-z0-9]++) (?: \? {_PATH} )?")
_MAX_SLUG = 40


def absolute_url(text: str) -> str:
    """Where an extracted URL leads: `https://` is assumed if it has no scheme."""
    return text if _SCHEME.match(text) else f"https://{text}"


@lru_cache(maxsize=8)  # posting asks twice in a row: for the length, then for the entities
def find_urls(text: str) -> tuple[Entity, ...]:
    urls = []
    position = 0
    while candidate := _START.search(text, position):
        start = candidate.start()
        if end := _url_end(text, candidate):
            url = text[start:end].rstrip(_SENTENCE_PUNCTUATION)
            urls.append(Entity(url, start, start + len(url)))
        position = end or start + 1
    return tuple(urls)


def _url_end(text: str, candidate: regex.Match[str]) -> int | None:
    if text.startswith(("@", "+"), candidate.end()):
        return None  # the first half of an e-mail address
    domain = leading_domain(candidate["name"])
    if domain is None:
        return None
    end = candidate.start("name") + len(domain)
    if domain.lower() == "t.co" and (link := _SHORT_LINK.match(text, end)):
        return link.end() if len(link["slug"]) <= _MAX_SLUG else None
    rest = text.startswith((":", "/", "?", "#"), end) and _AFTER_DOMAIN.match(text, end)
    return rest.end() if rest else end
