"""Running a statement on a GIN index, which Postgres would not choose for a query with a limit."""

from typing import Any

from django.db import OperationalError, transaction
from psycopg.errors import QueryCanceled

from core import shards, sql

# Unlike `set_config`, SET LOCAL also reaches the workers of a Citus cluster.
_SETTINGS = """
    SET LOCAL statement_timeout = %(timeout)s; SET LOCAL enable_seqscan = off; SET LOCAL jit = off;
    SET LOCAL max_parallel_workers_per_gather = 0; SET LOCAL work_mem = '32MB'
"""


def rows_by_index(statement: str, seconds: float, **params: object) -> list[tuple[Any, ...]] | None:
    """The rows, or None if they took longer than `seconds`."""
    try:
        with transaction.atomic():
            if shards.are_on():
                sql.execute("SET LOCAL citus.propagate_set_commands = local")
            sql.execute(_SETTINGS, timeout=f"{max(1, round(seconds * 1000))}ms")
            return sql.rows(statement, **params)
    except OperationalError as error:
        if isinstance(error.__cause__, QueryCanceled):
            return None
        raise
