import time
from typing import Any

import psycopg
from django.db.backends.postgresql import base

from core.postgres import watchdog


class DatabaseWrapper(base.DatabaseWrapper):
    cursors_made = 0  # Tells the watchdog one long statement from many short ones.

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
        return opened

    def create_cursor(self, name: str | None = None) -> Any:
        self.cursors_made += 1
        return super().create_cursor(name)
