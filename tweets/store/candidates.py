"""Candidate ids for timelines: for building windows, past their end, and without Redis.

A mentioned-only tweet is a candidate for none of them.
"""

import math
from collections.abc import Collection

from core import shards, sql
from core.paging.bounds import TOP, Bounds, Page
from tweets.models import Tweet
from tweets.store import layout, many_authors

# How many rows one query of the public timeline may step over.
STRIDE = 10_000

# With a plain `author_id = x`, the planner walks the primary key in search of a silent author.
_NEWEST_OF_ONE = """
    SELECT id FROM tweets_tweet
    WHERE author_id = ANY(ARRAY[author]) AND deleted_at IS NULL AND NOT imported
        AND audience <> 'mentioned' AND {bounds}
    ORDER BY author_id DESC, id DESC LIMIT {limit}
"""
_ON_PROFILE = """
    SELECT id FROM <by author>
    WHERE author_id = ANY(ARRAY[%(author)s::bigint]) AND deleted_at IS NULL AND id < %(before)s
        AND audience <> 'mentioned'
    ORDER BY author_id DESC, id DESC LIMIT %(count)s
"""
# A few of each author's newest give a cutoff. Only those with more above it are asked again.
_NEWEST = f"""
    WITH sample AS MATERIALIZED (
        SELECT author, id FROM unnest(%(authors)s::bigint[]) author,
        LATERAL ({_NEWEST_OF_ONE.format(bounds="id < %(before)s", limit="%(share)s")}) tweet
    ), cutoff AS MATERIALIZED (
        SELECT coalesce((SELECT id FROM sample ORDER BY id DESC OFFSET %(count)s - 1 LIMIT 1), 0)
            AS lowest
    ), busy AS MATERIALIZED (
        SELECT author, min(id) oldest, lowest FROM sample, cutoff GROUP BY author, lowest
        HAVING count(*) = %(share)s AND min(id) > lowest
    )
    SELECT ARRAY(
        SELECT id FROM sample
        UNION ALL
        SELECT id FROM busy,
        LATERAL ({_NEWEST_OF_ONE.format(bounds="id < oldest AND id > lowest", limit="%(count)s")}) t
        ORDER BY id DESC LIMIT %(count)s
    )
"""
_NEWEST_OF_EACH = f"""
    SELECT author, ARRAY({_NEWEST_OF_ONE.format(bounds="true", limit="%(count)s")}) ids
    FROM unnest(%(authors)s::bigint[]) author
"""
_OLDEST_OF_ONE = """
    SELECT id FROM tweets_tweet
    WHERE author_id = ANY(ARRAY[author]) AND deleted_at IS NULL AND {only}
        AND audience <> 'mentioned' AND id > %(above)s AND id < %(below)s
    ORDER BY author_id, id LIMIT {limit}
"""
# The oldest `count` tweets can only be by the `count` authors whose first comes soonest.
_NTH_OLDEST = f"""
    SELECT id FROM (
        SELECT author FROM unnest(%(authors)s::bigint[]) author,
        LATERAL ({_OLDEST_OF_ONE.format(only="{only}", limit=1)}) first ORDER BY id LIMIT %(count)s
    ) soonest, LATERAL ({_OLDEST_OF_ONE.format(only="{only}", limit="%(count)s")}) tweet
    ORDER BY id OFFSET %(count)s - 1 LIMIT 1
"""
_OLDEST = f"""
    SELECT id FROM unnest(%(authors)s::bigint[]) author,
    LATERAL ({_OLDEST_OF_ONE.format(only="NOT imported", limit="%(count)s")}) tweet
    ORDER BY id LIMIT %(count)s
"""
_POSTED_AFTER = "SELECT id FROM tweets_tweet WHERE id > %(above)s AND NOT imported ORDER BY id"
# The candidates among the next rows, and the last of those rows whether it is one or not.
_PUBLIC = f"""
    SELECT id, belongs, number = %(stride)s is_last FROM (
        SELECT id, {layout.IS_PUBLIC} AS belongs,
            row_number() OVER (ORDER BY id DESC ROWS UNBOUNDED PRECEDING) number
        FROM tweets_tweet WHERE id < %(before)s ORDER BY id DESC LIMIT %(stride)s
    ) stride
    WHERE belongs OR number = %(stride)s ORDER BY id DESC LIMIT %(count)s
"""
# Every shard would send a whole stride, so there an index holds the candidates alone.
_PUBLIC_ON_SHARDS = f"""
    SELECT id, true belongs, false is_last FROM tweets_tweet
    WHERE id < %(before)s AND {layout.IS_PUBLIC} ORDER BY id DESC LIMIT %(count)s
"""


def newest(author_ids: Collection[int], count: int, before: int = TOP) -> list[int]:
    """The ids of the authors' newest tweets, taken together. No home shows imported ones."""
    share = min(count, math.ceil(2 * count / len(author_ids)))
    if shards.are_on():
        return many_authors.newest(author_ids, count, before, share)
    (ids,) = sql.column(_NEWEST, authors=author_ids, before=before, count=count, share=share)
    return list(ids)


def newest_of_each(author_ids: Collection[int], count: int) -> dict[int, list[int]]:
    if shards.are_on():
        return many_authors.newest_of_each(author_ids, count)
    rows = sql.named(_NEWEST_OF_EACH, authors=author_ids, count=count)
    return {row.author: row.ids for row in rows}


def on_profile(author_id: int, count: int, before: int = TOP) -> list[int]:
    return sql.column(layout.fitted(_ON_PROFILE), author=author_id, before=before, count=count)


def public(before: int, count: int) -> Page[int, int]:
    statement = _PUBLIC_ON_SHARDS if shards.are_on() else _PUBLIC
    rows = sql.named(statement, before=before, stride=STRIDE, count=count)
    has_more = rows and (len(rows) == count or rows[-1].is_last)
    return Page([row.id for row in rows if row.belongs], rows[-1].id if has_more else None)


def oldest(author_ids: Collection[int], above: int, count: int) -> list[int]:
    if shards.are_on():
        return many_authors.oldest(author_ids, Bounds(above), count)
    return sql.column(_OLDEST, authors=author_ids, above=above, below=TOP, count=count)


def posted_after(above: int) -> list[int]:
    """Everyone's, for any audience, and even if they have been deleted since."""
    return sql.column(_POSTED_AFTER, above=above)


def nth_oldest(
    author_ids: Collection[int], bounds: Bounds, count: int, *, with_imported: bool = False
) -> int | None:
    """Of the authors' tweets within the bounds. None if there are fewer than `count`."""
    only = "true" if with_imported else "NOT imported"
    if shards.are_on():
        return next(iter(many_authors.oldest(author_ids, bounds, count, only)[count - 1 :]), None)
    statement = _NTH_OLDEST.format(only=only)
    ids = sql.column(
        statement, authors=author_ids, above=bounds.above, below=bounds.below, count=count
    )
    return next(iter(ids), None)


def nth_oldest_of_all(bounds: Bounds, count: int) -> int | None:
    within = Tweet.objects.filter(id__gt=bounds.above, id__lt=bounds.below).order_by("id")
    return within.values_list("id", flat=True)[count - 1 : count].first()
