"""Bounded walks over who answers whom. They know nothing of visibility.

All rest on one fact about ids, which holds for imported ones too: a reply's is above its parent's.
Postgres runs a recursive query only as far as its rows are taken, so a LIMIT bounds the work.
"""

from collections.abc import Sequence
from typing import NamedTuple

from core import sql
from core.paging.bounds import Page
from tweets.cache import CachedTweet
from tweets.store.layout import fitted

# A subtree up to this size is walked whole. A larger one is filtered out of its conversation.
SMALL_SUBTREE = 2_000
BATCH_SIZE = 1_000
CLIMB_STEPS = 20_000


class Node(NamedTuple):
    id: int
    parent_id: int  # 0 for a root.


class Position(NamedTuple):
    """How far a reading of descendants has got."""

    # The newest reply when the first page was read. A later one could answer a hidden tweet whose
    # placeholder an earlier page left out.
    until: int
    after: int
    # If the budget ran out on the way up from the next tweet, the ancestor that was reached.
    climbed_to: int = 0


_ANCESTORS = """
    WITH RECURSIVE up(id, parent_id) AS (
        SELECT %(parent)s::bigint, (SELECT reply_to_id FROM <in conversation> WHERE id = %(parent)s)
        UNION ALL
        SELECT parent_id, (SELECT reply_to_id FROM <in conversation> WHERE id = up.parent_id)
        FROM up WHERE parent_id IS NOT NULL
    )
    SELECT id, coalesce(parent_id, 0) parent_id FROM up LIMIT %(limit)s
"""
# Here and below, `= ANY(ARRAY[x])` with two sort keys keeps the planner off the primary key.
# A bound on `id` would bring it back, for a scan at every step.
_SUBTREES = """
    SELECT top, below.* FROM unnest(%(tops)s::bigint[]) top, LATERAL (
        WITH RECURSIVE down(id, parent_id) AS (
            SELECT top, 0::bigint
            UNION ALL
            SELECT child.* FROM down, LATERAL (
                SELECT id, reply_to_id FROM <in conversation>
                WHERE reply_to_id = ANY(ARRAY[down.id]) AND reply_to_id IS NOT NULL
                ORDER BY reply_to_id, id LIMIT %(each)s
            ) child
        )
        SELECT * FROM down LIMIT %(each)s
    ) below
    LIMIT %(total)s
"""
_CONVERSATION = """
    SELECT id, reply_to_id parent_id FROM <in conversation>
    WHERE conversation_id = ANY(ARRAY[%(conversation)s::bigint]) AND reply_to_id IS NOT NULL
        AND id > %(after)s AND id <= %(until)s
    ORDER BY conversation_id, id LIMIT %(limit)s
"""
_NEWEST = """
    SELECT id FROM <in conversation>
    WHERE conversation_id = ANY(ARRAY[%(conversation)s::bigint]) AND reply_to_id IS NOT NULL
    ORDER BY conversation_id DESC, id DESC LIMIT 1
"""
_CLIMB = """
    SELECT start, min(id) oldest FROM (
        SELECT start, step.id FROM unnest(%(starts)s::bigint[]) start, LATERAL (
            WITH RECURSIVE up(id) AS (
                SELECT start
                UNION ALL
                SELECT coalesce((SELECT reply_to_id FROM <in conversation> WHERE id = up.id), 0)
                FROM up WHERE id > %(floor)s
            )
            SELECT id FROM up
        ) step
        LIMIT %(steps)s
    ) steps GROUP BY start
"""


def ancestors(tweet: CachedTweet, limit: int) -> list[Node]:
    """The nearest `limit`, oldest first."""
    if tweet.reply_to is None:
        return []
    return sorted(
        _nodes(
            _ANCESTORS, conversation=tweet.conversation_id, parent=tweet.reply_to.id, limit=limit
        )
    )


def newest_id(tweet: CachedTweet) -> int:
    """Of the replies in a tweet's conversation; 0 if there is none."""
    return max(sql.column(fitted(_NEWEST), conversation=tweet.conversation_id), default=0)


def subtrees(
    conversation_id: int, top_ids: Sequence[int], *, each: int, total: int
) -> dict[int, list[Node]]:
    """Up to `each` descendants of one tweet after another, level by level.

    Once `total` rows are read, the remaining tweets are left out, but never the first.
    """
    total = max(total, each + 1) + 1
    rows = sql.named(
        fitted(_SUBTREES), conversation=conversation_id, tops=top_ids, each=each + 1, total=total
    )
    found: dict[int, list[Node]] = {}
    for row in rows:
        if row.id == row.top:
            found[row.top] = []
        else:
            found[row.top].append(Node(row.id, row.parent_id))
    if len(rows) == total:
        found.popitem()  # It may have been cut short.
    return found


def descendants(top: CachedTweet, start: Position) -> Page[Node, Position]:
    """As many descendants as one batch gives, oldest first."""
    is_root = top.id == top.conversation_id
    if not is_root:
        whole = subtrees(top.conversation_id, [top.id], each=SMALL_SUBTREE + 1, total=0)[top.id]
        if len(whole) <= SMALL_SUBTREE:
            return Page(sorted(node for node in whole if start.after < node.id <= start.until))
    nodes = _nodes(
        _CONVERSATION,
        conversation=top.conversation_id,
        after=max(start.after, top.id),
        until=start.until,
        limit=BATCH_SIZE,
    )
    batch = Page(nodes, Position(start.until, nodes[-1].id) if len(nodes) == BATCH_SIZE else None)
    return batch if is_root or not nodes else _only_below(top, batch, start)


def _only_below(
    top: CachedTweet, batch: Page[Node, Position], at: Position
) -> Page[Node, Position]:
    """Keep the replies that descend from `top`. The page ends early if the budget does."""
    nodes, top_id = batch.items, top.id
    starts = [at.climbed_to or nodes[0].parent_id, *(node.parent_id for node in nodes[1:])]
    ids = {node.id for node in nodes}
    earlier = [start for start in dict.fromkeys(starts) if start not in ids]
    # For each tweet, its oldest known ancestor, looking no further once that is `top_id` or older.
    rows = sql.named(
        fitted(_CLIMB),
        conversation=top.conversation_id,
        starts=earlier,
        floor=top_id,
        steps=CLIMB_STEPS,
    )
    reached = {row.start: row.oldest for row in rows}
    inside: list[Node] = []
    for node, start in zip(nodes, starts, strict=True):
        reached[node.id] = reached.get(start, start)
        if reached[node.id] > top_id:
            return Page(inside, Position(at.until, node.id - 1, climbed_to=reached[node.id]))
        if reached[node.id] == top_id:
            inside.append(node)
    return batch.with_items(inside)


def _nodes(statement: str, **params: object) -> list[Node]:
    return [Node(row.id, row.parent_id) for row in sql.named(fitted(statement), **params)]
