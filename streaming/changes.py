"""The site's changes as one sequence, read from the tables that hold them.

Each has a Snowflake. Ids are drawn before their commits, which come in another order, so only what
lies below the horizon is complete.
"""

from collections.abc import Iterable
from datetime import datetime
from operator import attrgetter

import msgspec

from accounts.cache import Viewer
from core import releases, sql
from core.paging.bounds import Page
from core.times import to_unix_ms
from idgen import Snowflake
from idgen.snowflake import EPOCH_MS
from notifications.models import State, Type
from outbox import progress
from timelines.home import Home
from timelines.horizon import MARGIN
from tweets.store import candidates, revisions

PAGE = 50
_REVISIONS_A_PAGE = 200  # They are everyone's, so most concern other readers.

_NOTIFIED = f"""
    SELECT id, recipient_id FROM notifications_notification
    WHERE id > %(above)s AND state = {State.STANDING} ORDER BY id
"""
_NOTIFIED_ONE = f"""
    SELECT id FROM unnest(%(types)s::text[]) wanted, LATERAL (
        SELECT id FROM notifications_notification
        WHERE recipient_id = %(user)s AND state = {State.STANDING} AND type = ANY(ARRAY[wanted])
            AND id > %(above)s
        ORDER BY type, id LIMIT %(count)s
    ) found
    ORDER BY id LIMIT %(count)s
"""


class Change(msgspec.Struct, frozen=True, gc=False):
    id: int


class Posted(Change, frozen=True):
    """Its id is the tweet's."""


class Revised(Change, frozen=True):
    """Edited, deleted or moderated: the tweet's present state says which."""

    tweet_id: int
    tags: list[int]
    mentioned: list[int]


class Notified(Change, frozen=True):
    """Its id is the notification's."""

    recipient_id: int


class Upgraded(Change, frozen=True):
    """An older release has stopped. It kept no revisions, so some before this are missing."""


def id_at(moment: datetime) -> int:
    return int(Snowflake(max(to_unix_ms(moment), EPOCH_MS)))


def horizon() -> int:
    """Every change up to this id has committed, or never will."""
    return id_at(progress.committed_until() - MARGIN)


def upgrades() -> list[Upgraded]:
    return [Upgraded(id_at(moment)) for moment in releases.departures()]


def after(above: int, known: Iterable[Upgraded]) -> list[Change]:
    """Everyone's, oldest first."""
    # Revisions first, so that a tweet is never found later than its delete.
    found: list[Change] = [Revised(*row) for row in revisions.after(above)]
    found += map(Posted, candidates.posted_after(above))
    found += [Notified(*row) for row in sql.rows(_NOTIFIED, above=above)]
    found += [each for each in known if each.id > above]
    return sorted(found, key=attrgetter("id"))


def page_for(viewer: Viewer, above: int, known: Iterable[Upgraded]) -> Page[Change, int]:
    """The first that may concern one reader's home or notifications, oldest first."""
    revised = [Revised(*row) for row in revisions.after(above, _REVISIONS_A_PAGE)]
    posted = Home(viewer).oldest(above, PAGE)
    notified = sql.column(_NOTIFIED_ONE, user=viewer.id, types=Type.values, above=above, count=PAGE)
    ends = [each.id for each in revised[_REVISIONS_A_PAGE - 1 :]]
    end = min([*ends, *posted[PAGE - 1 :], *notified[PAGE - 1 :]], default=None)
    found: list[Change] = [*revised, *map(Posted, posted), *known]
    found += [Notified(each, viewer.id) for each in notified]
    complete = [each for each in found if above < each.id <= (end or each.id)]
    return Page(sorted(complete, key=attrgetter("id")), end)
