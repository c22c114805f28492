"""Which engine is in use."""

import functools
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.conf import settings

from search.engine import Document, Engine, Found, Place
from search.postgres import PostgresEngine
from search.query import Query


def current() -> Engine:
    if not settings.OPENSEARCH_URL:
        return PostgresEngine()
    opensearch = _opensearch(settings.OPENSEARCH_URL, settings.OPENSEARCH_ALIAS)
    if settings.SEARCH_ENGINE == "postgres":
        return Moving(old=PostgresEngine(), new=opensearch)
    return opensearch


@functools.cache
def _opensearch(url: str, alias: str) -> Engine:
    from search.opensearch.engine import OpenSearchEngine  # Late: most sites never need it.

    return OpenSearchEngine(url, alias)


@dataclass(frozen=True, slots=True)
class Moving:
    """Both engines are kept up to date, and the old one answers until the new one is filled."""

    old: Engine
    new: Engine

    def put(self, documents: Sequence[Document]) -> None:
        self.old.put(documents)
        self.new.put(documents)

    def remove(self, tweet_ids: Collection[int]) -> None:
        self.old.remove(tweet_ids)
        self.new.remove(tweet_ids)

    def holds(self, ids: range) -> list[int]:
        return list({*self.old.holds(ids), *self.new.holds(ids)})

    def find(self, query: Query, before: Place, count: int) -> Found[Place]:
        return self.old.find(query, before, count)
