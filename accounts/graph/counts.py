"""Setting accounts' follow counts from the rows, for bulk loads and repairs."""

from collections.abc import Collection

from django.db import transaction

from core import sql

_LOCK = "SELECT id FROM accounts_user WHERE id = ANY(%(ids)s) ORDER BY id FOR NO KEY UPDATE"
_RECOUNT = """
    UPDATE accounts_user account SET follower_count = followers, following_count = following
    FROM (
        SELECT id,
            (SELECT count(*) FROM accounts_follow WHERE target_id = wanted.id) followers,
            (SELECT count(*) FROM accounts_follow WHERE source_id = wanted.id) following
        FROM unnest(%(ids)s::bigint[]) wanted(id)
    ) counted
    WHERE account.id = counted.id AND (follower_count, following_count) <> (followers, following)
"""


def lock(user_ids: Collection[int]) -> None:
    """Lock these accounts, so that their follows and posts wait for the open transaction."""
    sql.rows(_LOCK, ids=user_ids)


def recount_follows(user_ids: Collection[int]) -> int:
    """Return how many accounts were wrong. The caller must invalidate the cache."""
    with transaction.atomic():
        lock(user_ids)
        return sql.execute(_RECOUNT, ids=user_ids)
