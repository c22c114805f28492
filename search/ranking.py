"""The order of `top`: the newest matches by engagement, then the pool before those, and so on."""

from dataclasses import replace
from typing import NamedTuple

from core import sql
from core.paging.cursors import TOP
from search import engine, engines
from search.engine import Found, Place
from search.query import Query

POOL = 1000
# A pool is fetched again for each page, and tweets that were indexed late may have joined it.
_LATECOMERS = 100

_SCORES = """
    SELECT tweet_id, greatest(0, sum(likes + replies + 2 * (retweets + quotes)))
    FROM tweets_countershard WHERE tweet_id = ANY(%(ids)s) GROUP BY tweet_id
"""


class Rank(NamedTuple):
    """The bounds of a pool, which stay while it is paged through, and a place in its order."""

    ceiling_ms: int
    ceiling_id: int
    floor_ms: int = 0
    floor_id: int = 0
    score: int = TOP  # TOP until the pool has been drawn.
    tweet_id: int = TOP


START = Rank(*engine.START)


def find(query: Query, after: Rank, count: int) -> Found[Rank]:
    pool, floor = _pool(query, after)
    next_pool = Rank(*floor) if any(floor) else None
    if not pool:
        return Found([], next_pool)
    ceiling = Place(pool[0].posted_ms, pool[0].tweet_id + 1)
    ids = [place.tweet_id for place in pool]
    scores = dict(sql.rows(_SCORES, ids=ids))
    order = sorted(((scores.get(tweet_id, 0), tweet_id) for tweet_id in ids), reverse=True)
    ranks = [Rank(*ceiling, *floor, *key) for key in order if key < (after.score, after.tweet_id)]
    return Found(ranks[:count], ranks[count - 1] if len(ranks) > count else next_pool)


def _pool(query: Query, after: Rank) -> tuple[list[Place], Place]:
    """The matches in a pool, newest first, and its floor. The last pool's floor is zero."""
    floor = Place(after.floor_ms, after.floor_id)
    found = engines.current().find(
        replace(query, since_ms=max(query.since_ms, floor.posted_ms)),
        Place(after.ceiling_ms, after.ceiling_id),
        POOL if after.score == TOP else POOL + _LATECOMERS,
    )
    # If the engine stopped short this time, the rest falls to the next pool: a repeat, not a gap.
    floor = max(floor, found.reached or floor)
    return [place for place in found.places if place >= floor], floor
