"""What Twite needs of a search engine. It only offers candidates, and knows of no viewer."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, Protocol, TypeVar

from core.paging.cursors import TOP
from search.query import Query
from search.words import Words

P = TypeVar("P", bound=tuple[int, ...], covariant=True)


class Place(NamedTuple):
    """Where a tweet stands in time. Its id alone does not say, if it was imported."""

    posted_ms: int
    tweet_id: int


START = Place(TOP, TOP)


@dataclass(frozen=True, slots=True)
class Document:
    place: Place
    words: Words
    labels: frozenset[str]


@dataclass(frozen=True, slots=True)
class Found(Generic[P]):
    """Candidates in order. Each is a tuple of keys that ends with a tweet's id."""

    places: Sequence[P]
    # Everything down to here has been looked at. None if nothing is left.
    reached: P | None


class Engine(Protocol):
    """Its writes are called under a lock for each tweet, and must hold by the time they return.

    `find` may show them a second later. Any method may raise `core.outages.Outage`.
    """

    def put(self, documents: Sequence[Document]) -> None:
        """Add or replace."""

    def remove(self, tweet_ids: Collection[int]) -> None:
        """Forget those of the tweets that it holds."""

    def holds(self, ids: range) -> list[int]:
        """The tweets that it has in this range."""

    def find(self, query: Query, before: Place, count: int) -> Found[Place]:
        """The newest `count` matches below `before`. It may stop early, but must advance."""
