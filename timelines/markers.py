"""How far apps say that a user has read. The last marker saved wins, even if it is older."""

from collections.abc import Collection

from accounts.events import AccountDeleted
from core import sql
from timelines.models import Marker

TIMELINES = ("home", "notifications")

_SAVE = """
    INSERT INTO timelines_marker AS old (user_id, timeline, last_read_id, version, updated_at)
    VALUES (%(user)s, %(timeline)s, %(id)s, 1, now())
    ON CONFLICT (user_id, timeline) DO UPDATE
    SET last_read_id = excluded.last_read_id, version = old.version + 1, updated_at = now()
"""


def save(user_id: int, timeline: str, last_read_id: int) -> None:
    sql.execute(_SAVE, user=user_id, timeline=timeline, id=last_read_id)


def of(user_id: int, timelines: Collection[str]) -> list[Marker]:
    return list(Marker.objects.filter(user_id=user_id, timeline__in=timelines))


def erase(event: AccountDeleted) -> None:
    Marker.objects.filter(user_id=event.user_id).delete()
