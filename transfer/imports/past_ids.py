"""Ids for tweets from the past, which sort by time among everyone else's.

Each millisecond has a block of 4,096 ids under a worker id that is never lent. Before Snowflakes
began, each second since 2006 has one. When a block is full, the next takes over.
"""

import time
from collections.abc import Iterable

from idgen import EPOCH_MS, Snowflake
from idgen.leases import IMPORT_WORKER
from tweets.store import lookups

EARLIEST_MS = 1_136_073_601_000  # A second into 2006, since no id is 0.

_BLOCK = 4096
_MILLISECOND = 1 << 22
# The Snowflakes of the first minutes are smaller than the ids of the seconds before them.
_CHANGEOVER_MS = EPOCH_MS + 600_000
_FIRST_SNOWFLAKE = int(Snowflake(_CHANGEOVER_MS))


class PastIds:
    """Draws ids above those in use. Another import may draw the same: insert, and retry."""

    def __init__(self, times_ms: Iterable[int]) -> None:
        self._next: dict[int, int] = {}
        self._look_up({_block_at(ms) for ms in times_ms})

    def draw(self, created_ms: int, *, above: int = 0) -> int:
        block = max(_block_at(created_ms), _block_of(above))
        while True:
            if block not in self._next:
                self._look_up([block])
            if (drawn := self._next[block]) < block + _BLOCK:
                break
            block += _BLOCK if block < _FIRST_SNOWFLAKE else _MILLISECOND
        self._next[block] = drawn + 1
        while block >= _block_at(time.time_ns() // 1_000_000):
            time.sleep(0.001)  # Pushed into the present by a full block.
        return drawn

    def _look_up(self, blocks: Iterable[int]) -> None:
        for block, highest in lookups.highest_ids(list(blocks), _BLOCK).items():
            self._next[block] = block if highest is None else highest + 1


def _block_at(unix_ms: int) -> int:
    if unix_ms < _CHANGEOVER_MS:
        return (1 + (unix_ms - EARLIEST_MS) // 1000) * _BLOCK
    return int(Snowflake(unix_ms, IMPORT_WORKER))


def _block_of(tweet_id: int) -> int:
    if tweet_id < _FIRST_SNOWFLAKE:
        return tweet_id - tweet_id % _BLOCK
    return _block_at(Snowflake.from_int(tweet_id).unix_ms)
