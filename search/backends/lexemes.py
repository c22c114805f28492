"""Documents and queries in the terms of Postgres's full-text search.

Its own parser drops `#`, `@` and `$` and takes a Chinese sentence for one word, so we bypass it.
"""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from core.text.words import Words, characters
from search.engine import Document
from search.query import Labelled, Query, Term

_LONGEST = 64


@dataclass(frozen=True, slots=True)
class Condition:
    """SQL over a row of `search_entry`, in which all that was typed is a parameter."""

    indexed: str  # True of every match, and something that the GIN index can answer.
    exact: str  # What is left to check.
    params: dict[str, str]


def vector(document: Document) -> str:
    """A tsvector of words and labels. An unspaced run gives its characters and their pairs."""
    found = set(document.labels)
    for word in document.words:
        parts = characters(word)
        found.update(parts)
        if len(parts) > 1:
            found.update(_pairs(parts))
    return " ".join(map(_quote, found))


def wording(words: Words) -> str:
    """A phrase is in a text when its wording is a part of the text's. `+` joins a run."""
    return f" {' '.join(' + '.join(characters(word)) for word in words)} "


def shortened(lexeme: str) -> str:
    """Postgres refuses a lexeme of over 2 kB, and OpenSearch cuts one at 255 characters."""
    if len(lexeme) <= _LONGEST:
        return lexeme
    return "=" + hashlib.blake2b(lexeme.encode(), digest_size=16).hexdigest()


def condition(query: Query) -> Condition:
    params: dict[str, str] = {}

    def bind(value: str) -> str:
        name = f"term{len(params)}"
        params[name] = value
        return f"%({name})s"

    def test(term: Term) -> str:
        sql = f"lexemes @@ {bind(_tsquery(term))}::tsquery"
        if not isinstance(term, Labelled) and _needs_order(term):
            sql += f" AND strpos(wording, {bind(wording(term.words))}) > 0"
        return f"NOT ({sql})" if term.negated else f"({sql})"

    indexed, exact = [], []
    for clause in query.clauses:
        if any(map(_needs_order, clause)):
            exact.append(_join("OR", map(test, clause)))
        # The index cannot rule out a phrase: a tweet may have its words in another order.
        if not any(term.negated and _needs_order(term) for term in clause):
            indexed.append(_join("|", ("!" * term.negated + _tsquery(term) for term in clause)))
    return Condition(
        f"lexemes @@ {bind(_join('&', indexed))}::tsquery", _join("AND", exact or ["true"]), params
    )


def _tsquery(term: Term) -> str:
    if isinstance(term, Labelled):
        return _join("|", map(_quote, term.labels))
    return _join("&", map(_quote, dict.fromkeys(_required(term.words))))


def _needs_order(term: Term) -> bool:
    return not isinstance(term, Labelled) and len(_required(term.words)) > 1


def _required(words: Words) -> list[str]:
    return [lexeme for word in words for lexeme in _pairs(characters(word)) or [word]]


def _pairs(parts: list[str]) -> list[str]:
    return [first + second for first, second in pairwise(parts)]


def _join(operator: str, parts: Iterable[str]) -> str:
    return f"({f' {operator} '.join(parts)})"


def _quote(lexeme: str) -> str:
    return "'" + shortened(lexeme).replace("\\", "\\\\").replace("'", "''") + "'"
