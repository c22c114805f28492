"""The web server of `twite up`: granian, on sockets that the launcher keeps open.

A listening socket that closes resets the connections in its queue. These outlive the server, and
the next one shares them, so a restart loses none. On SIGUSR1 a process leaves new connections to
its successor, and ends each of its own with the next response.
"""

import argparse
import functools
import multiprocessing
import os
import signal
import socket
from collections.abc import Callable, Iterable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from granian.constants import Interfaces
from granian.net import SocketHolder  # type: ignore[attr-defined]
from granian.server import MPServer

from core import cores
from twitter import preloading

THREADS = 8
BACKLOG = 1024
LAST_REQUEST_SECONDS = 60


class Server(MPServer):
    """Granian has no public way to be given sockets. Each process gets one, as it would make."""

    listeners: Sequence[int]

    def _init_shared_socket(self) -> None:
        self._ssp = self._sso = None

    def _spawn_worker(self, idx: int, target: Any, callback_loader: Any) -> Any:  # type: ignore[override]
        listener = self.listeners[idx % len(self.listeners)]
        self._shd = SocketHolder(listener, False, BACKLOG)  # type: ignore[call-arg, assignment]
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


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--listeners", type=int, nargs="+", required=True)
    parser.add_argument("--processes", type=int, required=True)
    parser.add_argument("--loaded", type=Path, required=True, help="touched when Twite has loaded")
    args = parser.parse_args()
    with socket.socket(fileno=os.dup(args.listeners[0])) as listener:
        host, port = listener.getsockname()[:2]
    server = Server(
        "twitter.wsgi:application",
        address=host,
        port=port,
        interface=Interfaces.WSGI,
        workers=args.processes,
        blocking_threads=THREADS,
        blocking_threads_idle_timeout=600,
        respawn_failed_workers=True,
        workers_kill_timeout=LAST_REQUEST_SECONDS,
        websockets=False,
    )
    server.listeners = args.listeners
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "twitter.settings")
    preloading.for_requests()
    multiprocessing.set_start_method("fork", force=True)  # The sockets must be inherited.
    loader = functools.partial(load, args.loaded, args.listeners)
    server.serve(target_loader=loader, wrap_loader=False)


if __name__ == "__main__":
    main()
