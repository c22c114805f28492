"""The stream process: an event loop for the connections, and threads for whatever blocks."""

import asyncio
import os
import re
import signal
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import cast

from django.core.handlers.wsgi import WSGIHandler
from django.db import close_old_connections
from django.http import HttpRequest, HttpResponse

from api.http import problems, responses
from api.streams import address, stats
from api.streams.connection import Connection, Shared
from api.streams.places import Places
from core.errors import Code, Problem, unavailable
from streaming.hub import Hub

SWEEP_SECONDS = 30
BACKLOG = 4096
_REQUEST_THREADS = 2
_GOODBYE_SECONDS = 0.1
# As in twitter/stack/nginx.conf.
_ROUTES = re.compile(r"/v1/stream/?|/api/v1/streaming(/.*)?")


class Server:
    """Make it on the event loop, in the data folder."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._django = WSGIHandler()
        self._threads = ThreadPoolExecutor(_REQUEST_THREADS, "request")
        self._shared = Shared(Hub(self._run_on_loop), Places(), stats.Stats(), self._respond)

    async def serve(self, also_on: tuple[str, int] | None) -> None:
        """Until SIGINT or SIGTERM."""
        loop, hub = self._loop, self._shared.hub
        for number in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(number, hub.stop)
        connect = partial(Connection, self._shared)
        listeners = (
            [await loop.create_server(connect, *also_on, backlog=BACKLOG)] if also_on else []
        )
        address.LINK.parent.mkdir(mode=0o700, exist_ok=True)
        path = address.path_of(os.getpid())
        listeners.append(await loop.create_unix_server(connect, path, backlog=BACKLOG))
        address.take_over(os.getpid())
        loop.call_later(SWEEP_SECONDS, self._sweep)
        try:
            await asyncio.to_thread(hub.run)
        finally:
            for listener in listeners:
                listener.close()
            for connection in list(self._shared.connections):
                connection.end(unavailable("The server is restarting. Connect again."))
            await asyncio.sleep(_GOODBYE_SECONDS)
            self._threads.shutdown(wait=False, cancel_futures=True)

    def _sweep(self) -> None:
        self._loop.call_later(SWEEP_SECONDS, self._sweep)
        for connection in list(self._shared.connections):
            connection.sweep()

    def _run_on_loop(self, function: Callable[[], None]) -> None:
        async def run() -> None:
            function()

        asyncio.run_coroutine_threadsafe(run(), self._loop).result()

    def _respond(self, request: HttpRequest, is_private: bool) -> "asyncio.Future[HttpResponse]":
        if _ROUTES.fullmatch(request.path_info):
            return self._loop.run_in_executor(self._threads, self._ask_django, request)
        answered: asyncio.Future[HttpResponse] = self._loop.create_future()
        if is_private and request.path_info == stats.PATH:
            answered.set_result(responses.json(self._stats()))
        else:
            problem = Problem(Code.NOT_FOUND, "This process serves only streams.")
            answered.set_result(problems.respond(problem))
        return answered

    def _ask_django(self, request: HttpRequest) -> HttpResponse:
        close_old_connections()
        return cast(HttpResponse, self._django.get_response(request))

    def _stats(self) -> stats.Stats:
        shared = self._shared
        shared.stats.open, shared.stats.most = shared.places.taken, shared.places.most
        shared.stats.lag_seconds = shared.hub.lag_seconds
        return shared.stats
