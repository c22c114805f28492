"""Finding ports, and checking that one is free."""

import errno
import random
import socket
from collections.abc import Collection

from twitter.stack.errors import StackError

LOOPBACK = "127.0.0.1"

# Below the range that the kernel gives to outgoing connections, one of which could otherwise
# take a server's port while that server restarts.
CANDIDATES = range(20_000, 32_000)


def reserve(host: str, port: int) -> socket.socket:
    """Hold the web server's port until the socket is closed, or say why it cannot be had."""
    try:
        return _listen(host, port)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise StackError(f"Port {port} is in use. Choose another with --port.") from error
        raise StackError(f"Cannot listen on {host}, port {port}: {error.strerror}") from error


def free_port(preferred: int | None = None, *, avoid: Collection[int | None] = ()) -> int:
    for port in (preferred, *random.SystemRandom().sample(CANDIDATES, 100)):
        if port and port not in avoid and is_free(port):
            return port
    raise StackError(f"Found no free port from {CANDIDATES.start} to {CANDIDATES.stop}.")


def is_free(port: int) -> bool:
    try:
        _listen(LOOPBACK, port).close()
    except OSError:
        return False
    return True


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    return socket.create_server((host, port), family=family)
