"""Reading what someone typed into a search box. What is not an operator is words to look for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from accounts import names
from accounts.models import USERNAME_PATTERN
from core.errors import Problem, invalid
from core.text import words
from core.times import to_unix_ms
from search import labels
from search.query import Labelled, Phrase, Query, Term
from tweets import text

MAX_CHARACTERS = 500
MAX_TERMS = 20

# Phones and word processors curl quotes, each language in its own way.
_QUOTES = '"\u201c\u201d\u201e\u201f\u00ab\u00bb\uff02\u300c\u300d'
_TOKEN = re.compile(
    rf"""
    (?P<minus> (?<![^\s(]) - )?
    (?: [{_QUOTES}] (?P<quoted> [^{_QUOTES}]* ) [{_QUOTES}]?  |  (?P<bare> [^\s{_QUOTES}]+ ) )
    """,
    re.VERBOSE,
)
_ACCOUNT = re.compile(rf"(from|to):@?({USERNAME_PATTERN}),?", re.IGNORECASE | re.ASCII)
_DATE = re.compile(r"(since|until):(\d{4}-\d\d-\d\d\S*)", re.IGNORECASE | re.ASCII)
_NOBODY = 0


@dataclass(frozen=True, slots=True)
class _Token:
    text: str
    negated: bool
    is_quoted: bool


def parse(typed: str) -> Query:
    """Raises only for a query that is past the limits or has nothing to look for."""
    check_length(typed)
    clauses: list[list[Term]] = []
    since: list[int] = [0]
    until: list[int] = []
    follows_term = joins = False
    for token in _tokens(text.normalize(typed)):
        if token == _Token("OR", negated=False, is_quoted=False):
            joins = follows_term
        elif bound := _bound(token):
            is_since, moment = bound
            (since if is_since else until).append(moment)
            follows_term = joins = False
        elif term := _term(token):
            if joins:
                clauses[-1].append(term)
            else:
                clauses.append([term])
            follows_term, joins = True, False
            if sum(map(len, clauses)) > MAX_TERMS:
                raise invalid("q", f"A query has at most {MAX_TERMS} terms.")
    if all(any(term.negated for term in clause) for clause in clauses):
        raise nothing_to_find()
    return Query(tuple(map(tuple, clauses)), max(since), min(until, default=None))


def hashtag(tag: str) -> Query:
    """The query for one hashtag, given with or without its sign."""
    return Query(((Labelled((labels.hashtag(hashtag_name(tag)),)),),))


def hashtag_name(tag: str) -> str:
    """Without its sign. Refuses what is not a hashtag."""
    written = "#" + text.normalize(tag[: MAX_CHARACTERS + 1]).removeprefix("#")
    found = text.extract(written).hashtags
    if len(tag) > MAX_CHARACTERS or not found or found[0].text != written[1:]:
        raise invalid("tag", "A hashtag is letters, digits and _, with at least one letter.")
    return found[0].text


def check_length(typed: str) -> None:
    if len(typed) > MAX_CHARACTERS:
        raise invalid("q", f"A query is at most {MAX_CHARACTERS} characters long.")


def nothing_to_find() -> Problem:
    return invalid("q", "Give something to look for: not only exclusions, dates or punctuation.")


def _tokens(typed: str) -> Iterator[_Token]:
    for match in _TOKEN.finditer(typed):
        negated = bool(match["minus"])
        if match["bare"] is None:
            yield _Token(match["quoted"], negated, is_quoted=True)
        else:
            # Brackets group nothing, but `(a OR b) (from:c)` means the same without them.
            bare = match["bare"].strip("()")
            yield _Token(bare.removeprefix("-"), negated or bare.startswith("-"), is_quoted=False)


def _bound(token: _Token) -> tuple[bool, int] | None:
    """Whether a date is a lower bound, and its time."""
    if token.is_quoted or not (match := _DATE.fullmatch(token.text)):
        return None
    try:
        moment = datetime.fromisoformat(match[2])
    except ValueError:
        return None
    is_since = (match[1].lower() == "since") != token.negated
    return is_since, to_unix_ms(moment if moment.tzinfo else moment.replace(tzinfo=UTC))


def _term(token: _Token) -> Term | None:
    if not token.is_quoted and (asked := _operator(token.text) or _entity(token.text)):
        return Labelled(asked, token.negated)
    found = words.split(token.text)
    return Phrase(found, token.negated) if found else None


def _operator(bare: str) -> tuple[str, ...]:
    if bare.lower() == labels.MEDIA:
        return (labels.MEDIA,)
    if match := _ACCOUNT.fullmatch(bare):
        label = labels.by if match[1].lower() == "from" else labels.answering
        return (label(_id_of(match[2])),)
    return ()


def _entity(bare: str) -> tuple[str, ...]:
    """The labels of a hashtag, cashtag or mention that has only punctuation around it."""
    found = text.extract(bare)
    for entity in (*found.hashtags, *found.cashtags, *found.mentions):
        if words.split(f"{bare[: entity.start]} {bare[entity.end :]}"):
            break
        if entity in found.hashtags:
            return (labels.hashtag(entity.text),)
        if entity in found.cashtags:
            return (labels.cashtag(entity.text),)
        return labels.handle(entity.text), labels.mentioning(_id_of(entity.text))
    return ()


def _id_of(username: str) -> int:
    return names.owner(username) or _NOBODY
