"""Serving behind nginx, which balances by request over one socket for each web process.

Granian gives all its workers one socket. So this forks a granian for each, with a single worker.
"""

import functools
import multiprocessing
import os
import shutil
import signal
import socket
import sys
import threading
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from importlib import import_module
from multiprocessing.connection import wait
from pathlib import Path
from wsgiref.types import WSGIApplication

from granian import Granian
from granian.constants import HTTPModes

from api.http.nginx import BehindNginx
from core import cores
from twitter.stack import upstreams
from twitter.web import options

STARTING_TICK = 0.05
SERVING_TICK = 1.0


def serve(count: int) -> None:
    folder = upstreams.make_folder(os.getpid())
    sockets = [folder / upstreams.socket_name(place) for place in range(count)]
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *details: sys.exit(0))
    servers: dict[int, multiprocessing.Process] = {}
    try:
        _supervise(servers, sockets)
    finally:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, signal.SIG_IGN)
        for server in servers.values():
            server.terminate()
        for server in servers.values():
            server.join()
        shutil.rmtree(folder, ignore_errors=True)


def _supervise(servers: dict[int, multiprocessing.Process], sockets: list[Path]) -> None:
    has_served = False
    while True:
        for place in range(len(sockets)):
            server = servers.get(place)
            if server and server.exitcode and server.exitcode > 0:  # Its worker keeps failing.
                sys.exit(server.exitcode)
            if not (server and server.is_alive()):
                server = multiprocessing.Process(target=_run_granian, args=(place, sockets))
                server.start()
                servers[place] = server
        holder = upstreams.holder()
        if holder == os.getpid():
            has_served = True
        elif holder is None or not has_served:
            # A running server is replaced only by one that can reach Postgres.
            probe = "/readyz" if holder else "/healthz"
            if all(_answers(each, probe) for each in sockets):
                upstreams.take_over(os.getpid())
        tick = SERVING_TICK if has_served else STARTING_TICK
        wait([server.sentinel for server in servers.values()], tick)


def _run_granian(place: int, sockets: list[Path]) -> None:
    sockets[place].unlink(missing_ok=True)
    server = Granian(**options.GRANIAN, workers=1, http=HTTPModes.http1)
    server.bind_uds = sockets[place]  # As an argument, it would be made absolute, and too long.
    server.serve(target_loader=functools.partial(_load, place, len(sockets)), wrap_loader=False)


def _load(place: int, count: int) -> WSGIApplication:
    """Runs in each web process."""
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # Until it serves, or a stop would be missed.
    cores.keep_to_share(place, count)
    threading.Thread(target=_stop_with_parent, name="parent-watch", daemon=True).start()
    return BehindNginx(import_module("twitter.wsgi").application)


def _stop_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)


def _answers(path: Path, probe: str) -> bool:
    try:
        with closing(HTTPConnection("localhost")) as connection:
            connection.sock = socket.socket(socket.AF_UNIX)
            connection.sock.settimeout(5)
            connection.sock.connect(str(path))
            connection.request("GET", probe)
            return connection.getresponse().status < 500
    except (OSError, HTTPException):
        return False
