"""What is known of the cluster, and which tables belong on its workers."""

from typing import Any, NamedTuple

import psycopg

from core.postgres import citus
from search.models import Entry
from tweets.store import layout

Database = psycopg.Connection[Any]

# The tables that a single server has too, each with the column by which it is sharded.
TABLES = layout.DISTRIBUTED | {Entry._meta.db_table: "tweet_id"}
# Those that exist only on a cluster.
EXTRA_TABLES = (*layout.COPIES, citus.PROBE, citus.COMMIT_GATE, citus.WAY_BACK)

_HAS_CITUS = "SELECT FROM pg_extension WHERE extname = 'citus'"
_WORKERS = """
    SELECT nodename, nodeport FROM pg_dist_node
    WHERE groupid <> 0 AND isactive AND noderole = 'primary' ORDER BY nodeid
"""
_SHARES = """
    SELECT nodename, nodeport, count(*) FILTER (WHERE table_name = %s::regclass),
        coalesce(sum(shard_size), 0)::bigint
    FROM citus_shards WHERE citus_table_type = 'distributed' GROUP BY 1, 2
"""


class Worker(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


class Share(NamedTuple):
    shards: int = 0  # Of each table.
    size: int = 0  # In bytes, of all of them.


def has_citus(database: Database) -> bool:
    return bool(database.execute(_HAS_CITUS).rowcount)


def workers(database: Database) -> list[Worker]:
    return [Worker(*row) for row in database.execute(_WORKERS)] if has_citus(database) else []


def shares(database: Database) -> dict[Worker, Share]:
    found = {Worker(*row[:2]): Share(*row[2:]) for row in database.execute(_SHARES, [citus.PROBE])}
    return {worker: found.get(worker, Share()) for worker in workers(database)}


def coordinator_size(database: Database) -> int:
    """Of Twite's tables, in bytes."""
    ((size,),) = database.execute("""
        SELECT sum(pg_total_relation_size(oid))::bigint FROM pg_class
        WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace
    """)
    return int(size)
