"""Running a statement on a GIN index, which Postgres would not choose for a query with a limit."""

from typing import Any

from django.db import OperationalError, transaction
from psycopg.errors import QueryCanceled

from core import sql

_SETTINGS = """
    SELECT set_config('statement_timeout', %(timeout)s, true),
        set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true),
        set_config('max_parallel_workers_per_gather', '0', true),
        set_config('work_mem', '32MB', true)
"""


def rows_by_index(statement: str, seconds: float, **params: object) -> list[tuple[Any, ...]] | None:
    """The rows, or None if they took longer than `seconds`."""
    try:
        with transaction.atomic():
            sql.execute(_SETTINGS, timeout=f"{max(1, round(seconds * 1000))}ms")
            return sql.rows(statement, **params)
    except OperationalError as error:
        if isinstance(error.__cause__, QueryCanceled):
            return None
        raise
