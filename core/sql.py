"""Raw SQL, for the statements that the ORM cannot say or says too slowly."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, cast

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.backends.utils import CursorWrapper
from psycopg.rows import namedtuple_row

from core.postgres.base import DatabaseWrapper


class Prepared(str):
    """A frequent statement, which each connection plans once, without seeing its parameters.

    Only for one whose best plan is the same for any values, such as a lookup by key.
    """


_this_thread = threading.local()


def database() -> DatabaseWrapper:
    """`django.db.connection`, without the slow look-up that it makes for each attribute."""
    if not hasattr(_this_thread, "database"):
        _this_thread.database = connections[DEFAULT_DB_ALIAS]
    return cast(DatabaseWrapper, _this_thread.database)


def allow_pauses() -> None:
    """Keep Postgres from taking this transaction for that of a hung host, and ending it.

    For slow work between statements, under locks that no delivery waits for.
    """
    execute("SELECT set_config('idle_in_transaction_session_timeout', '0', true)")


def rows(statement: str, **params: object) -> list[tuple[Any, ...]]:
    with _cursor_for(statement) as cursor:
        cursor.execute(statement, _bindable(params))
        found: list[tuple[Any, ...]] = cursor.fetchall()
    return found


def named(statement: str, **params: object) -> list[Any]:
    """Rows whose columns are attributes, as the statement names them."""
    with _cursor_for(statement) as cursor:
        cursor.cursor.row_factory = namedtuple_row
        cursor.execute(statement, _bindable(params))
        return list(cursor.fetchall())


def column(statement: str, **params: object) -> list[Any]:
    return [row[0] for row in rows(statement, **params)]


def execute(statement: str, **params: object) -> int:
    """Run a statement and return how many rows it changed."""
    with _cursor_for(statement) as cursor:
        cursor.execute(statement, _bindable(params))
        return int(cursor.rowcount)


def insert(
    table: str, columns: Sequence[str], new_rows: Sequence[Sequence[Any]], then: str = ""
) -> list[Any]:
    """As a list of VALUES, which Citus sends straight to the shards.

    `then` is any ON CONFLICT and RETURNING. Returns the first column that the latter names.
    """
    if not new_rows:
        return []
    one = f"({', '.join(['%s'] * len(columns))})"
    values = ", ".join([one] * len(new_rows))
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {table} ({', '.join(columns)}) VALUES {values} {then}",
            [value for row in new_rows for value in row],
        )
        return [row[0] for row in cursor] if cursor.description else []


def copy(statement: str, new_rows: Iterable[Sequence[object]]) -> None:
    """Feed a `COPY … FROM STDIN`."""
    with (
        connection.wrap_database_errors,
        connection.cursor() as cursor,
        cursor.copy(statement) as to,
    ):
        for row in new_rows:
            to.write_row(row)


def _cursor_for(statement: str) -> CursorWrapper:
    if isinstance(statement, Prepared):
        return cast(DatabaseWrapper, connection).preparing_cursor()
    return connection.cursor()


def _bindable(params: Mapping[str, object]) -> dict[str, Any]:
    collections = (set, frozenset, tuple)
    return {k: list(v) if isinstance(v, collections) else v for k, v in params.items()}
