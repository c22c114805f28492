"""What windows and fan-out need to know of the follow graph."""

from collections.abc import Collection

from accounts.models import Delivery
from core import sql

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


def pushed_authors(user_id: int, merged: Collection[int]) -> list[int]:
    """Whose tweets a home window must hold: all but celebrities that its reader knows to merge."""
    celebrity = Delivery.CELEBRITY.value
    return [user_id, *sql.column(_PUSHED_AUTHORS, user=user_id, celebrity=celebrity, merged=merged)]


def followers_page(author_id: int, after_follow_id: int) -> tuple[list[int], int | None]:
    """Some of an author's followers, and the follow id to go on after if there may be more."""
    rows = sql.rows(_FOLLOWERS, author=author_id, after=after_follow_id, count=FOLLOWERS_A_PAGE)
    return [row[1] for row in rows], rows[-1][0] if len(rows) == FOLLOWERS_A_PAGE else None
