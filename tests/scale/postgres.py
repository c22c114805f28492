"""Servers that stand beside a Postgres: a streaming replica, and PgBouncer."""

import signal
from contextlib import suppress
from urllib.parse import urlsplit

import psycopg
from django.conf import settings

from tests.scale import programs
from tests.scale.server import LOOPBACK, Server, free_port
from twitter.stack import binaries, locations, postgres


def url_of_test_database():
    url = "postgresql://{USER}:{PASSWORD}@{HOST}:{PORT}/{NAME}"
    return url.format_map(settings.DATABASES["default"])


def _at_port(url, port):
    return url.replace(f":{urlsplit(url).port}/", f":{port}/")


class Replica(Server):
    stop_signal = signal.SIGQUIT

    def __init__(self, primary_url, **settings):
        self._primary_url, self._settings = primary_url, settings

    def prepare(self):
        name = f"postgres{binaries.POSTGRES_MAJOR}-redis{binaries.REDIS_MAJOR}"
        programs = locations.cache_dir() / name / "bin"
        self.port = free_port()
        self.url = _at_port(self._primary_url, self.port)
        self.hand_over()
        options = ["-D", "data", "--write-recovery-conf", "--checkpoint=fast", "--no-sync"]
        options.append("--no-slot")  # The bundled Postgres allows none.
        backup = self.spawn([programs / "pg_basebackup", "-d", self._primary_url, *options])
        assert backup.wait(120) == 0, self.log
        chosen = postgres.SETTINGS | {"port": self.port, "fsync": "off", "log_statement": "all"}
        chosen |= self._settings
        self.command = [programs / "postgres", "-D", "data"]
        self.command += [f"--{name}={value}" for name, value in chosen.items()]

    def ask(self, statement):
        with psycopg.connect(self.url, autocommit=True, connect_timeout=2) as connection:
            return connection.execute(statement).fetchone()[0]

    def configure(self, **settings):
        with psycopg.connect(self.url, autocommit=True) as connection:
            for name, value in settings.items():
                connection.execute(f"ALTER SYSTEM SET {name} = '{value}'")
            connection.execute("SELECT pg_reload_conf()")

    def is_ready(self):
        with suppress(psycopg.OperationalError):
            return self.ask("SELECT true")

    def start(self):
        (self.folder / "data" / "postmaster.pid").unlink(missing_ok=True)
        super().start()


class PgBouncer(Server):
    """In transaction mode. It wipes each session after each transaction, and takes the server
    connections in turn, so that whatever leans on a session fails every time."""

    def __init__(self, server_url, *, pool_size):
        self._server_url, self._pool_size = server_url, pool_size

    def prepare(self):
        server = urlsplit(self._server_url)
        name, self.port = server.path[1:], free_port()
        self.url = _at_port(self._server_url, self.port)
        self.lease_url = f"{self.url}_leases"
        target = f"host={server.hostname} port={server.port} dbname={name}"
        lines = [
            "[databases]",
            f"{name} = {target} pool_size={self._pool_size}",
            f"{name}_leases = {target} pool_size=1",
            "[pgbouncer]",
            f"listen_addr = {LOOPBACK}",
            f"listen_port = {self.port}",
            "unix_socket_dir =",
            "auth_type = scram-sha-256",
            "auth_file = users",
            "pool_mode = transaction",
            "max_client_conn = 500",
            "server_reset_query_always = 1",
            "server_round_robin = 1",
            "query_wait_timeout = 20",
        ]
        (self.folder / "pgbouncer.ini").write_text("\n".join(lines) + "\n")
        (self.folder / "users").write_text(f'"{server.username}" "{server.password}"\n')
        self.command = [programs.pgbouncer(), "pgbouncer.ini"]
