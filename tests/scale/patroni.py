"""A primary and a standby under Patroni, which agree through etcd."""

import json
from contextlib import ExitStack, contextmanager, suppress

import httpx
import psutil
import psycopg

from tests.scale import programs
from tests.scale.cluster import BIN
from tests.scale.server import LOOPBACK, Server, free_ports
from tests.stack.harness import wait_for

PASSWORD = "for-tests"
# Patroni's lowest `ttl`, and the rest in proportion. docs/operations.md recommends the same.
TIMING = {"ttl": 20, "loop_wait": 2, "retry_timeout": 5}


class Etcd(Server):
    def prepare(self):
        self.port, peer_port = free_ports(2)
        clients, peers = (f"http://{LOOPBACK}:{port}" for port in (self.port, peer_port))
        self.command = [programs.installed("etcd") / "bin" / "etcd", "--data-dir=data"]
        self.command += [f"--{kind}-client-urls={clients}" for kind in ("listen", "advertise")]
        self.command += [f"--{kind}-peer-urls={peers}" for kind in ("listen", "initial-advertise")]
        self.command += [f"--initial-cluster=default={peers}"]


class Member(Server):
    """Postgres is Patroni's grandchild, so it is found by its pid file."""

    def __init__(self, name, etcd, *, is_synchronous):
        self._name, self._etcd, self._is_synchronous = name, etcd, is_synchronous

    def prepare(self):
        self.port, self._api_port = free_ports(2)
        api, address = f"{LOOPBACK}:{self._api_port}", f"{LOOPBACK}:{self.port}"
        parameters = {"unix_socket_directories": "", "idle_in_transaction_session_timeout": "20s"}
        configuration = {
            "scope": "twite",
            "name": self._name,
            "restapi": {"listen": api, "connect_address": api},
            "etcd3": {"host": f"{LOOPBACK}:{self._etcd.port}"},
            "watchdog": {"mode": "off"},
            "bootstrap": {
                "dcs": TIMING | {"synchronous_mode": self._is_synchronous},
                "initdb": [{"encoding": "UTF8"}, "no-sync"],
            },
            "postgresql": {
                "listen": address,
                "connect_address": address,
                "data_dir": str(self.folder / "data"),
                "bin_dir": str(BIN),
                "pgpass": str(self.folder / "pgpass"),
                "parameters": parameters,
                "basebackup": {"checkpoint": "fast"},
                "pg_hba": [
                    f"host {to} all {LOOPBACK}/32 scram-sha-256" for to in ("all", "replication")
                ],
                "authentication": {
                    role: {"username": name, "password": PASSWORD}
                    for role, name in (("superuser", "twite"), ("replication", "replicator"))
                },
            },
        }
        (self.folder / "patroni.yml").write_text(json.dumps(configuration))
        self.command = [programs.patroni(), "patroni.yml"]

    def says(self, role):
        with suppress(httpx.TransportError):
            url = f"http://{LOOPBACK}:{self._api_port}/{role}"
            return httpx.get(url, trust_env=False).is_success

    def is_ready(self):
        return self.says("primary") or self.says("replica")

    def ask(self, statement):
        url = f"postgresql://twite:{PASSWORD}@{LOOPBACK}:{self.port}/postgres"
        with psycopg.connect(url, autocommit=True, connect_timeout=5) as connection:
            return connection.execute(statement).fetchall()

    def _family(self):
        family = super()._family()
        with suppress(OSError, psutil.NoSuchProcess):
            pid = int((self.folder / "data" / "postmaster.pid").read_text().split()[0])
            postmaster = psutil.Process(pid)
            if postmaster.cwd() == str(self.folder / "data"):
                family += [postmaster, *postmaster.children(recursive=True)]
        return family


@contextmanager
def pair(*, is_synchronous):
    """Yields the URL that leads to whichever takes writes, the primary, and the standby."""
    with ExitStack() as running:
        etcd = running.enter_context(Etcd())
        first, second = (
            running.enter_context(Member(name, etcd, is_synchronous=is_synchronous))
            for name in ("first", "second")
        )
        wait_for(lambda: second.says("synchronous" if is_synchronous else "replica"), seconds=60)
        hosts = f"{LOOPBACK}:{first.port},{LOOPBACK}:{second.port}"
        url = f"postgresql://twite:{PASSWORD}@{hosts}/postgres?target_session_attrs=read-write"
        yield url, first, second
