"""Where a step of a search's walk ends, on shards.

Every shard would send a whole stride of entries, so there a stride is a span of time. The newest
few entries tell how long it should be. A poor estimate costs time, and changes no result.
"""

import time
from typing import NamedTuple

from core import sql
from search.engine import START, Position

SAMPLE = 50
MAX_AGE_SECONDS = 60

_NEWEST = """
    SELECT posted_ms, tweet_id FROM search_entry WHERE (posted_ms, tweet_id) < (%(ms)s, %(id)s)
    ORDER BY posted_ms DESC, tweet_id DESC LIMIT %(count)s
"""


class _Estimate(NamedTuple):
    edge: Position | None
    good_until: float = 0


# By the stride's length. Most searches start at the top, and this spares them asking every shard.
_from_the_top: dict[int, _Estimate] = {}


def edge_below(before: Position, length: int) -> Position | None:
    """A position about `length` entries further on. None if hardly any are left."""
    if before != START:
        return _estimate(before, length).edge
    known = _from_the_top.get(length)
    if not known or known.good_until <= time.monotonic():
        known = _from_the_top[length] = _estimate(before, length)
    return known.edge


def _estimate(before: Position, length: int) -> _Estimate:
    size = min(SAMPLE, length)
    sample = sql.rows(_NEWEST, ms=before.posted_ms, id=before.tweet_id, count=size)
    if len(sample) < size:
        return _Estimate(None)
    newest, oldest = Position(*sample[0]), Position(*sample[-1])
    if not (further_ms := (newest.posted_ms - oldest.posted_ms) * (length // size - 1)):
        return _Estimate(oldest)
    # By then, new tweets will have made the stride a quarter longer.
    seconds = min(MAX_AGE_SECONDS, further_ms / 1000 / 4)
    return _Estimate(Position(max(0, oldest.posted_ms - further_ms), 0), time.monotonic() + seconds)
