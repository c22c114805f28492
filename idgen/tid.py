"""atproto's timestamp identifiers: 53 bits of microseconds and a clock id, in sortable base32."""

import os
import re
import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from core.times import from_unix_us

_ALPHABET = "234567abcdefghijklmnopqrstuvwxyz"
_PAIRS = [first + second for first in _ALPHABET for second in _ALPHABET]
_SYNTAX = re.compile("[2-7a-j][2-7a-z]{12}")


@dataclass(frozen=True, slots=True)
class Tid:
    unix_us: int
    clock_id: int

    def __post_init__(self) -> None:
        # 54, not 53: the syntax admits a set top bit, though no clock produces one.
        if not (0 <= self.unix_us < 2**54 and 0 <= self.clock_id < 1024):
            raise ValueError("a TID holds microseconds since 1970 and a clock id of 0-1023")

    @classmethod
    def parse(cls, text: str) -> Self:
        if not _SYNTAX.fullmatch(text):
            raise ValueError("a TID is 13 characters of 2-7a-z, the first no later than j")
        value = 0
        for digit in text:
            value = value << 5 | _ALPHABET.index(digit)
        return cls(value >> 10, value & 1023)

    def __str__(self) -> str:
        return _encode(self.unix_us, self.clock_id)

    @property
    def time(self) -> datetime:
        return from_unix_us(self.unix_us)


class TidClock:
    """Issues TIDs that only ever rise, whatever the system clock does."""

    def __init__(self, now_ns: Callable[[], int] = time.time_ns) -> None:
        self._now_ns = now_ns
        self._last_us = 0
        self.restart()

    def restart(self) -> None:
        self._lock = threading.Lock()
        self._clock_id = secrets.randbelow(1024)

    def next(self) -> str:
        with self._lock:
            unix_us = self._last_us = max(self._now_ns() // 1000, self._last_us + 1)
        return _encode(unix_us, self._clock_id)


def _encode(unix_us: int, clock_id: int) -> str:
    pairs = [_PAIRS[unix_us >> shift & 1023] for shift in (40, 30, 20, 10, 0)]
    return _ALPHABET[unix_us >> 50] + "".join(pairs) + _PAIRS[clock_id]


_clock = TidClock()
os.register_at_fork(after_in_child=_clock.restart)


def next_tid() -> str:
    """A new TID, later than every other that this process has issued."""
    return _clock.next()
