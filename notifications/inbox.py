"""An account's own notifications: listing, counting, marking read and dismissing."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import msgspec
from django.db.models import F, Value
from django.db.models.functions import Greatest, Least

from accounts.cache import Profile, Viewer
from core import sql
from core.errors import not_found
from core.paging import cursors
from core.paging.cursors import TOP, Page, PageRequest
from core.times import rfc3339
from idgen import Snowflake
from notifications.models import Inbox, Notification, State, Type
from notifications.rules import Action, Candidate, Screen
from tweets.hydration import ShownTweet

ALL_TYPES = frozenset(Type)
MAX_UNREAD = 1_000
# A scan takes this many more than it needs, for those that turn out to be hidden, then refills.
SPARE = 20
REFILL_SIZE = 1_000
MAX_REFILLS = 2

_CURSOR = "notifications"
# A range of the index for each type, so that a rare type costs no more than a common one.
_CANDIDATES = """
    SELECT found.* FROM unnest(%(types)s::text[]) wanted(type), LATERAL (
        SELECT id, type, actor_id, tweet_id, action::text FROM notifications_notification
        WHERE recipient_id = %(user)s AND state = %(standing)s AND type = ANY(ARRAY[wanted.type])
            AND id > %(above)s AND id < %(below)s
        ORDER BY type {order}, id {order} LIMIT %(limit)s
    ) found
    ORDER BY id {order} LIMIT %(limit)s
"""


@dataclass(frozen=True, slots=True)
class ShownNotification:
    id: int
    type: Type
    created_at: str
    read: bool
    actor: Profile | None
    tweet: ShownTweet | None
    action: Action | None


@dataclass(frozen=True, slots=True)
class Stretch:
    items: list[ShownNotification]  # Newest first, whichever way they were looked for.
    # The bound from which to go on, or None at the end. A stretch may be short and still have one.
    resume_at: int | None


def page(
    viewer: Viewer, request: PageRequest, types: Collection[Type] = ALL_TYPES
) -> Page[ShownNotification]:
    found = between(viewer, below=request.before(_CURSOR), limit=request.limit, types=types)
    return Page(found.items, cursors.encode(_CURSOR, found.resume_at) if found.resume_at else None)


def between(
    viewer: Viewer,
    *,
    above: int = 0,
    below: int = TOP,
    limit: int,
    types: Collection[Type] = ALL_TYPES,
    from_oldest: bool = False,
) -> Stretch:
    """The newest, or the oldest, `limit` of those with ids strictly between the bounds."""
    read_up_to, cleared_up_to = _marks(viewer)
    screen = Screen(viewer)
    above = max(above, cleared_up_to)
    found, resume_at = _scan(viewer, screen, types, above, below, limit, from_oldest)
    found.sort(key=lambda each: each.id, reverse=True)
    return Stretch(_show(screen, found, read_up_to), resume_at)


def get(viewer: Viewer, notification_id: int) -> ShownNotification:
    bounds = notification_id - 1, min(notification_id + 1, TOP)
    for shown in between(viewer, above=bounds[0], below=bounds[1], limit=1).items:
        return shown
    raise not_found("notification")


def unread_count(viewer: Viewer, types: Collection[Type] = ALL_TYPES) -> int:
    """By the same scan as the list, so that the two agree."""
    found, _ = _scan(viewer, Screen(viewer), types, max(_marks(viewer)), TOP, MAX_UNREAD)
    return len(found)


def mark_read(viewer: Viewer, up_to: int = TOP) -> None:
    """Never un-reads, and never reaches past what has been delivered."""
    reach = Least(Value(up_to), "newest_id")
    Inbox.objects.filter(user_id=viewer.id).update(read_up_to=Greatest("read_up_to", reach))


def dismiss(viewer: Viewer, notification_id: int) -> None:
    own = Notification.objects.filter(id=notification_id, recipient_id=viewer.id)
    if not own.update(state=State.DISMISSED):
        raise not_found("notification")


def clear(viewer: Viewer) -> None:
    """Dismiss all that have been delivered, in one step however many they are."""
    Inbox.objects.filter(user_id=viewer.id).update(cleared_up_to=F("newest_id"))


def _marks(viewer: Viewer) -> tuple[int, int]:
    inbox = Inbox.objects.filter(user_id=viewer.id)
    return next(iter(inbox.values_list("read_up_to", "cleared_up_to")), (0, 0))


def _scan(
    viewer: Viewer,
    screen: Screen,
    types: Collection[Type],
    above: int,
    below: int,
    limit: int,
    from_oldest: bool = False,
) -> tuple[list[Candidate], int | None]:
    """Up to `limit` that pass the screen, and the id from which to look for more."""
    found: list[Candidate] = []
    for size in (limit + SPARE, *[REFILL_SIZE] * MAX_REFILLS):
        rows = sql.rows(
            _CANDIDATES.format(order="ASC" if from_oldest else "DESC"),
            user=viewer.id,
            standing=State.STANDING.value,
            types={each.value for each in types},
            above=above,
            below=below,
            limit=size,
        )
        found += screen.passed([_candidate(*row) for row in rows])
        if len(found) > limit:
            return found[:limit], found[limit - 1].id
        if len(rows) < size:
            return found, None
        reached = rows[-1][0]
        above, below = (reached, below) if from_oldest else (above, reached)
    return found, reached


def _candidate(
    row_id: int, kind: str, actor_id: int | None, tweet_id: int | None, stored: str | None
) -> Candidate:
    action = msgspec.json.decode(stored, type=Action) if stored else None
    return Candidate(row_id, kind, actor_id, tweet_id, action)


def _show(screen: Screen, passed: Sequence[Candidate], read_up_to: int) -> list[ShownNotification]:
    return [
        ShownNotification(
            id=each.id,
            type=Type(each.type),
            created_at=rfc3339(Snowflake.from_int(each.id).time),
            read=each.id <= read_up_to,
            actor=screen.actor(each),
            tweet=tweet,
            action=each.action,
        )
        for each, tweet in zip(passed, screen.tweets(passed), strict=True)
    ]
