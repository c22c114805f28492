"""Which engines are in use."""

import functools

from django.conf import settings

from search.backends.postgres import PostgresEngine
from search.engine import Engine


def current() -> Engine:
    """The one that answers."""
    return opensearch() if settings.OPENSEARCH_URL and not _is_moving() else PostgresEngine()


def written() -> list[Engine]:
    """Those that are kept up to date."""
    return [current(), opensearch()] if _is_moving() else [current()]


def opensearch() -> Engine:
    return _opensearch(settings.OPENSEARCH_URL, settings.OPENSEARCH_ALIAS)


def _is_moving() -> bool:
    """Postgres answers until OpenSearch is filled."""
    return bool(settings.OPENSEARCH_URL) and settings.SEARCH_ENGINE == "postgres"


@functools.cache
def _opensearch(url: str, alias: str) -> Engine:
    # Imported late: most sites never need it.
    from search.backends.opensearch.engine import OpenSearchEngine

    return OpenSearchEngine(url, alias)
