"""The words and link domains that moderators have blocked."""

import contextlib
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

import regex

from core.errors import Problem, invalid
from tweets import text
from tweets.models import BlockedTerm

MAX_TERM = 100
MAX_LABELS = 10

# Written without spaces, so each character counts as a word, and a phrase matches anywhere.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\u30fc"
_WORD = regex.compile(
    rf"(?V1)[{_UNSPACED}]\p{{M}}*|[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]+|\p{{ExtPict}}"
)
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}+")
_PILE_OF_MARKS = regex.compile(r"(\p{M}{8})\p{M}+")  # Normalising one takes quadratic time.
# Only where they are accents or optional: in Thai or Hindi the marks are the vowels.
_ACCENTS = regex.compile(
    r"[\u0300-\u036f]+|(?<=[\p{Latin}\p{Greek}\p{Cyrillic}\p{Arabic}\p{Hebrew}\d])\p{M}+"
)
_STROKED = str.maketrans("øłđħ\u0131", "oldhi")  # Unicode does not take these apart.
_HOSTS = [
    regex.compile(r"[\w.\u3002-]+"),
    # Prose in an unspaced script can touch a link on either side.
    regex.compile(rf"(?V1)[[\w.\-]--[_\p{{Hangul}}{_UNSPACED}]]+"),
]
_DOMAIN = regex.compile(rf"[\w-]{{1,63}}(?:\.[\w-]{{1,63}}){{1,{MAX_LABELS - 1}}}")
_AUTHORITY = regex.compile(r"(?:[a-z]+://)?(?:\*?\.)?([^/:?#]*)")


def check(**fields: str | None) -> None:
    """Refuse the first field that holds something blocked. One query, however long the lists."""
    found = {name: (_words(value), _domains(value)) for name, value in fields.items() if value}
    heads = {head for words, domains in found.values() for head in (*words, *domains)}
    terms = list(BlockedTerm.objects.filter(head__in=heads).order_by("id"))
    for name, (words, domains) in found.items():
        if held := _first_held(terms, words, domains):
            is_domain = held.kind == BlockedTerm.Kind.DOMAIN
            what = f"links to {held.text}" if is_domain else f"“{held.text}”"
            raise invalid(name, f"This server does not allow {what}.")


class Sieve:
    """The whole of the lists as they are now, for trying thousands of texts with one query."""

    def __init__(self) -> None:
        self._by_head: defaultdict[str, list[BlockedTerm]] = defaultdict(list)
        for each in BlockedTerm.objects.all():
            self._by_head[each.head].append(each)

    def catches(self, value: str) -> bool:
        if not (value and self._by_head):
            return False
        words, domains = _words(value), _domains(value)
        terms = (each for head in {*words, *domains} for each in self._by_head.get(head, ()))
        return _first_held(terms, words, domains) is not None


def term(kind: str, typed: str) -> BlockedTerm:
    """An unsaved entry. A domain may be typed as a whole link."""
    typed = typed.strip()
    if kind == BlockedTerm.Kind.DOMAIN:
        authority = _AUTHORITY.match(_plain(typed, "NFKC").lower())
        host = _in_unicode(authority[1].removeprefix("www.").rstrip(".")) if authority else ""
        if len(host) > MAX_TERM or not _DOMAIN.fullmatch(host):
            raise _refused(typed, "is not a domain, such as example.com")
        return BlockedTerm(kind=kind, text=host, key=host, head=host)
    if len(typed) > MAX_TERM:
        raise _refused(typed, f"is longer than {MAX_TERM} characters")
    if not (words := _words(typed)):
        raise _refused(typed, "has no letter, digit or emoji in it")
    return BlockedTerm(kind=kind, text=typed, key=" ".join(words), head=words[0])


def _first_held(
    terms: Iterable[BlockedTerm], words: list[str], domains: set[str]
) -> BlockedTerm | None:
    sentence = f" {' '.join(words)} "
    for each in terms:
        is_domain = each.kind == BlockedTerm.Kind.DOMAIN
        if each.key in domains if is_domain else f" {each.key} " in sentence:
            return each
    return None


def _refused(typed: str, why: str) -> Problem:
    return invalid("terms", f"“{typed[:MAX_TERM]}” {why}.")


def _plain(value: str, form: "unicodedata._NormalizationForm") -> str:
    return unicodedata.normalize(form, _PILE_OF_MARKS.sub(r"\1", _INVISIBLE.sub("", value)))


def _words(value: str) -> list[str]:
    folded = _ACCENTS.sub("", _plain(value, "NFKD").casefold()).translate(_STROKED)
    return _WORD.findall(text.normalize(folded))


def _domains(value: str) -> set[str]:
    """Every domain named, whether or not it would be made a link, and those that it is under."""
    plain = _plain(unquote(value), "NFKC").lower()
    runs = {run.replace("\u3002", ".") for hosts in _HOSTS for run in hosts.findall(plain)}
    return {domain for run in runs for domain in _suffixes(run.strip("._-"))}


def _suffixes(host: str) -> Iterator[str]:
    labels = _in_unicode(".".join(host.split(".")[-MAX_LABELS:])).split(".")
    for start in range(len(labels) - 1):
        yield ".".join(labels[start:])


def _in_unicode(host: str) -> str:
    labels = host.split(".")
    for at, label in enumerate(labels):
        if label.startswith("xn--") and len(label) < 64:
            with contextlib.suppress(UnicodeError):
                labels[at] = label.encode("ascii").decode("idna")
    return ".".join(labels)
