"""Notifications in groups: the likes of one tweet, its retweets, or follows, within half a day."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import NamedTuple

from accounts.cache import Profile, Viewer
from core import sql
from core.errors import not_found
from core.paging.bounds import TOP, Bounds, Page
from notifications import inbox
from notifications.inbox import Selection, ShownNotification
from notifications.models import Notification, State, Type
from notifications.rules import Candidate, Filter

GROUPABLE = frozenset({Type.LIKE, Type.RETWEET, Type.FOLLOW})
SAMPLE_SIZE = 8
MAX_COUNTED = 10_000  # Of one type in one period.
REFILLS = (500, 500)

# Periods are fixed ranges of ids, so a group's key follows from any member and is never stored.
_IDS_A_PERIOD = (12 * 3600 * 1000) << 22
_GROUP_KEY = re.compile(rf"({'|'.join(GROUPABLE)})-([0-9]{{1,19}})-([0-9]{{1,5}})")
_SINGLE_KEY = re.compile(r"ungrouped-([0-9]{1,19})")

_TOTALS = """
    SELECT wanted.type, coalesce(tweet_id, 0), period, count(*),
        (array_agg(actor_id ORDER BY id DESC))[:%(sample)s]
    FROM unnest(%(types)s::text[], %(periods)s::bigint[]) wanted(type, period),
        unnest(%(states)s::smallint[]) shown(state), LATERAL (
        SELECT id, tweet_id, actor_id FROM notifications_notification
        WHERE recipient_id = %(user)s AND state = shown.state AND type = wanted.type
            AND id >= period * %(span)s AND id < (period + 1) * %(span)s
            AND id > %(cleared)s AND id <= %(newest)s
        ORDER BY id DESC LIMIT %(most)s
    ) member
    WHERE actor_id <> ALL(%(hidden)s::bigint[])
    GROUP BY 1, 2, 3
"""


class _Place(NamedTuple):
    type: str
    tweet_id: int  # 0 for follows.
    period: int

    @property
    def key(self) -> str:
        return "-".join(map(str, self))


@dataclass(slots=True)
class Group:
    key: str
    members: list[ShownNotification]  # Those in this page, newest first.
    count: int  # With the older ones that are not in this page.
    sample: list[Profile]  # The latest actors, newest first.


def page(
    viewer: Viewer, bounds: Bounds, selection: Selection, grouped: Collection[Type]
) -> Page[Group, int]:
    """Up to `bounds.limit` groups, newest first. A group may go on in the next page."""
    members: dict[str, list[ShownNotification]] = {}
    ids: list[int] = []
    rest: int | None = bounds.start
    for size in (2 * bounds.limit, *REFILLS):
        if rest is None:
            break
        part = replace(bounds, above=rest) if bounds.from_oldest else replace(bounds, below=rest)
        found = inbox.select(viewer, replace(part, limit=size), selection)
        for each in found.items:
            key = key_of(each, grouped)
            if key not in members and len(members) == bounds.limit:
                return Page(_groups(viewer, members, selection), ids[-1], ids)
            members.setdefault(key, []).append(each)
            ids.append(each.id)
        if (rest := found.next) is not None:
            ids.append(rest)
    return Page(_groups(viewer, members, selection), rest, ids)


def get(viewer: Viewer, key: str) -> Group:
    if found := members_of(viewer, key, Bounds(limit=SAMPLE_SIZE)).items:
        return _groups(viewer, {key: found}, Selection(states=inbox.LISTED_OR_FILTERED))[0]
    raise not_found("notification")


def members_of(viewer: Viewer, key: str, bounds: Bounds) -> Page[ShownNotification, int]:
    lowest, highest, selection = _parse(key)
    above, below = max(bounds.above, lowest - 1), min(bounds.below, highest + 1)
    return inbox.select(viewer, replace(bounds, above=above, below=below), selection)


def dismiss(viewer: Viewer, key: str) -> None:
    lowest, highest, selection = _parse(key)
    rows = Notification.objects.filter(
        recipient_id=viewer.id,
        state__in=selection.states,
        type__in=selection.types,
        id__range=(lowest, highest),
    )
    if selection.tweet_id:
        rows = rows.filter(tweet_id=selection.tweet_id)
    rows.update(state=State.DISMISSED)


def unread_count(viewer: Viewer, selection: Selection, grouped: Collection[Type]) -> int:
    unread = inbox.unread(viewer, selection)
    return len({_key(each.id, each.type, each.tweet_id, grouped) for each in unread})


def key_of(shown: ShownNotification, grouped: Collection[Type] = GROUPABLE) -> str:
    return _key(shown.id, shown.type, shown.tweet.tweet.id if shown.tweet else None, grouped)


def unrounded(viewer: Viewer, number: int) -> int:
    """The id that an app meant by this number, if JavaScript has rounded it.

    A group gives its newest id as a JSON number, and web apps send that back as their marker.
    """
    if Decimal(repr(float(number))) != number:  # JavaScript prints a number as `repr` does.
        return number
    step = int(math.ulp(number))
    near = Notification.objects.filter(
        recipient_id=viewer.id, id__range=(number - step, min(number + step, TOP))
    )
    alike = [each for each in near.values_list("id", flat=True) if float(each) == float(number)]
    return max(alike, default=number) if number not in alike else number


def _key(notification_id: int, kind: str, tweet_id: int | None, grouped: Collection[Type]) -> str:
    if kind in grouped and kind in GROUPABLE:
        return _Place(kind, tweet_id or 0, notification_id // _IDS_A_PERIOD).key
    return f"ungrouped-{notification_id}"


def _place(key: str) -> _Place | None:
    match = _GROUP_KEY.fullmatch(key)
    return _Place(match[1], int(match[2]), int(match[3])) if match else None


def _parse(key: str) -> tuple[int, int, Selection]:
    """The group's lowest and highest possible ids, and what else its members have in common."""
    selection = Selection(states=inbox.LISTED_OR_FILTERED)
    if (single := _SINGLE_KEY.fullmatch(key)) and int(single[1]) < TOP:
        return int(single[1]), int(single[1]), selection
    place = _place(key)
    if place is None or (place.type == Type.FOLLOW) != (place.tweet_id == 0):
        raise not_found("notification")
    end = (place.period + 1) * _IDS_A_PERIOD
    if max(end, place.tweet_id) >= TOP:
        raise not_found("notification")
    selection = replace(selection, types={Type(place.type)}, tweet_id=place.tweet_id or None)
    return end - _IDS_A_PERIOD, end - 1, selection


