"""A Citus cluster on loopback, from the programs in TWITE_TEST_CITUS."""

import os
import signal
from contextlib import ExitStack, suppress
from pathlib import Path

import psycopg
import pytest

from tests.scale.server import LOOPBACK, Server, free_port
from twitter.stack import postgres

PROGRAMS = os.environ.get("TWITE_TEST_CITUS", "")
needs_citus = pytest.mark.skipif(not PROGRAMS, reason="TWITE_TEST_CITUS is not set")

SETTINGS = {
    "shared_preload_libraries": "citus",
    "wal_level": "logical",
    "max_prepared_transactions": "400",
    "max_worker_processes": "32",
    "citus.local_hostname": LOOPBACK,
    "citus.node_conninfo": "sslmode=disable",
}


class Node(Server):
    stop_signal = signal.SIGQUIT

    def __init__(self, *, durable=True, settings=SETTINGS):
        self._settings = settings | ({} if durable else postgres.THROWAWAY_SETTINGS)

    def prepare(self):
        folder = Path(PROGRAMS)
        self.programs = folder / "bin" if (folder / "bin").is_dir() else folder
        self.port = free_port()
        self.hand_over()
        options = [each for each in postgres.INITDB_OPTIONS if not each.startswith("--auth-host")]
        initdb = [self.programs / "initdb", *options, "--auth-host=trust", "--no-sync", "data"]
        assert self.spawn(initdb).wait(120) == 0, self.log
        chosen = postgres.SETTINGS | self._settings | {"port": self.port}
        self.command = [self.programs / "postgres", "-D", "data"]
        self.command += [f"--{name}={value}" for name, value in chosen.items()]

    def url(self, database="twite"):
        return f"postgresql://twite@{LOOPBACK}:{self.port}/{database}"

    def ask(self, statement, *params, database="twite"):
        with psycopg.connect(self.url(database), autocommit=True, connect_timeout=5) as connection:
            answer = connection.execute(statement, params or None)
            return answer.fetchall() if answer.description else None

    def is_ready(self):
        with suppress(psycopg.OperationalError):
            return self.ask("SELECT true", database="postgres")

    def start(self):
        (self.folder / "data" / "postmaster.pid").unlink(missing_ok=True)
        super().start()


class Cluster(ExitStack):
    """A coordinator and two workers."""

    def __init__(self, *, durable=True):
        super().__init__()
        self._durable = durable

    def __enter__(self):
        with ExitStack() as starting:
            nodes = [starting.enter_context(Node(durable=self._durable)) for _ in range(3)]
            self.coordinator, *self.workers = nodes
            self.push(starting.pop_all())
        return self

    def create(self, database="twite"):
        self.coordinator.ask(f"CREATE DATABASE {database}", database="postgres")
        self.join(database)
        return self.coordinator.url(database)

    def join(self, database):
        """Make a cluster of a database that the coordinator has."""
        self.coordinator.ask("CREATE EXTENSION citus", database=database)
        host = "SELECT citus_set_coordinator_host(%s, %s)"
        self.coordinator.ask(host, LOOPBACK, self.coordinator.port, database=database)
        for worker in self.workers:
            self._add(worker, database)

    def add_worker(self, database="twite"):
        self.workers.append(self.enter_context(Node(durable=self._durable)))
        self._add(self.workers[-1], database)

    def _add(self, worker, database):
        worker.ask(f"CREATE DATABASE {database}", database="postgres")
        worker.ask("CREATE EXTENSION citus", database=database)
        add = "SELECT citus_add_node(%s, %s)"
        self.coordinator.ask(add, LOOPBACK, worker.port, database=database)
