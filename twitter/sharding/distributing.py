"""Moving the tables to the workers. It is one transaction, so an interrupted run does nothing."""

from collections.abc import Callable

from psycopg.sql import SQL, Identifier, Literal

from core.postgres import citus
from tweets.store import layout
from twitter.sharding import cluster, constraints
from twitter.sharding.cluster import TABLES, Database
from twitter.stack.errors import StackError

SHARDS_A_WORKER = 4

# Called before each step with its name, and the bytes done and in all.
Report = Callable[[str, int, int], None]

_TRY_LOCK = "SELECT pg_try_advisory_lock(hashtextextended('twite shard', 0))"
_HELPERS = [
    f"CREATE TABLE {citus.PROBE} (id bigint PRIMARY KEY)",
    f"CREATE TABLE {citus.COMMIT_GATE} ()",
    # Its argument makes Citus call it on the workers.
    """CREATE FUNCTION core_prepared(bigint) RETURNS text[] LANGUAGE sql AS $$
        SELECT ARRAY(SELECT gid FROM pg_prepared_xacts WHERE database = current_database())
    $$""",
    f"""CREATE FUNCTION core_pass_commit_gate() RETURNS void LANGUAGE plpgsql AS $$ BEGIN
        IF NOT current_setting('transaction_read_only')::bool THEN
            DELETE FROM {citus.COMMIT_GATE};
        END IF;
    END $$""",
]
_DROP_HELPERS = [
    "DROP FUNCTION core_prepared, core_pass_commit_gate",
    f"DROP TABLE {', '.join([*layout.COPIES, citus.PROBE, citus.COMMIT_GATE])}",
    f"DROP INDEX {', '.join(layout.INDEXES)}",
]
_SETTINGS = {
    "citus.node_connection_timeout": f"{citus.CONNECT_SECONDS}s",
    # Or a backend whose caller has given up on a worker would go on waiting, with its locks.
    "client_connection_check_interval": "1s",
}
_FILL_PROBE = f"""
    INSERT INTO {citus.PROBE} SELECT min(n) FROM generate_series(1::bigint, 100 * %s) n
    GROUP BY get_shard_id_for_distribution_column('{citus.PROBE}', n)
"""
_SHARD_COUNT = f"SELECT count(*) FROM pg_dist_shard WHERE logicalrelid = '{citus.PROBE}'::regclass"
_MAY_RECOVER = "SELECT has_function_privilege('recover_prepared_transactions()', 'EXECUTE')"
# Each connection asks only when it opens whether the tables are sharded.
_END_OTHERS = """
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND usename = current_user AND pid <> pg_backend_pid()
        AND backend_type = 'client backend' AND NOT starts_with(application_name, 'citus')
"""


def distribute(database: Database, report: Report, shards: int | None = None) -> bool:
    """False if it had been done already."""
    count = len(_checked_workers(database))
    if database.execute(_TRY_LOCK).fetchall() != [(True,)]:
        raise StackError("Another `twite shard` is running.")
    is_new = not citus.is_sharded(database)
    with database.transaction():
        database.execute("SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = 0")
        if is_new:
            _distribute(database, report, shards or SHARDS_A_WORKER * count)
        # Also on a repeat, as splitting a shard leaves one of its halves without a row.
        database.execute(f"DELETE FROM {citus.PROBE}")
        database.execute(_FILL_PROBE, database.execute(_SHARD_COUNT).fetchone())
        if is_new:
            database.execute(f"SELECT pg_advisory_xact_lock({citus.SWITCH_LOCK})")
            database.execute(_END_OTHERS)
    if is_new:
        for table in (*TABLES, *layout.COPIES):
            database.execute(f"ANALYZE {table}")
    return is_new


def _checked_workers(database: Database) -> list[cluster.Worker]:
    if not cluster.has_citus(database):
        raise StackError("The database has no Citus. Set a cluster up as docs/shards.md says.")
    if not (workers := cluster.workers(database)):
        raise StackError("The cluster has no worker. Add one with citus_add_node('HOST', PORT).")
    if not database.execute("SELECT FROM pg_dist_node WHERE groupid = 0").rowcount:
        raise StackError("Tell the workers where the coordinator is: citus_set_coordinator_host.")
    if database.execute(_MAY_RECOVER).fetchall() != [(True,)]:
        raise StackError("Grant this role EXECUTE on recover_prepared_transactions().")
    return workers


def _distribute(database: Database, report: Report, shards: int) -> None:
    report("Waiting for writes to end", 0, 1)
    # Accounts first, as posting locks in that order.
    database.execute(f"LOCK TABLE accounts_user, {', '.join(TABLES)}")
    report("Indexing by author and conversation", 0, 1)
    constraints.note_way_back(database, _DROP_HELPERS + constraints.loosen(database))
    for statement in (*_HELPERS, *layout.MAKE_COPIES):
        database.execute(statement)
    for name, definition in layout.INDEXES.items():
        database.execute(f"CREATE INDEX {name} ON {definition}")
    database.execute("SELECT citus_add_local_table_to_metadata(%s)", [citus.COMMIT_GATE])
    database.execute(
        "SELECT create_distributed_table(%s, 'id', shard_count => %s)", [citus.PROBE, shards]
    )
    tables = TABLES | layout.COPIES
    sizes = {table: _size(database, table) for table in tables}
    done = 0
    for table, column in tables.items():
        report(f"Moving {table}", done, sum(sizes.values()))
        database.execute(
            "SELECT create_distributed_table(%s, %s, colocate_with => %s)",
            [table, column, citus.PROBE],
        )
        done += sizes[table]
    for table in tables:
        database.execute("SELECT truncate_local_data_after_distributing_table(%s)", [table])
    ours = Identifier(database.info.dbname)
    for setting, value in _SETTINGS.items():
        database.execute(
            SQL(f"ALTER DATABASE {{}} SET {setting} = {{}}").format(ours, Literal(value))
        )
    report("Committing", done, done)


def _size(database: Database, table: str) -> int:
    ((size,),) = database.execute("SELECT pg_total_relation_size(%s)", [table])
    return int(size)