def _groups(
    viewer: Viewer, members: dict[str, list[ShownNotification]], selection: Selection
) -> list[Group]:
    groups = []
    for key, found in members.items():
        found.sort(key=lambda each: each.id, reverse=True)
        actors = [each.actor for each in found if each.actor]
        groups.append(Group(key, found, len(found), actors[:SAMPLE_SIZE]))
    groups.sort(key=lambda group: group.members[0].id, reverse=True)
    if selection.actor_id is None:
        _add_older_members(viewer, groups, selection)
    return groups


def _add_older_members(viewer: Viewer, groups: Sequence[Group], selection: Selection) -> None:
    """In one query. Past the sample, only mutes and blocks are taken off the count."""
    places = {place: group for group in groups if (place := _place(group.key))}
    if not places:
        return
    types, periods = zip(*{(place.type, place.period) for place in places}, strict=True)
    rows = sql.rows(
        _TOTALS,
        user=viewer.id,
        types=types,
        periods=periods,
        states=[state.value for state in selection.states],
        span=_IDS_A_PERIOD,
        cleared=inbox.position(viewer).cleared_up_to,
        newest=groups[0].members[0].id,
        hidden=viewer.blocks | {i for i in viewer.muting if viewer.mutes(i, in_notifications=True)},
        most=MAX_COUNTED,
        sample=2 * SAMPLE_SIZE,
    )
    totals = {place: row[3:] for row in rows if (place := _Place(*row[:3])) in places}
    latest = {
        place: [Candidate(0, place.type, actor_id, None) for actor_id in actor_ids]
        for place, (_, actor_ids) in totals.items()
    }
    rules = Filter(viewer)
    passed = set(rules.passed([each for found in latest.values() for each in found]))
    for place, found in latest.items():
        group = places[place]
        actors = [actor for each in found if each in passed and (actor := rules.actor(each))]
        group.count = max(group.count, totals[place][0] - (len(found) - len(actors)))
        group.sample = max(actors[:SAMPLE_SIZE], group.sample, key=len)
