"""Mentions, hashtags and cashtags, found in the text that URLs leave free."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import regex

from core.text.scripts import LATIN_WORD
from tweets.text.domains import DOTTED_NAME, leading_domain
from tweets.text.entity import Entities, Entity
from tweets.text.urls import find_urls

_MENTION = regex.compile(
    rf"""
    (?: (?<![{LATIN_WORD}@\uff20!\#$%&*])       # not within a word, or a masked swear word
      | (?<=\b[Rr][Tt])                         # except for the old "RT@name"
    )
    [@\uff20] ([A-Za-z0-9_]{{1,30}}+)
    (?![{LATIN_WORD}@\uff20]|://)
    """,
    regex.VERBOSE,
)

# The marks that make an emoji (variation selectors, the keycap) are not part of any word.
_TAG_WORD = r"[[\p{L}\p{M}\p{Nd}_]--[\ufe0e\ufe0f\u20e3]]"
_TAG_PUNCTUATION = (
    r"\u200c\u200d"  # the joiners of Persian and Indic spelling
    r"\u00b7"  # Catalan middle dot
    r"\u05be\u05f3\u05f4"  # Hebrew maqaf, geresh and gershayim
    r"\u0f0b\u0f0c"  # Tibetan syllable marks
    r"\u3003\u301c\uff5e\u309b\u309c\u30a0\u30fb"  # Japanese ditto, waves, voicing, separators
)
_HASHTAG = regex.compile(
    rf"""(?V1x)
    (?<![{_TAG_WORD}&])                         # "&#x27;" is an HTML escape
    [\#\uff03] ([{_TAG_WORD}{_TAG_PUNCTUATION}]++)
    (?![\#\uff03]|://)
    """
)
_LETTER = regex.compile(r"\p{L}")

_CASHTAG = regex.compile(
    rf"""(?V1x)
    (?<![^\s\p{{Bidi_Control}}])
    \$ ([A-Za-z]{{1,6}}+ (?:[._][A-Za-z]{{1,2}})?)
    (?![[{LATIN_WORD}]--_])
    """
)

_MAIL_DOMAIN = regex.compile(rf"(?<=\S.){DOTTED_NAME}")
_AFTER_SCHEME = regex.compile(r"://\S++")
_SIGIL_IN_PATH = regex.compile(r"(?<=[/=?])[@#]")


def extract(text: str, hosts: Sequence[str] = ()) -> Entities:
    """Find the entities of a text. Offsets refer to it as given, so normalize it first.

    `@name@host` is a mention too, if the host is one of `hosts`.
    """
    urls = find_urls(text)
    taken = _taken_by_urls(text, urls)

    def outside_urls(pattern: regex.Pattern[str]) -> list[Entity]:
        return [
            Entity(match[1], *match.span())
            for match in pattern.finditer(text)
            if not any(taken[match.start() : match.end()])
        ]

    mentions = [name for name in outside_urls(_MENTION) if not _is_in_email(text, name)]
    if hosts and text.count("@") > 1:
        addresses = outside_urls(_address_on(tuple(hosts)))
        mentions = sorted(mentions + addresses, key=lambda mention: mention.start)
    return Entities(
        mentions=mentions,
        hashtags=[tag for tag in outside_urls(_HASHTAG) if _LETTER.search(tag.text)],
        cashtags=outside_urls(_CASHTAG),
        urls=list(urls),
    )


@lru_cache(maxsize=4)
def _address_on(hosts: tuple[str, ...]) -> regex.Pattern[str]:
    host = "|".join(map(regex.escape, hosts))
    name = rf"(?<![{LATIN_WORD}@\uff20])@([A-Za-z0-9_]{{1,30}}+)"
    return regex.compile(rf"{name}@(?i:{host})(?![{LATIN_WORD}@-]|\.\w|:[0-9])")


def _taken_by_urls(text: str, urls: Iterable[Entity]) -> bytearray:
    """A flag for each code point: set where no other entity may be."""
    taken = bytearray(len(text))
    for url in urls:
        taken[url.start : url.end] = b"\1" * len(url.text)
    # An address that is not linked, such as http://localhost/@ann, mentions nobody either.
    for address in _AFTER_SCHEME.finditer(text):
        for sigil in _SIGIL_IN_PATH.finditer(text, *address.span()):
            taken[sigil.start()] = True
    return taken


def _is_in_email(text: str, mention: Entity) -> bool:
    """Catch the addresses whose first half does not end in a Latin letter or digit."""
    name = _MAIL_DOMAIN.match(text, mention.start + 1)
    return name is not None and leading_domain(name[0]) is not None
