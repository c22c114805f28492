"""What the stack costs when nobody uses it, and how fast ids come."""

import time
from collections.abc import Iterator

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
        launcher = psutil.Process(stack.process.pid)
        family = [launcher, *launcher.children(recursive=True)]
        before = _cpu_seconds(family)
        time.sleep(IDLE_SECONDS)
        share = (_cpu_seconds(family) - before) / IDLE_SECONDS
        memory = sum(process.memory_full_info().pss for process in family)
        yield Figure("Idle memory of the whole stack (PSS)", [memory / 1e6], "MB")
        yield Figure("Idle CPU of the whole stack", [share * 100], "% of a core")
    finally:
        stack.close()


def _cpu_seconds(processes: list[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes)
