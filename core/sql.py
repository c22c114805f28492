"""Raw SQL, for the statements that the ORM cannot say or says too slowly."""

from collections.abc import Mapping
from typing import Any

from django.db import InterfaceError, OperationalError, connection

# What Django raises when Postgres is away, as opposed to when a statement is wrong.
OUTAGES = (OperationalError, InterfaceError)


def rows(statement: str, **params: object) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(statement, _bindable(params))
        found: list[tuple[Any, ...]] = cursor.fetchall()
    return found


def column(statement: str, **params: object) -> list[Any]:
    return [row[0] for row in rows(statement, **params)]


def execute(statement: str, **params: object) -> int:
    """Run a statement and return how many rows it changed."""
    with connection.cursor() as cursor:
        cursor.execute(statement, _bindable(params))
        return int(cursor.rowcount)


def _bindable(params: Mapping[str, object]) -> dict[str, Any]:
    collections = (set, frozenset, tuple)
    return {k: list(v) if isinstance(v, collections) else v for k, v in params.items()}
