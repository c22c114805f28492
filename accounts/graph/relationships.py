"""The follows, requests, blocks, mutes and notes between one account and others, in one query."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from accounts.preferences import expiry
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
    muting_notifications: bool
    mute_expires_at: datetime | None
    # These three are the options of the follow, or of the request for it.
    retweets: bool
    notify: bool
    languages: list[str]
    note: str


_OUT = "EXISTS (SELECT FROM accounts_{} WHERE source_id = %(me)s AND target_id = other)"
_IN = "EXISTS (SELECT FROM accounts_{} WHERE source_id = other AND target_id = %(me)s)"
_RELATIONSHIPS = f"""
    SELECT other, {_OUT.format("follow")}, {_IN.format("follow")},
        {_OUT.format("followrequest")}, {_IN.format("followrequest")},
        {_OUT.format("block")}, {_IN.format("block")}, mute.id IS NOT NULL,
        mute.notifications IS TRUE, mute.expires_at,
        follow.is_asked AND options.retweets IS NOT FALSE, options.notify IS TRUE,
        coalesce(options.languages, '{{}}'), coalesce(note.text, '')
    FROM unnest(%(others)s::bigint[]) WITH ORDINALITY asked(other, position)
    CROSS JOIN LATERAL (
        SELECT {_OUT.format("follow")} OR {_OUT.format("followrequest")} is_asked
    ) follow
    LEFT JOIN accounts_mute mute ON mute.source_id = %(me)s AND mute.target_id = other
        AND (mute.expires_at IS NULL OR mute.expires_at > %(now)s)
    LEFT JOIN preferences_followoptions options
        ON follow.is_asked AND options.user_id = %(me)s AND options.target_id = other
    LEFT JOIN preferences_note note ON note.user_id = %(me)s AND note.target_id = other
    ORDER BY position
"""


def with_one(actor_id: int, other_id: int) -> Relationship:
    return between(actor_id, [other_id])[0]


def between(actor_id: int, other_ids: Sequence[int]) -> list[Relationship]:
    rows = sql.rows(_RELATIONSHIPS, me=actor_id, others=other_ids, now=expiry.now())
    return [Relationship(*row) for row in rows]
