"""Whom to follow: the staff's picks, then those whom the viewer's follows follow."""

from enum import StrEnum
from typing import NamedTuple

from accounts import access
from accounts.cache import Profile, Viewer
from accounts.models import FollowRequest
from community.discovery.offers import offered
from community.models import DismissedSuggestion, StaffPick
from core import sql
from tweets.store import recent

MAX_PICKS = 50
MAX_SUGGESTIONS = 80
# The sample: the viewer's newest follows, and the newest of each of theirs.
FOLLOWS_SAMPLED = 100
_CANDIDATES = 200

_FOLLOWED_BY_FOLLOWS = """
    SELECT theirs.target_id, count(*) FROM (
        SELECT target_id FROM accounts_follow WHERE source_id = %(me)s
        ORDER BY id DESC LIMIT %(sample)s
    ) mine
    JOIN accounts_user friend ON friend.id = mine.target_id AND friend.is_active, LATERAL (
        SELECT target_id FROM accounts_follow WHERE source_id = mine.target_id
        ORDER BY id DESC LIMIT %(sample)s
    ) theirs
    WHERE theirs.target_id NOT IN (SELECT unnest(%(known)s::bigint[]))
        AND NOT EXISTS (
            SELECT FROM community_dismissedsuggestion
            WHERE user_id = %(me)s AND target_id = theirs.target_id
        )
    GROUP BY 1 ORDER BY 2 DESC, 1 DESC LIMIT %(count)s
"""


class Source(StrEnum):
    STAFF = "staff"
    FOLLOWS = "follows"
    ACTIVE = "active"


class Suggestion(NamedTuple):
    account: Profile
    source: Source
    followed_by: int = 0  # How many of the sampled follows follow it.


def for_viewer(viewer: Viewer, limit: int) -> list[Suggestion]:
    """A visitor gets only the staff's picks."""
    picks = list(StaffPick.objects.order_by("id").values_list("user_id", flat=True)[:MAX_PICKS])
    counts = _followed_by_follows(viewer)
    return [
        Suggestion(
            each, Source.STAFF if each.id in picks else Source.FOLLOWS, counts.get(each.id, 0)
        )
        for each in _new_to(viewer, [*picks, *counts])[:limit]
    ]


def for_newcomer(viewer: Viewer, limit: int) -> list[Suggestion]:
    """Topped up with those who have posted in public lately, as a new site has no picks."""
    found = for_viewer(viewer, limit)
    if len(found) < limit:
        taken = {each.account.id for each in found} | viewer.following
        authors = [each for each in recent.public_authors() if each not in taken][:_CANDIDATES]
        people = [each for each in _new_to(viewer, authors) if not each.protected]
        found += [Suggestion(each, Source.ACTIVE) for each in people]
    return found[:limit]


def dismiss(viewer: Viewer, user_id: int) -> None:
    """Never suggest this account to the viewer again."""
    dismissal = DismissedSuggestion(user_id=viewer.id, target_id=access.profile(user_id).id)
    DismissedSuggestion.objects.bulk_create([dismissal], ignore_conflicts=True)


def _followed_by_follows(viewer: Viewer) -> dict[int, int]:
    if not viewer.following:
        return {}
    known = {viewer.id, *viewer.following, *viewer.blocks}
    return dict(
        sql.rows(
            _FOLLOWED_BY_FOLLOWS,
            me=viewer.id,
            known=known,
            sample=FOLLOWS_SAMPLED,
            count=_CANDIDATES,
        )
    )


def _new_to(viewer: Viewer, user_ids: list[int]) -> list[Profile]:
    """Without those whom the viewer follows, has asked to follow, or has dismissed."""
    known = {viewer.id, *viewer.following}
    if viewer.id:
        asked = FollowRequest.objects.filter(source_id=viewer.id, target_id__in=user_ids)
        dismissed = DismissedSuggestion.objects.filter(user_id=viewer.id, target_id__in=user_ids)
        for rows in (asked, dismissed):
            known.update(rows.values_list("target_id", flat=True))
    return offered(viewer, [each for each in dict.fromkeys(user_ids) if each not in known])
