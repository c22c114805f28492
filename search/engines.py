"""Which engine is in use."""

from search.engine import Engine
from search.postgres import PostgresEngine


def current() -> Engine:
    return PostgresEngine()
