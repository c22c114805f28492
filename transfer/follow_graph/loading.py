"""Loading a follow graph in bulk. Each batch stands alone, so a load may be stopped and rerun."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.db import transaction

from accounts.graph import counts
from accounts.models import User
from core import sql
from core.cache import generation
from eventfeed import recording
from eventfeed.models import Type
from timelines import celebrities
from transfer.follow_graph.edge_list import EdgeList

ACCOUNTS_A_BATCH = 5_000
PAIRS_A_BATCH = 50_000

# A file cannot override a block, or stand in for a protected account's consent.
_ADD_FOLLOWS = """
    WITH missing AS MATERIALIZED (
        SELECT pair.*, source.is_active AND target.is_active AND NOT target.protected
            AND NOT source.limited AND NOT EXISTS (
                SELECT FROM accounts_block WHERE (source_id, target_id) IN
                    ((pair.source_id, pair.target_id), (pair.target_id, pair.source_id))
            ) AS is_allowed
        FROM unnest(%(sources)s::bigint[], %(targets)s::bigint[])
            WITH ORDINALITY pair(source_id, target_id, line)
        JOIN accounts_user source ON source.id = source_id
        JOIN accounts_user target ON target.id = target_id
        WHERE NOT EXISTS (
            SELECT FROM accounts_follow
            WHERE source_id = pair.source_id AND target_id = pair.target_id OFFSET 0
        )
    ), added AS (
        INSERT INTO accounts_follow (source_id, target_id)
        SELECT source_id, target_id FROM missing WHERE is_allowed ORDER BY line
        ON CONFLICT DO NOTHING RETURNING source_id, target_id
    ), counted AS (
        UPDATE accounts_user account SET following_count = following_count + following,
            follower_count = follower_count + followers
        FROM (
            SELECT id, sum(following) following, sum(followers) followers
            FROM added, LATERAL (VALUES (source_id, 1, 0), (target_id, 0, 1))
                AS gain(id, following, followers)
            GROUP BY id
        ) gains WHERE account.id = gains.id
    ), answered AS (
        DELETE FROM accounts_followrequest WHERE (source_id, target_id) IN (SELECT * FROM added)
    )
    SELECT array_agg(source_id), array_agg(target_id),
        (SELECT count(*) FROM missing WHERE NOT is_allowed)
    FROM added
"""


@dataclass
class Result:
    accounts: int = 0
    follows: int = 0
    refused: int = 0


def load(edges: EdgeList, advance: Callable[[int], None]) -> Result:
    """Calls `advance` with the size of each finished batch: first of usernames, then of pairs."""
    result = Result()
    ids: list[int] = []
    for start in range(0, len(edges.usernames), ACCOUNTS_A_BATCH):
        usernames = edges.usernames[start : start + ACCOUNTS_A_BATCH]
        ids += _account_ids(usernames, result)
        advance(len(usernames))
    # Or each foreign key is checked by a plan that was made for a table of a few rows.
    sql.execute("ANALYZE accounts_user")
    for start in range(0, len(edges.followers), PAIRS_A_BATCH):
        batch = slice(start, start + PAIRS_A_BATCH)
        sources = [ids[at] for at in edges.followers[batch]]
        _add_follows(sources, [ids[at] for at in edges.followees[batch]], result)
        advance(len(sources))
    sql.execute("ANALYZE accounts_follow")
    celebrities.reclassify()
    return result


def _account_ids(usernames: Sequence[str], result: Result) -> list[int]:
    def existing() -> dict[str, int]:
        rows = User.objects.named(*usernames).values_list("username", "id")
        return {name.lower(): user_id for name, user_id in rows}

    ids = existing()
    if new := [name for name in usernames if name.lower() not in ids]:
        made = [User(username=n, display_name=n, password=UNUSABLE_PASSWORD_PREFIX) for n in new]
        with transaction.atomic():
            User.objects.bulk_create(made, ignore_conflicts=True)
            ids = existing()
            # Not one whose name somebody has taken just now.
            ours = ({"user_id": u.id} for u in made if ids[u.username.lower()] == u.id)
            recording.record_many(Type.USER_CREATED, ours)
        result.accounts += len(new)
    return [ids[name.lower()] for name in usernames]


def _add_follows(sources: list[int], targets: list[int], result: Result) -> None:
    with transaction.atomic():
        counts.lock({*sources, *targets})
        ((added, followed, refused),) = sql.rows(_ADD_FOLLOWS, sources=sources, targets=targets)
        if added:
            recording.record_follows(Type.FOLLOW_CREATED, zip(added, followed, strict=True))
            generation.retire()  # Cheaper than an event for each follow.
    result.follows += len(added or ())
    result.refused += refused
