import select
import time
from typing import Any

import psycopg
from django.conf import settings
from django.db.backends.postgresql import base
from django.db.backends.utils import CursorWrapper
from psycopg.pq import TransactionStatus

from core.postgres import citus, watchdog

# A plan that suited a small table must not outlast the table's growth for long. A connection drops
# its plans when they are this old, and it has run this many statements since.
PLAN_SECONDS = 10
PLAN_STATEMENTS = 500

# A pooler makes up the process id that it gives its clients, so behind one this returns no row.
# Left to choose, Postgres would go on planning every statement that takes an array.
_KEEP_PLANS_IF_DIRECT = """
    SELECT set_config('plan_cache_mode', 'force_generic_plan', false) WHERE pg_backend_pid() = %s
"""
# A replica that has crashed reopens at an earlier state, in which deletes are undone. It begins to
# stream only when it has replayed all that it had.
_IS_REPEATING = "SELECT WHERE pg_is_in_recovery() AND pg_last_wal_receive_lsn() IS NULL"


class DatabaseWrapper(base.DatabaseWrapper):
    cursors_made = 0  # Tells the watchdog one long statement from many short ones.
    is_direct = False  # Not through a pooler. Known from the first prepared statement on.
    is_sharded = False
    _replan_at = 0.0
    _replan_after = 0

    @property
    def target(self) -> watchdog.Target:
        return str(self.settings_dict["HOST"]), str(self.settings_dict["PORT"])

    def get_connection_params(self) -> dict[str, Any]:
        params = super().get_connection_params()
        hosts, ports = (each.split(",") for each in self.target)
        if len(hosts) > 1 and (first := watchdog.reached.get(self.target)):
            # Or every new connection would wait for a former primary that is frozen.
            pairs = zip(hosts, ports if len(ports) > 1 else ports * len(hosts), strict=True)
            ordered = sorted(pairs, key=lambda pair: (pair[0], pair[1] or "5432") != first)
            params["host"], params["port"] = map(",".join, zip(*ordered, strict=True))
        return params

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        if watchdog.is_silent(self.target):
            raise psycopg.OperationalError("Postgres has stopped answering")
        began = time.monotonic()
        try:
            opened = super().get_new_connection(conn_params)
        except psycopg.OperationalError:
            if time.monotonic() - began >= watchdog.ANSWER_SECONDS:
                watchdog.give_up(self.target, conn_params)
            raise
        watchdog.note_reached(self.target, opened)
        watchdog.watch(self)
        self.is_direct, self._replan_at, self._replan_after = False, 0.0, 0
        return opened

    def init_connection_state(self) -> None:
        super().init_connection_state()
        with self.wrap_database_errors:
            self.is_sharded = citus.is_sharded(self.connection)
            if settings.IS_SECOND_REGION and self.connection.execute(_IS_REPEATING).rowcount:
                self.close()
                raise psycopg.OperationalError("The replica is replaying its log after a restart")

    def _commit(self) -> None:
        if not self.is_sharded or self.connection is None:
            return super()._commit()  # type: ignore[misc, no-any-return]
        self.cursors_made += 1
        with self.wrap_database_errors:
            return citus.commit(self.connection)

    def create_cursor(self, name: str | None = None) -> Any:
        self.cursors_made += 1
        return super().create_cursor(name)

    def preparing_cursor(self) -> CursorWrapper:
        """A cursor that prepares its statements, unless behind a pooler, which would lose them."""
        self.close_if_health_check_failed()
        self.ensure_connection()
        if self.is_sharded:  # Citus needs the values, to know which shards to ask.
            return self.cursor()
        self.validate_thread_sharing()
        self.cursors_made += 1
        with self.wrap_database_errors:
            if self.cursors_made >= self._replan_after and time.monotonic() >= self._replan_at:
                self._plan_afresh()
            if not self.is_direct:
                return self.cursor()
            wrap = self.make_debug_cursor if self.queries_logged else self.make_cursor
            cursor: Any = psycopg.Cursor(self.connection)
            return wrap(cursor)

    def _plan_afresh(self) -> None:
        opened = self.connection
        if self.is_direct:
            opened.execute("DISCARD PLANS")
        found = opened.execute(_KEEP_PLANS_IF_DIRECT, [opened.info.backend_pid])
        self.is_direct = bool(found.rowcount)
        # The ORM's cursors bind on the client, and prepare nothing whatever this says.
        opened.prepare_threshold = 0 if self.is_direct else None
        self._replan_at = time.monotonic() + PLAN_SECONDS
        self._replan_after = self.cursors_made + PLAN_STATEMENTS

    def is_usable(self) -> bool:
        """Usually without a round trip: a connection that was cut has something to read."""
        opened = self.connection
        if opened is None:
            return False
        if self.errors_occurred:
            try:
                return citus.is_sharded(opened) == self.is_sharded
            except psycopg.Error:
                return False
        if opened.pgconn.transaction_status != TransactionStatus.IDLE:
            return super().is_usable()
        waiting = select.poll()
        waiting.register(opened.fileno(), select.POLLIN)
        return not waiting.poll(0) or super().is_usable()
