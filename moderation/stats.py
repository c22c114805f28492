"""Hourly stats for the admin's dashboard. The relay counts new rows, so the page only reads."""

import time
from collections import defaultdict
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Min
from django.db.models.functions import Now
from django.utils import timezone

from core import sql
from idgen import Snowflake
from moderation.models import Reading
from outbox.models import Job
from outbox.subscriptions import FANOUT
from tweets.store.stats import CREATION_TIMES

KEPT_FOR = timedelta(days=15)
ROWS_A_RUN = 10_000
# A row that commits later than this after its id was drawn is not counted.
SETTLE_MS = 2_000

_SOURCES = {
    "tweets": f"({CREATION_TIMES}) tweet",
    "sign-ups": "accounts_user",
    "reports": "moderation_report",
}
_TRY_LOCK = "SELECT pg_try_advisory_xact_lock(hashtext('moderation.readings'))"
_COUNT = """
    INSERT INTO moderation_reading AS reading (metric, hour, value, counted_to)
    SELECT %(metric)s, date_trunc('hour', created_at), count(*), max(id) FROM (
        SELECT id, created_at FROM {source}
        WHERE id < %(ceiling)s AND id > (
            SELECT greatest(max(counted_to), %(floor)s) FROM moderation_reading
            WHERE metric = %(metric)s
        )
        ORDER BY id LIMIT %(limit)s
    ) fresh GROUP BY 2
    ON CONFLICT (metric, hour) DO UPDATE
    SET value = reading.value + excluded.value, counted_to = excluded.counted_to
"""
_WORST_LAG = """
    INSERT INTO moderation_reading AS reading (metric, hour, value, counted_to)
    VALUES ('lag', date_trunc('hour', now()), %(lag)s, 0)
    ON CONFLICT (metric, hour) DO UPDATE SET value = excluded.value
    WHERE excluded.value > reading.value
"""


def take() -> None:
    """Add the rows created since the last run, and record the fan-out lag."""
    now_ms = time.time_ns() // 1_000_000
    ceiling = int(Snowflake(now_ms - SETTLE_MS))
    floor = int(Snowflake(now_ms - int(KEPT_FOR.total_seconds()) * 1000))
    with transaction.atomic():
        if sql.column(_TRY_LOCK) != [True]:
            return
        for metric, source in _SOURCES.items():
            count = _COUNT.format(source=source)
            sql.execute(count, metric=metric, floor=floor, ceiling=ceiling, limit=ROWS_A_RUN)
        sql.execute(_WORST_LAG, lag=fanout_lag())
        Reading.objects.filter(counted_to__lt=floor, hour__lt=Now() - KEPT_FOR).delete()


def fanout_lag() -> float:
    """For how many seconds the oldest unfinished fan-out has been waiting."""
    waiting = Job.objects.filter(parked_at=None, queue=FANOUT.name)
    oldest = waiting.aggregate(at=Min("created_at"))["at"]
    return max(0.0, (timezone.now() - oldest).total_seconds()) if oldest else 0.0


def history() -> dict[str, dict[datetime, float]]:
    """Each metric's value for each hour that has one."""
    found: dict[str, dict[datetime, float]] = defaultdict(dict)
    for metric, hour, value in Reading.objects.values_list("metric", "hour", "value"):
        found[metric][hour] = value
    return found
