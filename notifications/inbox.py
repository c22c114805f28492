"""An account's own notifications: listing, counting, marking read and dismissing."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

import msgspec
from django.db.models import F, Value
from django.db.models.functions import Greatest, Least

from accounts.cache import Profile, Viewer
from core import sql
from core.errors import not_found
from core.paging.bounds import TOP, Bounds, Page
from core.paging.scan import Budget, Scan
from core.times import rfc3339
from idgen import Snowflake
from notifications.models import Inbox, Notification, State, Type
from notifications.rules import Action, Candidate, Filter
from tweets.hydration import ShownTweet

ALL_TYPES = frozenset(Type)
LISTED_OR_FILTERED = (State.STANDING, State.FILTERED)
MAX_UNREAD = 1_000
BUDGET = Budget(spare=20, refill_size=1_000, max_refills=2)

# A range of the index for each type, so that a rare type costs no more than a common one.
_CANDIDATES = """
    SELECT found.* FROM unnest(%(types)s::text[]) wanted(type),
        unnest(%(states)s::smallint[]) shown(state), LATERAL (
        SELECT id, type, actor_id, tweet_id, action::text FROM notifications_notification
        WHERE recipient_id = %(user)s AND state = shown.state AND type = ANY(ARRAY[wanted.type])
            AND id > %(above)s AND id < %(below)s
            AND (%(actor)s::bigint IS NULL OR actor_id = %(actor)s)
            AND (%(tweet)s::bigint IS NULL OR tweet_id = %(tweet)s)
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
class Selection:
    """Which of an account's notifications are asked for."""

    types: Collection[Type] = ALL_TYPES
    states: Collection[State] = (State.STANDING,)
    actor_id: int | None = None
    tweet_id: int | None = None


class Position(NamedTuple):
    """Every notification up to `newest_id` has committed, and any later one gets a higher id."""

    newest_id: int = 0
    read_up_to: int = 0
    cleared_up_to: int = 0


def page(
    viewer: Viewer, bounds: Bounds, types: Collection[Type] = ALL_TYPES
) -> Page[ShownNotification, int]:
    return select(viewer, bounds, Selection(types))


def poll(
    viewer: Viewer, bounds: Bounds, types: Collection[Type] = ALL_TYPES
) -> tuple[Page[ShownNotification, int], int]:
    """A page, and the id above which a later poll finds all that has come since."""
    reached = position(viewer)  # First: what is delivered after this is in the page or above it.
    found = _select(viewer, bounds, Selection(types), reached)
    return found, max(reached.newest_id, bounds.above, *(each.id for each in found.items))


def select(viewer: Viewer, bounds: Bounds, selection: Selection) -> Page[ShownNotification, int]:
    return _select(viewer, bounds, selection, position(viewer))


def _select(
    viewer: Viewer, bounds: Bounds, selection: Selection, reached: Position
) -> Page[ShownNotification, int]:
    _, read_up_to, cleared_up_to = reached
    rules = Filter(viewer)
    found = _scan(viewer, rules, selection, replace(bounds, above=max(bounds.above, cleared_up_to)))
    shown = [
        ShownNotification(
            id=each.id,
            type=Type(each.type),
            created_at=rfc3339(Snowflake.from_int(each.id).time),
            read=each.id <= read_up_to,
            actor=rules.actor(each),
            tweet=tweet,
            action=each.action,
        )
        for each, tweet in zip(found.items, rules.tweets(found.items), strict=True)
    ]
    return found.with_items(shown)


def get(viewer: Viewer, notification_id: int) -> ShownNotification:
    bounds = Bounds(notification_id - 1, min(notification_id + 1, TOP), limit=1)
    for shown in select(viewer, bounds, Selection(states=LISTED_OR_FILTERED)).items:
        return shown
    raise not_found("notification")


def unread_count(viewer: Viewer, types: Collection[Type] = ALL_TYPES) -> int:
    return len(unread(viewer, Selection(types)))


def unread(viewer: Viewer, selection: Selection, most: int = MAX_UNREAD) -> list[Candidate]:
    """By the same scan as the list, so that the two agree."""
    reached = position(viewer)
    bounds = Bounds(above=max(reached.read_up_to, reached.cleared_up_to), limit=most)
    return _scan(viewer, Filter(viewer), selection, bounds).items


def mark_read(viewer: Viewer, up_to: int = TOP) -> None:
    """The read position never moves back, nor past the newest notification delivered."""
    reach = Least(Value(up_to), "newest_id")
    Inbox.objects.filter(user_id=viewer.id).update(read_up_to=Greatest("read_up_to", reach))


def dismiss(viewer: Viewer, notification_id: int) -> None:
    own = Notification.objects.filter(id=notification_id, recipient_id=viewer.id)
    if not own.update(state=State.DISMISSED):
        raise not_found("notification")


def clear(viewer: Viewer) -> None:
    """Dismiss all that have been delivered, in one step however many they are."""
    Inbox.objects.filter(user_id=viewer.id).update(cleared_up_to=F("newest_id"))


def position(viewer: Viewer) -> Position:
    inbox = Inbox.objects.filter(user_id=viewer.id)
    return Position(*next(iter(inbox.values_list(*Position._fields)), ()))


def _scan(
    viewer: Viewer, rules: Filter, selection: Selection, bounds: Bounds
) -> Page[Candidate, int]:
    def source(after: int, count: int) -> Page[Candidate, int]:
        rows = sql.rows(
            _CANDIDATES.format(order="ASC" if bounds.from_oldest else "DESC"),
            user=viewer.id,
            states={each.value for each in selection.states},
            actor=selection.actor_id,
            tweet=selection.tweet_id,
            types={each.value for each in selection.types},
            above=after if bounds.from_oldest else bounds.above,
            below=bounds.below if bounds.from_oldest else after,
            limit=count,
        )
        batch = [_candidate(*row) for row in rows]
        return Page(batch, batch[-1].id if len(batch) == count else None)

    scan = Scan(source, rules.passed, bounds.start, BUDGET, bounds.limit)
    scan.reach(bounds.limit)  # One more than fits, to tell whether there is another page.
    return bounds.clip(scan.found, lambda each: each.id, scan.next)


def _candidate(
    row_id: int, kind: str, actor_id: int | None, tweet_id: int | None, stored: str | None
) -> Candidate:
    action = msgspec.json.decode(stored, type=Action) if stored else None
    return Candidate(row_id, kind, actor_id, tweet_id, action)
