"""The layout of a Snowflake: 41 bits of milliseconds, 10 of worker, 12 of sequence."""

from dataclasses import dataclass
from datetime import datetime
from typing import Self

from core.times import from_unix_us

EPOCH_MS = 1288834974657  # Twitter's, so that its ids decode here and sort among ours.
MAX_ID = 2**63 - 1
MAX_WORKER = 1023
MAX_SEQUENCE = 4095


@dataclass(frozen=True, slots=True)
class Snowflake:
    unix_ms: int
    worker: int = 0
    sequence: int = 0

    def __post_init__(self) -> None:
        if not 0 <= self.unix_ms - EPOCH_MS < 2**41:
            raise ValueError("a Snowflake's time lies between November 2010 and July 2080")
        if not (0 <= self.worker <= MAX_WORKER and 0 <= self.sequence <= MAX_SEQUENCE):
            raise ValueError(f"a worker is 0-{MAX_WORKER} and a sequence 0-{MAX_SEQUENCE}")

    @classmethod
    def from_int(cls, value: int) -> Self:
        if not 0 <= value <= MAX_ID:
            raise ValueError("a Snowflake lies between 0 and 2^63 - 1")
        return cls((value >> 22) + EPOCH_MS, value >> 12 & MAX_WORKER, value & MAX_SEQUENCE)

    def __int__(self) -> int:
        return (self.unix_ms - EPOCH_MS) << 22 | self.worker << 12 | self.sequence

    @property
    def time(self) -> datetime:
        return from_unix_us(self.unix_ms * 1000)
