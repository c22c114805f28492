"""Finding URLs in prose. A name is linked whole or not at all, as a part of it leads elsewhere.

The scan is linear because no repetition gives characters back (`++`, `*+`) and no URL starts
in the middle of a name.
"""

from functools import lru_cache

import regex

from core.text.scripts import LATIN_WORD, UNSPACED
from tweets.text import paths
from tweets.text.domains import DOTTED_NAME, leading_domain
from tweets.text.entity import Entity

_SCHEME = regex.compile(paths.SCHEME)
_SIGILS = r"@\uff20\#\uff03$"
# These leave a word looking whole: invisible characters, and look-alikes of the hyphen.
_HIDDEN_BREAK = r"\u00ad\u200b-\u200d\u2060\ufeff\u2010\u2011"

# Without a scheme a name must be Latin: nothing else shows where it starts in unspaced prose.
# Its top-level domain need not be, except after a digit, which is a numbered list.
_LATIN_LABEL = rf"[{LATIN_WORD}\-]++ (?: (?<=[Ll])\u00b7(?=[Ll]) [{LATIN_WORD}\-]++ )*+"
_LATIN_NAME = rf"{_LATIN_LABEL} (?=\.\w) (?:\.{_LATIN_LABEL})*+ (?:(?<!\d)\.[\p{{L}}\p{{M}}]++)?+"
# Arabic and Hebrew attach their prepositions to the next word, even if it is a link.
_OTHER_ALPHABET = rf"[\p{{L}}--[{UNSPACED}\p{{scx=Arabic}}\p{{Hebrew}}]]"

_START = regex.compile(
    rf"""(?V1x)
      (?<![A-Za-z0-9{_SIGILS}]) (?P<scheme>{paths.SCHEME}) (?P<name>{DOTTED_NAME})
    | (?<![{LATIN_WORD}{_SIGILS}./\-]) (?=[\p{{Latin}}0-9])
      (?<! {_OTHER_ALPHABET} | [{LATIN_WORD}][{_HIDDEN_BREAK}%] | [Ll]\u00b7(?=[Ll]) )
      (?P<name>{_LATIN_NAME})
    | ://
    """
)
# What follows `://` in an address that is not linked, up to its path.
_AUTHORITY = regex.compile(
    rf"(?:(?!{paths.SCHEME})[\w\p{{So}}.:@%~+!$&*=\[\]\-\u00b7\u30fb{_HIDDEN_BREAK}])*+"
)
# The name was a user's, before an `@`, or it goes on in a way that no domain does.
_NOT_THE_HOST = regex.compile(
    rf"(?x) [@+] | :[\w.%\-]{{0,64}}+@ | [{_HIDDEN_BREAK}%~][\w\-]{{0,63}}+\.\w | %2[Ee]"
)
_PORT_OR_PATH = regex.compile(r"/|:[0-9]")
_LOWER_CASE_LABEL = regex.compile(r"\.[a-z0-9]")
# A name may end in the dot of the DNS root.
_BEFORE_PATH = regex.compile(r"(?x) (?: \.(?=/|:[0-9]) )? (?: :[0-9]{1,5}(?![0-9]) | :(?=/) )?")

# The path of one of Twitter's short links is letters and digits; anything after it is prose.
_SHORT_LINK = regex.compile(r"/([A-Za-z0-9]++)")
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
        if not candidate["name"]:
            position = _end_of_unlinked(text, candidate.end())
        elif end := _url_end(text, candidate):
            url = paths.without_final_punctuation(text[start:end])
            urls.append(Entity(url, start, start + len(url)))
            position = end
        else:
            position = start + 1
    return tuple(urls)


def _url_end(text: str, candidate: regex.Match[str]) -> int | None:
    if _NOT_THE_HOST.match(text, candidate.end()):
        return None
    domain = leading_domain(candidate["name"])
    if domain is None:
        return None
    end = candidate.start("name") + len(domain)
    if end < candidate.end() and _is_longer_name(text, candidate, end):
        return None
    if domain.lower() == "t.co" and (link := _SHORT_LINK.match(text, end)):
        if len(link[1]) > _MAX_SLUG:
            return None
        has_query = text.startswith("?", link.end())
        return paths.end_of_certain(text, link.end()) if has_query else link.end()
    if text.startswith((".", ":"), end) and (port := _BEFORE_PATH.match(text, end)):
        end = port.end()
    if not text.startswith(("/", "?", "#"), end):
        return end
    return paths.end_of_path(text, candidate.start(), end, has_scheme=bool(candidate["scheme"]))


def _is_longer_name(text: str, candidate: regex.Match[str], end: int) -> bool:
    """Whether what follows the top-level domain is more of the name, as in `my.app.local/`."""
    if not text.startswith(".", end):
        return False
    if _PORT_OR_PATH.match(text, candidate.end()):
        return True
    return bool(candidate["scheme"] and _LOWER_CASE_LABEL.match(text, end))


def _end_of_unlinked(text: str, start: int) -> int:
    """No link starts inside an address such as `ftp://…` or `http://localhost/?q=a.com`."""
    authority = _AUTHORITY.match(text, start)
    end = authority.end() if authority else start
    return paths.end_of_certain(text, end) if text.startswith(("/", "?", "#"), end) else end
