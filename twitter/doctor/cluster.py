"""Checks of the Citus cluster, if the tweets are sharded."""

from collections.abc import Iterator

from core import shards, sql
from core.postgres import citus
from tweets.store import layout, stats
from twitter.doctor.findings import Finding, advise, require
from twitter.doctor.postgres import SAMPLE
from twitter.sharding import cluster

_STATE = """
    SELECT json_build_array(
        current_setting('fsync') = 'on' AND current_setting('synchronous_commit') <> 'off',
        current_setting('wal_level') = 'logical',
        (SELECT count(*) FROM pg_prepared_xacts
         WHERE database = current_database() AND prepared < now() - interval '2 minutes'),
        (SELECT extversion FROM pg_extension WHERE extname = 'citus')
    )
"""
_OF_WORKERS = """
    SELECT nodename, nodeport, CASE WHEN success THEN result::json END, result
    FROM run_command_on_workers(%(query)s)
"""
_VERSION = "SELECT extversion FROM pg_extension WHERE extname = 'citus'"
_UNPROBED = f"""
    SELECT count(*) - (SELECT count(*) FROM {citus.PROBE}) FROM pg_dist_shard
    WHERE logicalrelid = '{citus.PROBE}'::regclass
"""


def workers() -> Iterator[Finding]:
    if not shards.are_on():
        return
    (ours,) = sql.column(_VERSION)
    for host, port, state, error in sql.rows(_OF_WORKERS, query=_STATE):
        name = f"The worker at {cluster.Worker(host, port)}"
        if state is None:
            yield Finding("FAIL", f"{name} does not answer: {error}", "Start it, or its standby.")
            continue
        is_durable, can_move, stuck, version = state
        yield require(
            version == ours,
            f"{name} has Citus {version}",
            f"Give it the coordinator's, {ours}, and run ALTER EXTENSION citus UPDATE.",
        )
        yield require(
            is_durable,
            f"{name} {'commits' if is_durable else 'does not commit'} to the disk",
            "Turn fsync and synchronous_commit on, or a crash loses acknowledged writes.",
        )
        yield advise(
            can_move,
            f"{name} {'can' if can_move else 'cannot'} give shards away while it takes writes",
            "Set its wal_level to logical.",
        )
        yield require(
            not stuck,
            f"{name} has {stuck} commits that are half done",
            "Jobs wait for them. Run SELECT recover_prepared_transactions() on the coordinator.",
        )


def shard_placement() -> Iterator[Finding]:
    if not shards.are_on():
        return
    counts = [share.shards for share in cluster.shares(sql.database().connection).values()]
    yield advise(
        max(counts) - min(counts) <= max(1, max(counts) // 2),
        f"The workers have {', '.join(map(str, counts))} shards",
        "Run SELECT citus_rebalance_start() on the coordinator.",
    )
    unprobed = sql.column(_UNPROBED)[0]
    yield require(
        not unprobed, f"Shards that Twite does not watch: {unprobed}", "Run `twite shard`."
    )
    sample = list(stats.ids(SAMPLE))
    wrong = layout.count_miscopied(sample)
    yield require(
        not wrong,
        f"The copies by author and conversation differ in {wrong:,} of {len(sample):,} tweets",
        "Restore a backup, and run `twite shard`, which makes them afresh.",
    )
