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
# By the roles that `twite status` lists.
TIERS = {
    "web and nginx": ("web", "proxy"),
    "workers": ("worker",),
    "relay and streams": ("relay", "stream"),
    "Postgres": ("postgres",),
    "Redis": ("redis",),
}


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
    return _total([pid], cpu_of)


def megabytes(stack: Stack) -> float:
    return _total([stack.process.pid], megabytes_of)


def by_tier(site: Site, measure: Callable[[psutil.Process], float]) -> dict[str, float]:
    pids = site.status["pids"]
    return {
        tier: _total([pid for role in roles for pid in pids[role]], measure)
        for tier, roles in TIERS.items()
    }


def cpu_of(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:4])


def megabytes_of(process: psutil.Process) -> float:
    return process.memory_full_info().pss / 1e6


def _total(pids: list[int], measure: Callable[[psutil.Process], float]) -> float:
    parents, total = [psutil.Process(pid) for pid in pids], 0.0
    for process in set(parents).union(*(each.children(recursive=True) for each in parents)):
        with suppress(psutil.NoSuchProcess):
            total += measure(process)
    return total
