"""Starts programs, keeps them running, and stops them in the opposite order."""

import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NoReturn, Self

from twitter.stack import processes
from twitter.stack.child import Child
from twitter.stack.console import say
from twitter.stack.errors import StackError
from twitter.stack.folder import DataFolder, read_json, write_json
from twitter.stack.forking import ForkServer
from twitter.stack.program import Program

TICK = 0.05
IDLE_TICK = 0.25
START_TIMEOUT = 300  # Long enough for Postgres to recover from a crash on a slow disk.
GRACE = 10
# When a program is replaced: how long its idle clients may stay, and its work in hand may take.
DRAIN_SECONDS = 10
HANDOVER_GRACE = 360


class StopRequested(Exception):
    """A signal asked the launcher to stop."""


class Supervisor:
    def __init__(self, folder: DataFolder) -> None:
        self.folder = folder
        self._stages: list[list[Child]] = []
        self._watched: list[Child] = []
        self._stop_requested = self._restart_requested = False
        self._fork_server: ForkServer | None = None

    def __enter__(self) -> Self:
        signal.signal(signal.SIGINT, self._request_stop)
        signal.signal(signal.SIGTERM, self._request_stop)
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # Respect nohup.
            signal.signal(signal.SIGHUP, self._request_stop)
        signal.signal(signal.SIGUSR1, self._request_restart)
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
        for child in [self._spawn(program, server=self._loaded()) for program in programs]:
            self._wait_until_ready(child)

    def replace(self, name: str) -> None:
        """Start a watched program anew, and retire its old process once the new one is ready."""
        old = next(child for child in self._watched if child.program.name == name)
        stage = next(stage for stage in self._stages if old in stage)
        new = Child(old.program, self.folder.logs, server=self._loaded())
        stage.append(new)
        self._record()
        try:
            self._wait_until_ready(new)
        except StackError:
            self._dismiss(new, stage)
            raise
        self._watched[self._watched.index(old)] = new
        self.wait_until(old.program.drain(old.started.family()), seconds=DRAIN_SECONDS)
        # Not its stop signal, which may be one that does not wait for the work in hand.
        processes.send(signal.SIGTERM, old.started.family()[:1])
        self.wait_until(old.has_ended, seconds=HANDOVER_GRACE)
        self._dismiss(old, stage)

    def send(self, name: str, number: int) -> None:
        """Signal a watched program's main process."""
        child = next(child for child in self._watched if child.program.name == name)
        processes.send(number, child.started.family()[:1])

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

    def wait_until(
        self, condition: Callable[[], bool], *, seconds: float = float("inf"), tick: float = TICK
    ) -> bool:
        deadline = time.monotonic() + seconds
        while not self._stop_requested:
            if condition():
                return True
            if time.monotonic() > deadline:
                return False
            for child in self._watched:
                self._tend(child)
                child.rotate_log()
            if self._watched:
                self.folder.reserve.tend()
            time.sleep(tick)
        raise StopRequested

    def watch(self, restart: Callable[[], None]) -> NoReturn:
        """Revive whatever dies, and call `restart` on SIGUSR1, until a signal asks us to stop."""
        self._watched = self._children()
        while True:
            self.wait_until(lambda: self._restart_requested, tick=IDLE_TICK)
            self._restart_requested = False
            restart()

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        """For work of our own that never calls `wait_until`: a signal to stop raises in it."""
        numbers = (signal.SIGINT, signal.SIGTERM)
        for number in numbers:
            signal.signal(number, signal.default_int_handler)
        try:
            yield
        finally:
            for number in numbers:
                signal.signal(number, self._request_stop)

    @contextmanager
    def forking_from(self, program: Program) -> Iterator[None]:
        """Inside, `start` and `replace` fork Python programs from this one where they can."""
        if sys.platform != "linux":
            yield
            return
        with closing(ForkServer(program, self.folder.logs)) as self._fork_server:
            try:
                yield
            finally:
                self._fork_server = None

    def _loaded(self) -> ForkServer | None:
        server = self._fork_server
        return (
            server
            if server and self.wait_until(server.has_settled, seconds=START_TIMEOUT)
            else None
        )

    def _wait_until_ready(self, child: Child) -> None:
        if not self.wait_until(child.is_ready, seconds=START_TIMEOUT):
            raise child.failure(f"was not ready after {START_TIMEOUT} s")

    def _dismiss(self, child: Child, stage: list[Child]) -> None:
        processes.stop([child.started], grace=GRACE)
        child.popen.poll()
        stage.remove(child)
        self._record()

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

    def _spawn(
        self, program: Program, *, stdin: int = subprocess.DEVNULL, server: ForkServer | None = None
    ) -> Child:
        child = Child(program, self.folder.logs, stdin=stdin, server=server)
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

    def _request_restart(self, *signal_details: object) -> None:
        self._restart_requested = True
