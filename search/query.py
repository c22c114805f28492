"""A query as an engine gets it: parsed, folded, and with accounts looked up."""

from dataclasses import dataclass

from core.text.words import Words


@dataclass(frozen=True, slots=True)
class Phrase:
    """These words, next to each other and in this order. Most phrases are one word."""

    words: Words
    negated: bool = False


@dataclass(frozen=True, slots=True)
class Labelled:
    """At least one of these `search.labels`."""

    labels: tuple[str, ...]
    negated: bool = False


Term = Phrase | Labelled
Clause = tuple[Term, ...]


@dataclass(frozen=True, slots=True)
class Query:
    """A tweet must meet one term of every clause. Some clause has no negated term."""

    clauses: tuple[Clause, ...]
    since_ms: int = 0
    until_ms: int | None = None  # The first moment that is too late.
