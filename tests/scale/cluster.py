"""A real Redis Cluster on loopback: three primaries, each with a replica."""

import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import redis

from tests.stack.harness import ROOT, wait_for
from twitter.stack import binaries, locations
from twitter.stack.ports import LOOPBACK, free_port
from twitter.stack.program import signal_when_orphaned

BIN = locations.cache_dir() / f"postgres{binaries.POSTGRES_MAJOR}-redis{binaries.REDIS_MAJOR}/bin"


class RedisCluster:
    def __init__(self, folder: Path):
        ports = []
        for _ in range(12):
            ports.append(free_port(avoid=ports))
        self.ports = ports[:6]
        self.url = f"redis://{LOOPBACK}:{ports[0]}"
        self.addresses = [(LOOPBACK, port) for port in self.ports]
        self._processes = {
            port: _start(folder, port, bus) for port, bus in zip(ports[:6], ports[6:], strict=True)
        }

    def __enter__(self):
        try:
            for port in self.ports:
                wait_for(lambda port=port: _answers(self.node(port)))
            members = [f"{LOOPBACK}:{port}" for port in self.ports]
            self.cli("create", *members, "--cluster-replicas", "1")
            wait_for(self._is_whole, seconds=60)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        for port in self.ports:
            self.kill(port)

    def node(self, port):
        return redis.Redis(LOOPBACK, port, socket_timeout=10, retry=None, protocol=2)

    def cli(self, *args):
        command = [BIN / "redis-cli", "--cluster", *map(str, args), "--cluster-yes"]
        subprocess.run(command, check=True, capture_output=True, timeout=300)

    def kill(self, port):
        self._processes[port].kill()
        self._processes[port].wait()

    def primaries(self):
        living = [port for port in self.ports if self._processes[port].poll() is None]
        return [port for port in living if self.node(port).role()[0] == b"master"]

    def id_of(self, port):
        return self.node(port).execute_command("CLUSTER", "MYID").decode()

    @contextmanager
    def half_moved(self, key):
        """The key's slot is on the move, and only this key has gone. Afterwards the rest follow."""
        slot = redis.crc.key_slot(key.encode())
        ranges = self.node(self.primaries()[0]).execute_command("CLUSTER", "SLOTS")
        (origin,) = (owner[1] for first, last, owner, *_ in ranges if first <= slot <= last)
        goal = next(port for port in self.primaries() if port != origin)

        def tell(port, *words):
            return self.node(port).execute_command("CLUSTER", *words)

        tell(goal, "SETSLOT", slot, "IMPORTING", self.id_of(origin))
        tell(origin, "SETSLOT", slot, "MIGRATING", self.id_of(goal))
        assert self.node(origin).migrate(LOOPBACK, goal, key, 0, 5000) == b"OK"
        yield
        while keys := tell(origin, "GETKEYSINSLOT", slot, 100):
            self.node(origin).migrate(LOOPBACK, goal, keys, 0, 5000)
        for port in (goal, origin):
            tell(port, "SETSLOT", slot, "NODE", self.id_of(goal))

    def _is_whole(self):
        links = [self.node(port).info("replication") for port in self.ports]
        states = [self.node(port).execute_command("CLUSTER", "INFO") for port in self.ports]
        is_replicated = sum(link.get("master_link_status") == "up" for link in links) == 3
        return is_replicated and all(b"cluster_state:ok" in state for state in states)


def _start(folder, port, bus_port):
    settings = {
        "bind": LOOPBACK,
        "port": port,
        "dir": folder,
        "dbfilename": f"{port}.rdb",
        "logfile": f"{port}.log",
        "cluster-enabled": "yes",
        "cluster-port": bus_port,
        "cluster-config-file": f"{port}.conf",
        "cluster-node-timeout": 3000,
        "repl-diskless-sync-delay": 0,
    }
    options = [str(word) for name, value in settings.items() for word in (f"--{name}", value)]
    return subprocess.Popen(
        [BIN / "redis-server", ROOT / "twitter/stack/redis-cache.conf", *options],
        preexec_fn=signal_when_orphaned(signal.SIGKILL),
    )


def _answers(node):
    try:
        return node.ping()
    except redis.ConnectionError:
        return False
