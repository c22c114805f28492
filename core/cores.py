"""Which cores a process runs on, among those that Twite was given. Only Linux has a say."""

import contextlib
import os

_given: list[int] = []  # Empty unless this process has kept to a share of them.


def keep_to_share(place: int, processes: int) -> None:
    """Threads hand the GIL on at every trip to a server, and across cores that is slow."""
    if hasattr(os, "sched_setaffinity"):
        _given[:] = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, _given[place::processes] or _given)


def release(pid: int) -> None:
    """Let a new child use them all. It has inherited our share, which may be one busy core."""
    if _given:
        with contextlib.suppress(OSError):  # It has ended, or those cores have been taken away.
            os.sched_setaffinity(pid, _given)
