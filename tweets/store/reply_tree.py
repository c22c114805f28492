"""Bounded walks over who answers whom. They know nothing of visibility.

All rest on one fact about ids, which holds for imported ones too: a reply's is above its parent's.
Postgres runs a recursive query only as far as its rows are taken, so a LIMIT bounds the work.
"""

from collections.abc import Sequence
from typing import NamedTuple

from core import sql
from tweets.cache import CachedTweet

# A subtree up to this size is walked whole. A larger one is sifted out of its conversation.
SMALL_SUBTREE = 2_000
SIFT_SIZE = 1_000
CLIMB_STEPS = 20_000


class Node(NamedTuple):
    id: int
    parent_id: int  # 0 for a root.


class Place(NamedTuple):
    """How far a reading of descendants has got."""

    after: int
    # If the budget ran out on the way up from the next tweet, the ancestor that was reached.
    climbed_to: int = 0


_ANCESTORS = """
    WITH RECURSIVE up(id, parent_id) AS (
        SELECT id, reply_to_id FROM tweets_tweet WHERE id = %(parent)s
        UNION ALL
        SELECT parent_id, (SELECT reply_to_id FROM tweets_tweet WHERE id = up.parent_id)
        FROM up WHERE parent_id IS NOT NULL
    )
    SELECT id, coalesce(parent_id, 0) FROM up LIMIT %(limit)s
"""
# Here and below, `= ANY(ARRAY[x])` with two sort keys keeps the planner off the primary key.
# A bound on `id` would bring it back, for a scan at every step.
_SUBTREES = """
    SELECT top, below.* FROM unnest(%(tops)s::bigint[]) top, LATERAL (
        WITH RECURSIVE down(id, parent_id) AS (
            SELECT top, 0::bigint
            UNION ALL
            SELECT child.* FROM down, LATERAL (
                SELECT id, reply_to_id FROM tweets_tweet
                WHERE reply_to_id = ANY(ARRAY[down.id]) AND reply_to_id IS NOT NULL
                ORDER BY reply_to_id, id LIMIT %(each)s
            ) child
        )
        SELECT * FROM down LIMIT %(each)s
    ) below
    LIMIT %(total)s
"""
_CONVERSATION = """
    SELECT id, reply_to_id FROM tweets_tweet
    WHERE conversation_id = ANY(ARRAY[%(conversation)s::bigint]) AND reply_to_id IS NOT NULL
        AND id > %(after)s AND id <= %(until)s
    ORDER BY conversation_id, id LIMIT %(limit)s
"""
_NEWEST = """
    SELECT id FROM tweets_tweet
    WHERE conversation_id = ANY(ARRAY[%(conversation)s::bigint]) AND reply_to_id IS NOT NULL
    ORDER BY conversation_id DESC, id DESC LIMIT 1
"""
_CLIMB = """
    SELECT start, min(id) FROM (
        SELECT start, step.id FROM unnest(%(starts)s::bigint[]) start, LATERAL (
            WITH RECURSIVE up(id) AS (
                SELECT start
                UNION ALL
                SELECT coalesce((SELECT reply_to_id FROM tweets_tweet WHERE id = up.id), 0)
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
    return sorted(map(Node._make, sql.rows(_ANCESTORS, parent=tweet.reply_to.id, limit=limit)))


def newest_id(tweet: CachedTweet) -> int:
    """Of the replies in a tweet's conversation; 0 if there is none."""
    return max(sql.column(_NEWEST, conversation=tweet.conversation_id), default=0)


def subtrees(top_ids: Sequence[int], *, each: int, total: int) -> dict[int, list[Node]]:
    """Up to `each` descendants of one tweet after another, level by level.

    Tweets that `total` does not stretch to are left out. It always covers the first.
    """
    total = max(total, each + 1) + 1
    rows = sql.rows(_SUBTREES, tops=top_ids, each=each + 1, total=total)
    found: dict[int, list[Node]] = {}
    for top_id, tweet_id, parent_id in rows:
        if tweet_id == top_id:
            found[top_id] = []
        else:
            found[top_id].append(Node(tweet_id, parent_id))
    if len(rows) == total:
        found.popitem()  # It may have been cut short.
    return found


def descendants(top: CachedTweet, place: Place, until: int) -> tuple[list[Node], Place | None]:
    """Some descendants from `place` on, oldest first, and the place after them if any is left."""
    is_root = top.id == top.conversation_id
    if not is_root:
        whole = subtrees([top.id], each=SMALL_SUBTREE + 1, total=0)[top.id]
        if len(whole) <= SMALL_SUBTREE:
            return sorted(node for node in whole if place.after < node.id <= until), None
    rows = sql.rows(
        _CONVERSATION,
        conversation=top.conversation_id,
        after=max(place.after, top.id),
        until=until,
        limit=SIFT_SIZE,
    )
    nodes = list(map(Node._make, rows))
    end = Place(nodes[-1].id) if len(nodes) == SIFT_SIZE else None
    if is_root or not nodes:
        return nodes, end
    inside, stuck = _sift(top.id, nodes, place.climbed_to)
    return inside, stuck or end


def _sift(top_id: int, nodes: list[Node], climbed_to: int) -> tuple[list[Node], Place | None]:
    """Those of a run of the conversation that descend from `top_id`, as far as the budget goes."""
    starts = [climbed_to or nodes[0].parent_id, *(node.parent_id for node in nodes[1:])]
    ids = {node.id for node in nodes}
    earlier = [start for start in dict.fromkeys(starts) if start not in ids]
    # For each tweet, its oldest known ancestor, looking no further once that is `top_id` or older.
    reached: dict[int, int] = dict(
        sql.rows(_CLIMB, starts=earlier, floor=top_id, steps=CLIMB_STEPS)
    )
    inside: list[Node] = []
    for node, start in zip(nodes, starts, strict=True):
        reached[node.id] = reached.get(start, start)
        if reached[node.id] > top_id:
            return inside, Place(node.id - 1, climbed_to=reached[node.id])
        if reached[node.id] == top_id:
            inside.append(node)
    return inside, None
