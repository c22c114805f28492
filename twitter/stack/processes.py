"""Recognising and ending a stack's processes. A pid alone proves nothing: pids are reused."""

import os
import signal
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

import msgspec
import psutil

BOOT_ID = Path("/proc/sys/kernel/random/boot_id")


class Birth(msgspec.Struct):
    """When a process began. Not by the time of day, which NTP may step while it runs."""

    boot: str
    uptime: float

    @classmethod
    def of(cls, process: psutil.Process) -> Self:
        boot = BOOT_ID.read_text().strip() if BOOT_ID.exists() else ""
        return cls(boot, process.create_time() - psutil.boot_time())

    def matches(self, other: Self) -> bool:
        return self.boot == other.boot and abs(self.uptime - other.uptime) <= 1


class Started(msgspec.Struct):
    """A program's main process, noted on disk for `twite status` and for the next launcher."""

    name: str
    pid: int
    birth: Birth
    cwd: str
    stop_signal: int

    def family(self) -> list[psutil.Process]:
        """The process and its descendants, if that pid still names the process we started."""
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(self.pid)
            if self.birth.matches(Birth.of(process)):
                return living([process, *process.children(recursive=True)])
        return []

    def orphans(self) -> list[psutil.Process]:
        """What is left of its process group once the process itself has gone."""
        if living_pid(self.pid):
            return []
        return [p for p in working_in(Path(self.cwd)) if _group_of(p) == self.pid]


def living(processes: Iterable[psutil.Process]) -> list[psutil.Process]:
    return [process for process in processes if _is_alive(process)]


def living_pid(pid: int) -> psutil.Process | None:
    with suppress(psutil.NoSuchProcess):
        if _is_alive(process := psutil.Process(pid)):
            return process
    return None


def working_in(folder: Path) -> list[psutil.Process]:
    # psutil remembers who had each pid, and would refuse to signal whoever has it now.
    psutil.process_iter.cache_clear()
    return [p for p in psutil.process_iter(["cwd"]) if p.info["cwd"] == str(folder)]


def send(number: int, processes: Iterable[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


def kill(processes: Sequence[psutil.Process]) -> None:
    send(signal.SIGKILL, processes)
    _wait_for(processes, seconds=5)


def stop(programs: Sequence[Started], *, grace: float) -> None:
    """Ask the programs to stop, and kill whatever remains of them after `grace` seconds."""
    families = [program.family() for program in programs]
    for program, family in zip(programs, families, strict=True):
        send(program.stop_signal, family[:1])
        send(signal.SIGCONT, family)  # A frozen process acts on no other signal.
    _wait_for([family[0] for family in families if family], seconds=grace)
    kill([process for family in families for process in family])
    kill([process for program in programs for process in program.orphans()])


def _wait_for(processes: Sequence[psutil.Process], *, seconds: float) -> None:
    # Not psutil.wait_procs: that waits out the time for a zombie that is not ours to reap.
    deadline = time.monotonic() + seconds
    while living(processes) and time.monotonic() < deadline:
        time.sleep(0.02)


def _is_alive(process: psutil.Process) -> bool:
    try:
        # A zombie's other threads may still be ending, and hold its ports until they have.
        has_ended = process.status() == psutil.STATUS_ZOMBIE and process.num_threads() == 1
        return process.is_running() and not has_ended
    except psutil.NoSuchProcess:
        return False


def _group_of(process: psutil.Process) -> int | None:
    try:
        return os.getpgid(process.pid)
    except ProcessLookupError:
        return None
