"""Starts programs, keeps them running, and stops them in the opposite order."""

import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn, Self

from twitter.stack import processes
from twitter.stack.child import Child
from twitter.stack.console import say
from twitter.stack.errors import StackError
from twitter.stack.folder import DataFolder, read_json, write_json
from twitter.stack.program import Program

TICK = 0.05
START_TIMEOUT = 300  # Long enough for Postgres to recover from a crash on a slow disk.
GRACE = 10


class StopRequested(Exception):
    """A signal asked the launcher to stop."""


class Supervisor:
    def __init__(self, folder: DataFolder) -> None:
        self.folder = folder
        self._stages: list[list[Child]] = []
        self._stop_requested = False

    def __enter__(self) -> Self:
        signal.signal(signal.SIGINT, self._request_stop)
        signal.signal(signal.SIGTERM, self._request_stop)
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # Respect nohup.
            signal.signal(signal.SIGHUP, self._request_stop)
        self._stop_leftovers()
        return self

    def __exit__(self, *exception: object) -> None:
        for child in self._children():
            # Thaw all first: nothing can finish its work on a frozen Postgres.
            processes.send(signal.SIGCONT, child.started.family())
        for stage in reversed(self._stages):
            processes.stop([child.started for child in stage], grace=GRACE)
            for child in stage:
                child.popen.poll()
        self.folder.processes_file.unlink(missing_ok=True)

    def start(self, *programs: Program) -> None:
        """Start programs side by side, and wait until all of them are ready."""
        self._stages.append([])
        children = [self._spawn(program) for program in programs]
        for child in children:
            if not self.wait_until(child.is_ready, seconds=START_TIMEOUT):
                raise child.failure(f"was not ready after {START_TIMEOUT} s")

    def run(self, program: Program, *, stdin: str = "") -> str:
        """Run a program to its end, and return what it wrote."""
        self._stages.append([])
        child = self._spawn(program, stdin=subprocess.PIPE)
        assert child.popen.stdin
        with child.popen.stdin as pipe:
            pipe.write(stdin.encode())
        self.wait_until(child.has_ended)
        self._stages.pop()
        self._record()
        if child.popen.returncode:
            raise child.failure(child.ending())
        return child.output()

    def wait_until(self, condition: Callable[[], bool], *, seconds: float = float("inf")) -> bool:
        deadline = time.monotonic() + seconds
        while not self._stop_requested:
            if condition():
                return True
            if time.monotonic() > deadline:
                return False
            time.sleep(TICK)
        raise StopRequested

    def watch(self) -> NoReturn:
        """Restart whatever dies, until a signal asks us to stop."""
        while not self._stop_requested:
            for child in self._children():
                self._tend(child)
                child.rotate_log()
            time.sleep(TICK)
        raise StopRequested

    def _tend(self, child: Child) -> None:
        name = child.program.name
        if child.restart_at is None:
            if child.has_ended():
                delay = child.schedule_restart()
                say(f"{name} {child.ending()}; restarting it in {delay:g} s. See {child.log}")
        elif time.monotonic() >= child.restart_at:
            try:
                child.start()
                self._record()
            except (StackError, OSError) as error:
                say(f"While restarting {name}: {error}")
                if child.has_ended():
                    child.schedule_restart()

    def _spawn(self, program: Program, *, stdin: int = subprocess.DEVNULL) -> Child:
        child = Child(program, self.folder.logs, stdin=stdin)
        self._stages[-1].append(child)
        self._record()
        return child

    def _record(self) -> None:
        write_json(self.folder.processes_file, [child.started for child in self._children()])

    def _stop_leftovers(self) -> None:
        recorded = read_json(self.folder.processes_file, list[processes.Started]) or []
        # A copy of a live data folder lists the original's processes, which are not ours to stop.
        ours = [each for each in recorded if Path(each.cwd).is_relative_to(self.folder.path)]
        if leftovers := [each for each in ours if each.family() or each.orphans()]:
            say(f"Stopping what an earlier run left: {', '.join(each.name for each in leftovers)}")
            processes.stop(leftovers, grace=GRACE)

    def _children(self) -> list[Child]:
        return [child for stage in self._stages for child in stage]

    def _request_stop(self, *signal_details: object) -> None:
        self._stop_requested = True
