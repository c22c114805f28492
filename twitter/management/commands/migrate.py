"""Django's `migrate`, made to give way to the running site.

A statement that waits for a table's lock holds up every query that comes after it. So it waits
only briefly; then its migration rolls back, and is tried again.
"""

import time
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from django.core.management.commands import migrate
from django.db import OperationalError, connections
from django.db.migrations.executor import MigrationExecutor
from psycopg.errors import DeadlockDetected, LockNotAvailable

LOCK_TIMEOUT = "500ms"
PAUSE_SECONDS = 1.5
ATTEMPTS = 30


class Command(migrate.Command):
    def handle(self, *args: Any, **options: Any) -> None:
        if settings.IS_SECOND_REGION:
            if pending():
                raise CommandError("Migrations are pending. Run them in the first region.")
            return
        for _ in range(ATTEMPTS):
            try:
                with connections[options["database"]].execute_wrapper(_impatiently):
                    super().handle(*args, **options)
                return
            except OperationalError as error:
                if not isinstance(error.__cause__, LockNotAvailable | DeadlockDetected):
                    raise
                self.stderr.write("\nA table is in use. Trying again.")
                time.sleep(PAUSE_SECONDS)
        raise CommandError(
            f"A table stayed in use through {ATTEMPTS} attempts. Let the backup or the long "
            "transaction that holds it end (pg_stat_activity shows it), and migrate again."
        )


def pending() -> list[Any]:
    executor = MigrationExecutor(connections["default"])
    return executor.migration_plan(executor.loader.graph.leaf_nodes())


def _impatiently(execute: Callable[..., Any], sql: str, *args: Any) -> Any:
    # Outside a transaction, indexes are built concurrently: that waits, but holds nobody up.
    # LOCAL, so that behind PgBouncer the setting reaches no other client.
    connection = args[-1]["connection"]
    if connection.in_atomic_block:
        with connection.wrap_database_errors:
            connection.connection.execute(f"SET LOCAL lock_timeout = '{LOCK_TIMEOUT}'")
    return execute(sql, *args)
