"""The tweets of many authors at once, on shards. `candidates` has the same for a single server."""

import heapq
from collections.abc import Collection

from core import sql
from core.paging.bounds import TOP, Bounds
from tweets.store import layout

_OF_EACH = """
    SELECT author.author_id, ARRAY(
        SELECT id FROM tweets_byauthor
        WHERE author_id = author.author_id {within}
            AND deleted_at IS NULL AND audience <> 'mentioned' AND {only}
            AND id > %(above)s AND id < %(below)s
        ORDER BY id {order} LIMIT %(count)s
    )
    FROM tweets_author author WHERE author_id = ANY(%(authors)s)
"""


def newest(author_ids: Collection[int], count: int, before: int, share: int) -> list[int]:
    """A `share` of each author's newest give a cutoff. Those with more above it are asked again."""
    found = _of_each(author_ids, 0, before, share)
    sample = heapq.nlargest(count, (each for ids in found.values() for each in ids))
    lowest = sample[-1] if len(sample) == count else 0
    if busy := [each for each, ids in found.items() if len(ids) == share and ids[-1] > lowest]:
        found |= _of_each(busy, lowest, before, count)
    return heapq.nlargest(count, (each for ids in found.values() for each in ids))


def newest_of_each(author_ids: Collection[int], count: int) -> dict[int, list[int]]:
    return {each: [] for each in author_ids} | _of_each(author_ids, 0, TOP, count)


def oldest(
    author_ids: Collection[int], bounds: Bounds, count: int, only: str = "NOT imported"
) -> list[int]:
    """The oldest `count` tweets can only be by the `count` authors whose first comes soonest."""
    firsts = _of_each(author_ids, bounds.above, bounds.below, 1, only, "ASC")
    soonest = heapq.nsmallest(count, filter(firsts.get, firsts), key=firsts.__getitem__)
    below = firsts[soonest[-1]][0] + 1 if len(soonest) == count else bounds.below
    found = _of_each(soonest, bounds.above, below, count, only, "ASC")
    return heapq.nsmallest(count, (each for ids in found.values() for each in ids))


def _of_each(
    author_ids: Collection[int],
    above: int,
    below: int,
    count: int,
    only: str = "NOT imported",
    order: str = "DESC",
) -> dict[int, list[int]]:
    if not author_ids:
        return {}
    within = layout.only_shards_of("author_id", author_ids)
    statement = _OF_EACH.format(within=within, only=only, order=order)
    return dict(sql.rows(statement, authors=author_ids, above=above, below=below, count=count))
