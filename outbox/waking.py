"""Waking an idle relay with `NOTIFY`, so that it need not poll often. It polls all the same."""

from typing import Any, cast

from django.db import connection

from core import sql
from core.postgres.base import DatabaseWrapper

_CHANNEL = "outbox"
# Always true. Only for a commit that does not wait for the disk, as those that notify take turns.
NOTIFY = f"pg_notify('{_CHANNEL}', '') IS NOT NULL"


class Listener:
    def __init__(self) -> None:
        self._listening_on: Any = None

    def wait(self, seconds: float) -> bool:
        """Until woken, or for so long. False at once behind a pooler, where nothing can listen."""
        if not cast(DatabaseWrapper, connection).is_direct:
            return False
        if self._listening_on is not connection.connection:
            sql.execute(f"LISTEN {_CHANNEL}")
            self._listening_on = connection.connection
        with connection.wrap_database_errors:
            list(self._listening_on.notifies(timeout=seconds, stop_after=1))
        return True

    def stop(self) -> None:
        """A busy relay polls often, and has no use for a message after each write."""
        if self._listening_on is not None:
            self._listening_on = None
            sql.execute(f"UNLISTEN {_CHANNEL}")
