"""One supervised program: its current process, its log, and when to start it again."""

import os
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil

from core import disk
from twitter.stack import processes
from twitter.stack.errors import StackError
from twitter.stack.forking import ForkServer
from twitter.stack.program import Program

FIRST_DELAY = 0.1
LONGEST_DELAY = 5.0
STEADY_AFTER = 10.0
LOG_LIMIT = 50 * 2**20
LOG_LIMIT_ON_A_FULL_DISK = 2**20


class Child:
    def __init__(
        self,
        program: Program,
        logs: Path,
        *,
        stdin: int = subprocess.DEVNULL,
        server: ForkServer | None = None,
    ) -> None:
        self.program = program
        self.log = logs / f"{program.name}.log"
        self.restart_at: float | None = None
        self._delay = FIRST_DELAY
        self.start(stdin, server)

    def start(self, stdin: int = subprocess.DEVNULL, server: ForkServer | None = None) -> None:
        self.rotate_log()  # One that runs to its end is never watched.
        self._log_start = self.log.stat().st_size if self.log.exists() else 0
        self._up_since = time.monotonic()
        fork = server.fork(self.program, self.log) if server else None
        self.popen = fork or self.program.spawn(self.log, stdin=stdin)
        self._process = psutil.Process(self.popen.pid)
        self.restart_at = None
        self.started = processes.Started(
            name=self.program.name,
            pid=self.popen.pid,
            birth=processes.Birth.of(self._process),
            cwd=str(self.program.cwd),
            stop_signal=int(self.program.stop_signal),
        )

    def has_ended(self) -> bool:
        return self.popen.poll() is not None

    def is_ready(self) -> bool:
        if self.has_ended():
            raise self.failure(self.ending())
        with suppress(psutil.NoSuchProcess):
            return self.program.is_ready(self._process)
        return False

    def schedule_restart(self) -> float:
        """Clear away what the dead process left, and return how long to wait for the next."""
        processes.kill(self.started.orphans())
        now = time.monotonic()
        if now - self._up_since > STEADY_AFTER:
            self._delay = FIRST_DELAY
        delay, self._delay = self._delay, min(self._delay * 2, LONGEST_DELAY)
        self.restart_at = now + delay
        return delay

    def ending(self) -> str:
        code = self.popen.returncode or 0
        return f"was ended ({signal.strsignal(-code)})" if code < 0 else f"exited with {code}"

    def output(self) -> str:
        """What the current process has written."""
        with self.log.open("rb") as log:
            log.seek(self._log_start)
            return log.read().decode(errors="replace")

    def failure(self, what_happened: str) -> StackError:
        last_lines = [f"  {line}" for line in self.output().splitlines()[-15:]]
        heading = f"{self.program.name} {what_happened}. From {self.log}:"
        return StackError("\n".join([heading, *last_lines]))

    def rotate_log(self) -> None:
        # A full disk or a deleted log is no reason to stop the stack.
        with suppress(OSError):
            size = self.log.stat().st_size
            if size > LOG_LIMIT and disk.has_room(self.log, LOG_LIMIT):
                self._cut_log(keep=LOG_LIMIT)
            elif size > LOG_LIMIT or (
                size > LOG_LIMIT_ON_A_FULL_DISK and not disk.has_room(self.log, keep=disk.FOR_ROWS)
            ):
                self._cut_log(keep=LOG_LIMIT_ON_A_FULL_DISK)

    def _cut_log(self, *, keep: int) -> None:
        """Emptied and not renamed, because the process keeps its file open."""
        with self.log.open("r+b") as log:
            log.seek(max(0, log.seek(0, os.SEEK_END) - keep))
            end = log.read()
            log.truncate(0)  # First, as the copy may need the room.
        self._log_start = 0
        self.log.with_suffix(".log.1").write_bytes(end)
