"""Serving without nginx, on TCP sockets that the launcher keeps open.

Only for a launcher of the first release after `twite restart`, or one that cannot install nginx.

A listening socket that closes resets the connections in its queue. These outlive the server, and
the next one shares them, so a restart loses none. On SIGUSR1 a process leaves new connections to
its successor, and ends each of its own with the next response.
"""

import functools
import os
import signal
import socket
import sys
from collections.abc import Callable, Iterable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from granian.net import SocketHolder  # type: ignore[attr-defined]
from granian.server import MPServer

from core import cores
from twitter.stack.ports import BACKLOG
from twitter.web import options


class Server(MPServer):
    """Granian has no public way to be given sockets. Each process gets one, as it would make."""

    listeners: Sequence[int]

    def _init_shared_socket(self) -> None:
        self._ssp = self._sso = None

    def _spawn_worker(self, idx: int, target: Any, callback_loader: Any) -> Any:  # type: ignore[override]
        listener = self.listeners[idx % len(self.listeners)]
        backlog = [BACKLOG] if sys.platform.startswith(("linux", "freebsd")) else []
        self._shd = SocketHolder(listener, False, *backlog)  # type: ignore[call-arg, assignment]
        return super()._spawn_worker(idx, target, functools.partial(callback_loader, listener))


class Drainable:
    def __init__(self, application: WSGIApplication, listener: int) -> None:
        self._application = application
        self._listener = listener
        self._is_draining = False

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if not self._is_draining:
            return self._application(environ, start_response)

        def start_last(status: str, headers: list[tuple[str, str]], *rest: Any) -> Any:
            return start_response(status, [*headers, ("Connection", "close")], *rest)

        return self._application(environ, start_last)

    def drain(self, *signal_details: object) -> None:
        # Granian stops accepting only as it shuts down, and then drops a connection whose request
        # is still on its way. So it is left to accept on a socket that nobody calls.
        with socket.create_server(("127.0.0.1", 0)) as unknown:
            unknown.setblocking(False)
            os.dup2(unknown.fileno(), self._listener, inheritable=False)
        self._is_draining = True


def load(loaded: Path, listeners: Sequence[int], listener: int) -> Callable[..., Any]:
    """Runs in each web process."""
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # Until it serves, or a stop would be missed.
    for other in set(listeners) - {listener}:
        os.close(other)
    os.set_inheritable(listener, False)
    cores.keep_to_share(listeners.index(listener), len(listeners))
    application = Drainable(import_module("twitter.wsgi").application, listener)
    signal.signal(signal.SIGUSR1, application.drain)
    loaded.touch()
    return application


def serve(count: int, listeners: Sequence[int], loaded: Path) -> None:
    with socket.socket(fileno=os.dup(listeners[0])) as listener:
        host, port = listener.getsockname()[:2]
    server = Server(**options.GRANIAN, address=host, port=port, workers=count)
    server.listeners = listeners
    server.serve(target_loader=functools.partial(load, loaded, listeners), wrap_loader=False)
