"""The follows, requests, blocks and mutes between one account and others, in one query."""

from collections.abc import Sequence
from dataclasses import dataclass

from core import sql


@dataclass(frozen=True, slots=True)
class Relationship:
    other_id: int
    following: bool
    followed_by: bool
    requested: bool
    requested_by: bool
    blocking: bool
    blocked_by: bool
    muting: bool


_OUT = "EXISTS (SELECT FROM accounts_{} WHERE source_id = %(me)s AND target_id = other)"
_IN = "EXISTS (SELECT FROM accounts_{} WHERE source_id = other AND target_id = %(me)s)"
_RELATIONSHIPS = f"""
    SELECT other, {_OUT.format("follow")}, {_IN.format("follow")},
        {_OUT.format("followrequest")}, {_IN.format("followrequest")},
        {_OUT.format("block")}, {_IN.format("block")}, {_OUT.format("mute")}
    FROM unnest(%(others)s::bigint[]) WITH ORDINALITY asked(other, position) ORDER BY position
"""


def with_one(actor_id: int, other_id: int) -> Relationship:
    return between(actor_id, [other_id])[0]


def between(actor_id: int, other_ids: Sequence[int]) -> list[Relationship]:
    return [Relationship(*row) for row in sql.rows(_RELATIONSHIPS, me=actor_id, others=other_ids)]
