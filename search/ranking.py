"""The order of `top`: matches are taken in pools, newest first, and ranked within each."""

from dataclasses import replace
from typing import NamedTuple

from core.paging.bounds import TOP, Page
from search import engine, engines
from search.engine import Position
from search.query import Query
from tweets.store import searching

POOL = 1000
# A pool is fetched again for each page, and tweets that were indexed late may have joined it.
_LATE_SPARE = 100


class Rank(NamedTuple):
    """The bounds of a pool, which stay while it is paged through, and a position in its order."""

    ceiling_ms: int
    ceiling_id: int
    floor_ms: int = 0
    floor_id: int = 0
    score: int = TOP  # TOP until the pool has been drawn.
    tweet_id: int = TOP


START = Rank(*engine.START)


def find(query: Query, after: Rank, count: int) -> Page[Rank, Rank]:
    pool, floor = _pool(query, after)
    next_pool = Rank(*floor) if any(floor) else None
    if not pool:
        return Page([], next_pool)
    ceiling = Position(pool[0].posted_ms, pool[0].tweet_id + 1)
    ids = [position.tweet_id for position in pool]
    scores = searching.engagement(ids)
    order = sorted(((scores.get(tweet_id, 0), tweet_id) for tweet_id in ids), reverse=True)
    ranks = [Rank(*ceiling, *floor, *key) for key in order if key < (after.score, after.tweet_id)]
    return Page(ranks[:count], ranks[count - 1] if len(ranks) > count else next_pool)


def _pool(query: Query, after: Rank) -> tuple[list[Position], Position]:
    """The matches in a pool, newest first, and its floor. The last pool's floor is zero."""
    floor = Position(after.floor_ms, after.floor_id)
    found = engines.current().find(
        replace(query, since_ms=max(query.since_ms, floor.posted_ms)),
        Position(after.ceiling_ms, after.ceiling_id),
        POOL if after.score == TOP else POOL + _LATE_SPARE,
    )
    # If the engine stopped short this time, the rest falls to the next pool: a repeat, not a gap.
    floor = max(floor, found.next or floor)
    return [position for position in found.items if position >= floor], floor
