"""Twite's own programs: the web and stream servers, the relay, the workers and commands."""

import os
import signal
import time
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from api.streams import address as stream_address
from twitter.stack import ports, processes, upstreams
from twitter.stack.program import Program, python

MOST_WEB_PROCESSES = 8  # Each thread holds a Postgres connection.
WORKER_PROCESSES = 2


@dataclass(frozen=True)
class Application:
    cwd: Path
    settings: Mapping[str, str]

    @property
    def is_second_region(self) -> bool:
        return "TWITE_REGION_PRIMARY_URL" in self.settings

    def command(self, name: str, *args: str) -> Program:
        return self._python(name, "twitter.cli", name, *args)

    def fork_server(self) -> Program:
        return self._python("forkserver", "twitter.forkserver")

    def proxied_web(self, count: int) -> Program:
        """It takes nginx's requests over from the last one by itself, once it can serve them."""
        return replace(
            self._python("web", "twitter.web", f"--processes={count}"),
            is_ready=lambda process: upstreams.holder(self.cwd) == process.pid,
            drain=lambda family: _after(upstreams.CONNECTIONS_END_SECONDS),
        )

    def web(self, host: str, port: int) -> Program:
        """Without nginx. It listens from now on, for as long as the returned program is kept."""
        count = web_processes()
        sockets = ports.listen(host, port, processes=count)
        # While the last server still answers, an answer alone would not show that this one works.
        loaded = Path(self.settings["TWITE_DATA_DIR"]) / "web.loaded"
        program = self._python(
            "web",
            "twitter.web",
            f"--processes={count}",
            f"--loaded={loaded}",
            "--listeners",
            *(str(each.fileno()) for each in sockets),
        )
        return replace(
            program,
            sockets=sockets,
            before_start=lambda: loaded.unlink(missing_ok=True),
            is_ready=lambda process: loaded.exists() and self._serves(local_url(host, port)),
            drain=lambda family: _drain_web(family[0].children() if family else [], port),
        )

    def stream(self) -> Program:
        """It takes nginx's new streams over from the last one by itself."""
        return replace(
            self.command("stream"),
            is_ready=lambda process: stream_address.is_held_by(process.pid, self.cwd),
        )

    def worker(self) -> Program:
        return self._celery("worker", "events,fanout", WORKER_PROCESSES)

    def media_worker(self) -> Program:
        """Apart, so that a video never delays fan-out. Stopping does not wait for one either."""
        return replace(self._celery("media", "media", 2), stop_signal=signal.SIGQUIT)

    def engine_workers(self) -> list[Program]:
        """Apart, so that waiting for OpenSearch or S3 delays nothing else."""
        queues = {"search": "TWITE_OPENSEARCH_URL", "cdn": "TWITE_S3_PUBLIC_BUCKET"}
        return [self._celery(name, name, 1) for name in queues if queues[name] in self.settings]

    def _celery(self, name: str, queues: str, count: int) -> Program:
        program = self._python(
            name,
            "celery",
            "--app=twitter.celery",
            "--quiet",
            "worker",
            f"--queues={queues}",
            "--pool=prefork",
            f"--concurrency={count}",
            "--without-gossip",
            "--without-mingle",
            "--without-heartbeat",
        )
        return replace(program, is_ready=lambda process: len(process.children()) >= count)

    def _python(self, name: str, *module_args: str) -> Program:
        return python(name, *module_args, cwd=self.cwd, settings=self.settings)

    def _serves(self, url: str) -> bool:
        public_host = urlsplit(self.settings["TWITE_BASE_URL"]).netloc
        try:
            with closing(HTTPConnection(urlsplit(url).netloc, timeout=2)) as connection:
                connection.request("GET", "/readyz", headers={"Host": public_host})
                # A refused host name or a redirect to HTTPS is an answer too.
                return connection.getresponse().status < 500
        except (OSError, HTTPException):
            return False


def local_url(host: str, port: int) -> str:
    """Where this machine reaches a web server that listens on `host`."""
    host = {"0.0.0.0": ports.LOOPBACK, "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def web_processes() -> int:
    return min(_cores(), MOST_WEB_PROCESSES)


def _after(seconds: float) -> Callable[[], bool]:
    end = time.monotonic() + seconds
    return lambda: time.monotonic() >= end


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _drain_web(servers: list[psutil.Process], port: int) -> Callable[[], bool]:
    processes.send(signal.SIGUSR1, servers)

    def has_clients(server: psutil.Process) -> bool:
        with suppress(psutil.NoSuchProcess):
            # One that still listens on the port has not acted on the signal yet.
            return any(each.laddr and each.laddr.port == port for each in server.net_connections())
        return False

    return lambda: not any(map(has_clients, servers))
