"""A file that holds disk space for the stack's Postgres, and is deleted when the disk is full.

Postgres stops if it cannot start a new WAL segment, and needs room to recover. Twite's own writes
stop before that, but another program can fill the disk.
"""

import time
from contextlib import suppress
from pathlib import Path

from core import disk
from twitter.stack.console import say

# A WAL segment, and a little more.
LEAST_FREE = 17 * 2**20
INTERVAL_SECONDS = 1


class Reserve:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._file = folder / "reserve"
        self._due = 0.0
        self._was_full = False

    def tend(self) -> None:
        """Call it as often as you like."""
        if (now := time.monotonic()) < self._due:
            return
        self._due = now + INTERVAL_SECONDS
        with suppress(OSError):
            # Not at first sight: whatever fills the disk should fail before there is more to take.
            if self._was_full:
                self.release_if_full()
            self._was_full = self._is_full()
            self._take()

    def release_if_full(self) -> None:
        if self._file.exists() and self._is_full():
            self._file.unlink()
            say(f"The disk of {self._folder} is full. Writes get 503 until you free some space.")

    def _is_full(self) -> bool:
        return disk.usage(self._folder)[0] < LEAST_FREE

    def _take(self) -> None:
        if (self._folder / "postgres").exists() and not self._file.exists():
            size = disk.reserve_for(disk.usage(self._folder)[1])
            if disk.has_room(self._folder, size):
                with self._file.open("wb") as file:
                    disk.allocate(file, size)
