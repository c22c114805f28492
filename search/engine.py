"""What Twite needs of a search engine. It only offers candidates, and knows of no viewer."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from core.paging.bounds import TOP, Page
from core.text.words import Words
from search.query import Query


class Position(NamedTuple):
    """Results are sorted by time, which the id of an imported tweet does not give."""

    posted_ms: int
    tweet_id: int


START = Position(TOP, TOP)


@dataclass(frozen=True, slots=True)
class Document:
    position: Position
    words: Words
    labels: frozenset[str]


class Engine(Protocol):
    """Its writes are called under a lock for each tweet, and must be stored when they return.

    `find` may show them a second later. Any method may raise `core.outages.Outage`.
    """

    def put(self, documents: Sequence[Document]) -> None:
        """Add or replace."""

    def remove(self, tweet_ids: Collection[int]) -> None:
        """Remove these tweets, ignoring any that are not indexed."""

    def holds(self, ids: range) -> list[int]:
        """The ids of the indexed tweets in this range."""

    def find(self, query: Query, before: Position, count: int) -> Page[Position, Position]:
        """The newest `count` matches below `before`. It may stop early, but must advance."""
