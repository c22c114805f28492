"""Twite's own programs: the web server, the outbox relay, the workers and one-off commands."""

import os
import signal
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from urllib.parse import urlsplit

from twitter.stack import ports
from twitter.stack.program import Program, python

WEB_THREADS = 8
MOST_WEB_PROCESSES = 8  # Each thread holds a Postgres connection.
WORKER_PROCESSES = 2


@dataclass(frozen=True)
class Application:
    cwd: Path
    settings: Mapping[str, str]

    def command(self, name: str, *args: str) -> Program:
        return self._python(name, "twitter.cli", name, *args)

    def web(self, host: str, port: int) -> Program:
        program = self._python(
            "web",
            "granian",
            "twitter.wsgi:application",
            "--interface=wsgi",
            f"--host={host}",
            f"--port={port}",
            f"--workers={min(_cores(), MOST_WEB_PROCESSES)}",
            f"--blocking-threads={WEB_THREADS}",
            "--blocking-threads-idle-timeout=600",
            "--respawn-failed-workers",
            "--workers-kill-timeout=5",
            "--no-ws",
        )
        return replace(
            program,
            before_start=lambda: ports.check(host, port),
            is_ready=lambda process: self._serves(local_url(host, port)),
        )

    def worker(self) -> Program:
        return self._celery("worker", "events,fanout", WORKER_PROCESSES)

    def media_worker(self) -> Program:
        """Apart, so that a video never delays fan-out. Stopping does not wait for one either."""
        return replace(self._celery("media", "media", 1), stop_signal=signal.SIGQUIT)

    def engine_workers(self) -> list[Program]:
        """Apart, so that waiting for OpenSearch or S3 delays nothing else."""
        queues = {"search": "TWITE_OPENSEARCH_URL", "cdn": "TWITE_S3_PUBLIC_BUCKET"}
        return [self._celery(name, name, 1) for name in queues if queues[name] in self.settings]

    def _celery(self, name: str, queues: str, processes: int) -> Program:
        program = self._python(
            name,
            "celery",
            "--app=twitter.celery",
            "worker",
            f"--queues={queues}",
            "--pool=prefork",
            f"--concurrency={processes}",
            "--without-gossip",
            "--without-mingle",
            "--without-heartbeat",
        )
        return replace(program, is_ready=lambda process: len(process.children()) >= processes)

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


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
