"""A server on loopback, in a folder of its own, that a test can stop, freeze and start again."""

import ipaddress
import os
import pwd
import signal
import socket
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from tests.stack.harness import wait_for
from twitter.stack.ports import LOOPBACK, free_port
from twitter.stack.program import Program

# OpenSearch, PgBouncer and Postgres refuse to run as root.
ACCOUNT = pwd.getpwnam("nobody") if os.geteuid() == 0 else None


def free_ports(count):
    chosen = []
    while len(chosen) < count:
        chosen.append(free_port(avoid=chosen))
    return chosen


class Server:
    """A subclass's `prepare` writes its files, and sets `command`, `port` and perhaps `env`."""

    stop_signal = signal.SIGKILL

    def __enter__(self):
        self._scratch = tempfile.TemporaryDirectory(prefix="twite-scale-")
        self.folder = Path(self._scratch.name).resolve()
        self.env, self.process = {}, None
        try:
            self.prepare()
            self.hand_over()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        self.stop()
        self._scratch.cleanup()

    @property
    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def hand_over(self):
        if ACCOUNT:
            for path in (self.folder, *self.folder.rglob("*")):
                os.chown(path, ACCOUNT.pw_uid, ACCOUNT.pw_gid, follow_symlinks=False)

    def spawn(self, command):
        return Program(
            name=type(self).__name__,
            command=command,
            cwd=self.folder,
            env={"PATH": os.defpath, "HOME": str(self.folder), "LC_ALL": "C.UTF-8", **self.env},
            account=ACCOUNT,
            stop_signal=self.stop_signal,
        ).spawn(self.folder / "log")

    def start(self):
        self.process = self.spawn(self.command)
        wait_for(lambda: self.process.poll() is not None or self.is_ready(), seconds=240)
        assert self.process.poll() is None, self.log[-5000:]
        for process in self._family():
            with suppress(psutil.Error):
                for each in process.net_connections("tcp"):
                    address = ipaddress.ip_address(each.laddr.ip.removeprefix("::ffff:"))
                    assert address.is_loopback, f"{process.name()} uses {each.laddr}"

    def is_ready(self):
        with suppress(OSError), socket.create_connection((LOOPBACK, self.port), timeout=1):
            return True

    def stop(self):
        """As in a crash."""
        if self.process and self.process.poll() is None:
            family = self._signal(signal.SIGKILL)
            self.process.wait()
            wait_for(lambda: not any(map(_is_alive, family)))

    @contextmanager
    def stopped(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    @contextmanager
    def frozen(self):
        """Connections stay open, and nothing answers."""
        self._signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._signal(signal.SIGCONT)

    def _family(self):
        parent = psutil.Process(self.process.pid)
        return [parent, *parent.children(recursive=True)]

    def _signal(self, number):
        family = self._family()
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)
        return family


def _is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
