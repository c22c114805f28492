"""Finding ports, and checking that one is free."""

import errno
import random
import socket
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from twitter.stack.errors import StackError

LOOPBACK = "127.0.0.1"
BACKLOG = 1024

# Below the range that the kernel gives to outgoing connections, one of which could otherwise
# take a server's port while that server restarts.
CANDIDATES = range(20_000, 32_000)


def check(host: str, port: int) -> None:
    """Say why the port cannot be had. The web server would not: it shares with its own kind."""
    with _explained(host, port):
        socket.create_server((host, port), family=_family(host)).close()


def listen(host: str, port: int, *, processes: int) -> list[socket.socket]:
    """Sockets for a server. Linux spreads connections evenly if each process has its own."""
    check(host, port)
    with _explained(host, port):
        listeners = [
            socket.create_server(
                (host, port),
                family=_family(host),
                backlog=BACKLOG,
                reuse_port=True,
                dualstack_ipv6=host == "::",
            )
            for _ in range(processes if sys.platform == "linux" else 1)
        ]
    for listener in listeners:
        listener.setblocking(False)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listeners


@contextmanager
def reserved(host: str, port: int) -> Iterator[None]:
    """Keep other launchers off a port, also while our web server is not listening on it."""
    # The UDP port of that number serves as the lock: it is freed however we end.
    with socket.socket(_family(host), socket.SOCK_DGRAM) as lock:
        with _explained(host, port):
            lock.bind((host, port))
        check(host, port)
        yield


def free_port(preferred: int | None = None, *, avoid: Collection[int] = ()) -> int:
    for port in (preferred, *random.SystemRandom().sample(CANDIDATES, 100)):
        if port and port not in avoid and is_free(port):
            return port
    raise StackError(f"Found no free port from {CANDIDATES.start} to {CANDIDATES.stop}.")


def is_free(port: int) -> bool:
    try:
        with reserved(LOOPBACK, port):
            return True
    except StackError:
        return False


@contextmanager
def _explained(host: str, port: int) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise StackError(f"Port {port} is in use. Choose another with --port.") from error
        raise StackError(f"Cannot listen on {host}, port {port}: {error.strerror}") from error


def _family(host: str) -> socket.AddressFamily:
    return socket.AF_INET6 if ":" in host else socket.AF_INET
