"""Adding events. Call these in the transaction of the write, after it has taken its locks.

The events of one tweet, like or follow are then stored in the order in which they happened.
"""

from collections.abc import Iterable, Mapping

import msgspec

from core import sql, switches
from eventfeed.models import Type

SWITCH = "event feed"

_INSERT = sql.Prepared(f"""
    INSERT INTO eventfeed_pending (type, data)
    SELECT %(type)s, data FROM jsonb_array_elements(%(events)s::jsonb) data
    WHERE {switches.is_on_sql(SWITCH)}
""")


def record(kind: Type, **ids: int | None) -> None:
    record_many(kind, [ids])


def record_many(kind: Type, events: Iterable[Mapping[str, int | None]]) -> None:
    """Each event is the ids of its objects, by name. Those that are None are left out."""
    if not switches.may_be_on(SWITCH):
        return
    if data := [{name: str(i) for name, i in ids.items() if i is not None} for ids in events]:
        sql.execute(_INSERT, type=kind.value, events=msgspec.json.encode(data).decode())


def record_follows(kind: Type, pairs: Iterable[Iterable[int]]) -> None:
    """Each pair is the follower, and the account followed."""
    record_many(kind, ({"user_id": source, "target_id": target} for source, target in pairs))
