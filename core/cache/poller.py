"""The thread that keeps a process's view of the generation fresh, so that requests need not."""

import contextlib
import logging
import os
import threading
from collections.abc import Callable

from django.db import Error as DatabaseError
from django.db import connection

from core.cache import leases

log = logging.getLogger(__name__)

POLL_SECONDS = 0.25


class Poller:
    """`poll` returns the version to hold a lease on, if the cache is in use."""

    def __init__(self, poll: Callable[[], str | None]) -> None:
        self._poll = poll
        self._reset()
        os.register_at_fork(after_in_child=self._reset)

    def _reset(self) -> None:
        self.is_waiting = False  # For Postgres: from asking until it has answered.
        self._thread: threading.Thread | None = None
        self._lock = threading.Lock()
        self._stopping = threading.Event()

    def start(self) -> None:
        if self._thread is None:
            with self._lock:
                if self._thread is None:
                    # A process that ends waits for this thread to give its lease back.
                    is_daemon = not leases.is_enabled()
                    self._thread = threading.Thread(
                        target=self._run, name="poller", daemon=is_daemon
                    )
                    self._thread.start()

    def stop(self) -> None:
        if self._thread is not None:
            self._stopping.set()
            self._thread.join()
            self._reset()

    def _run(self) -> None:
        while not self._stopping.wait(POLL_SECONDS) and threading.main_thread().is_alive():
            self.is_waiting = True
            try:
                leases.keep(self._poll())
                self.is_waiting = False
            except Exception as error:
                # Trust runs out by itself. Requests then meet an outage and report it.
                if not isinstance(error, DatabaseError):
                    log.exception("Could not poll the cache generation")
                with contextlib.suppress(DatabaseError):
                    connection.close()
        with contextlib.suppress(DatabaseError):
            leases.keep(None)
            connection.close()
