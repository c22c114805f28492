"""What the stack costs when nobody uses it, and how fast ids come."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress

import psutil

from bench.figures import Figure, milliseconds
from bench.site import Site
from idgen import next_id
from tests.stack.harness import Stack

IDLE_SECONDS = 20
IDS = 200_000


def ids(site: Site) -> Iterator[Figure]:
    times = [milliseconds(lambda: [next_id() for _ in range(IDS)]) for _ in range(5)]
    yield Figure("Snowflakes from one process", [IDS * 1000 / ms for ms in times], "/s")


def idle() -> Iterator[Figure]:
    stack = Stack()
    try:
        yield Figure("First start, with the servers downloaded", [milliseconds(stack.start)], "ms")
        restarts = []
        for _ in range(3):
            stack.stop()
            restarts.append(milliseconds(stack.start))
        yield Figure("Later starts", restarts, "ms")
        time.sleep(5)
        before = cpu_seconds(stack)
        time.sleep(IDLE_SECONDS)
        share = (cpu_seconds(stack) - before) / IDLE_SECONDS
        yield Figure("Idle memory of the whole stack (PSS)", [megabytes(stack)], "MB", at_most=550)
        yield Figure("Idle CPU of the whole stack", [share * 100], "% of a core", at_most=3)
    finally:
        stack.close()


def cpu_seconds(stack: Stack) -> float:
    return family_cpu_seconds(stack.process.pid)


def family_cpu_seconds(pid: int) -> float:
    """With those of processes that have ended, which their parents have counted."""
    return _total(pid, lambda process: sum(process.cpu_times()[:4]))


def megabytes(stack: Stack) -> float:
    return _total(stack.process.pid, lambda process: process.memory_full_info().pss / 1e6)


def _total(pid: int, measure: Callable[[psutil.Process], float]) -> float:
    parent, total = psutil.Process(pid), 0.0
    for process in (parent, *parent.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += measure(process)
    return total
