"""Candidate ids from Postgres: for building windows, past their end, and without Redis."""

import math
from collections.abc import Collection

from accounts.models import Delivery
from core import sql
from core.paging.cursors import TOP

# With a plain `author_id = x`, the planner walks the primary key in search of a silent author.
_NEWEST_OF_ONE = """
    SELECT id FROM tweets_tweet
    WHERE author_id = ANY(ARRAY[author]) AND deleted_at IS NULL AND NOT imported AND {bounds}
    ORDER BY author_id DESC, id DESC LIMIT {limit}
"""
_ON_PROFILE = """
    SELECT id FROM tweets_tweet
    WHERE author_id = ANY(ARRAY[%(author)s::bigint]) AND deleted_at IS NULL AND id < %(before)s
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
    SELECT author, ARRAY({_NEWEST_OF_ONE.format(bounds="true", limit="%(count)s")})
    FROM unnest(%(authors)s::bigint[]) author
"""
_PUSHED_AUTHORS = """
    SELECT target_id FROM accounts_follow JOIN accounts_user author ON author.id = target_id
    WHERE source_id = %(user)s
        AND NOT (author.delivery = %(celebrity)s AND target_id = ANY(%(merged)s::bigint[]))
"""
_FOLLOWERS = """
    SELECT id, source_id FROM accounts_follow
    WHERE target_id = ANY(ARRAY[%(author)s::bigint]) AND id > %(after)s
    ORDER BY target_id, id LIMIT %(count)s
"""
FOLLOWERS_A_PAGE = 5000


def newest(author_ids: Collection[int], count: int, before: int = TOP) -> list[int]:
    """The ids of the authors' newest tweets, taken together. No home shows imported ones."""
    share = min(count, math.ceil(2 * count / len(author_ids)))
    (ids,) = sql.column(_NEWEST, authors=author_ids, before=before, count=count, share=share)
    return list(ids)


def newest_of_each(author_ids: Collection[int], count: int) -> dict[int, list[int]]:
    return dict(sql.rows(_NEWEST_OF_EACH, authors=author_ids, count=count))


def on_profile(author_id: int, count: int, before: int = TOP) -> list[int]:
    return sql.column(_ON_PROFILE, author=author_id, before=before, count=count)


def pushed_authors(user_id: int, merged: Collection[int]) -> list[int]:
    """Whose tweets a home window must hold: all but celebrities that its reader knows to merge."""
    celebrity = Delivery.CELEBRITY.value
    return [user_id, *sql.column(_PUSHED_AUTHORS, user=user_id, celebrity=celebrity, merged=merged)]


def followers_page(author_id: int, after_follow_id: int) -> tuple[list[int], int | None]:
    """Some of an author's followers, and the follow id to go on after if there may be more."""
    rows = sql.rows(_FOLLOWERS, author=author_id, after=after_follow_id, count=FOLLOWERS_A_PAGE)
    return [row[1] for row in rows], rows[-1][0] if len(rows) == FOLLOWERS_A_PAGE else None
