"""Counting and walking a table that may be too large for one query."""

import random
from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from core import shards, sql

_PAGE = 1000
_ESTIMATE = "SELECT reltuples::bigint FROM pg_class WHERE oid = %(table)s::regclass"
_ESTIMATE_OF_SHARDS = """
    SELECT sum(greatest(0, result::bigint))::bigint FROM run_command_on_shards(
        %(table)s, $$SELECT reltuples::bigint FROM pg_class WHERE oid = '%%s'::regclass$$
    ) WHERE success
"""
_IS_DISTRIBUTED = """
    SELECT FROM pg_dist_partition WHERE logicalrelid = %(table)s::regclass AND partmethod = 'h'
"""


def count(rows: QuerySet[Any], exact_up_to: int) -> int:
    """Past `exact_up_to`, Postgres's estimate for the whole table."""
    if (counted := rows.values("id")[:exact_up_to].count()) < exact_up_to:
        return counted
    table = rows.model._meta.db_table
    is_distributed = shards.are_on() and sql.rows(_IS_DISTRIBUTED, table=table)
    (estimate,) = sql.column(_ESTIMATE_OF_SHARDS if is_distributed else _ESTIMATE, table=table)
    return max(counted, int(estimate or 0))


def ids(rows: QuerySet[Any], sample: int | None = None) -> Iterator[int]:
    """All the ids in order, or else the newest `sample` and as many from a random point."""
    ordered = rows.order_by("id").values_list("id", flat=True)
    if sample is None:
        last = -1
        while page := list(ordered.filter(id__gt=last)[:_PAGE]):
            yield from page
            last = page[-1]
    elif newest := set(ordered.reverse()[:sample]):
        start = random.randint(ordered[0], min(newest))
        yield from sorted(newest.union(ordered.filter(id__gte=start)[:sample]))
