"""Whether the tweet store is spread over a Citus cluster. See docs/shards.md."""

from core import sql
from core.errors import unavailable
from core.postgres import citus

# An expression, for a statement that must be sure: see `confirm`.
ARE_ON = citus.IS_SHARDED


def are_on() -> bool:
    database = sql.database()
    if database.connection is None:
        database.ensure_connection()
    return database.is_sharded


def confirm(is_sharded: bool) -> None:
    """Refuse a write through a connection that outlived `twite shard`, as one to a pooler can."""
    if is_sharded != are_on():
        sql.database().errors_occurred = True  # It looks again before its next use.
        raise unavailable("The database has just been sharded. Try again.")


def await_commits() -> None:
    """Wait until every commit that shows on the coordinator shows on the workers too."""
    if are_on():
        database = sql.database()
        database.cursors_made += 1
        with database.wrap_database_errors:
            citus.await_commits(database.connection)
