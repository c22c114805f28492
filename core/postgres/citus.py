"""What a connection must do differently once `twite shard` has spread the tables over Citus.

Citus commits on the coordinator first, and then on the workers. In between, and for as long as a
worker that crashed there stays away, a job can be seen while the rows that it is about cannot.
"""

import time
from typing import Any

import psycopg
from psycopg.pq import TransactionStatus

# One row in each shard, so that a query on it reaches every worker.
PROBE = "core_shardprobe"
# Always empty. A write to it makes a commit take two phases, and a lock on it holds commits back.
COMMIT_GATE = "core_commitgate"
# The statements that give a restored backup the constraints of a single server again.
WAY_BACK = "core_unsharding"

IS_SHARDED = f"to_regclass('{PROBE}') IS NOT NULL"
# `twite shard` holds this lock from when it ends all connections until it has committed.
SWITCH_LOCK = "hashtextextended('shards', 0)"
# After which the coordinator gives up on a worker. A request may wait twice, and has 3 s.
CONNECT_SECONDS = 0.9

_PREPARED = f"SELECT unnest(core_prepared(id)) FROM {PROBE}"
_RECOVER_AFTER_SECONDS = 0.2
_WAIT_SECONDS = 2


def is_sharded(opened: psycopg.Connection[Any]) -> bool:
    opened.execute(f"SELECT pg_advisory_xact_lock_shared({SWITCH_LOCK})")
    return opened.execute(f"SELECT {IS_SHARDED}").fetchall() == [(True,)]


def commit(opened: psycopg.Connection[Any]) -> None:
    """Return only when the transaction holds on every server, or raise an outage."""
    warnings: list[object] = []
    note = warnings.append
    opened.add_notice_handler(note)
    try:
        # With one worker and only local tables, Citus would commit each by itself.
        opened.execute("SELECT core_pass_commit_gate()")
        opened.commit()
    except psycopg.InternalError as error:  # How Citus reports a worker that failed to prepare.
        raise psycopg.OperationalError(str(error)) from error
    finally:
        opened.remove_notice_handler(note)
    if warnings:  # All that it says of a worker that failed in the second phase.
        autocommit, opened.autocommit = opened.autocommit, True
        try:
            await_commits(opened)
        finally:
            if not opened.closed:
                opened.autocommit = autocommit


def await_commits(opened: psycopg.Connection[Any]) -> None:
    """Wait until whatever the coordinator has committed so far can be seen on the workers."""
    began = time.monotonic()
    pending = set(opened.execute(_PREPARED))
    while pending:
        waited = time.monotonic() - began
        if waited > _WAIT_SECONDS:
            raise psycopg.OperationalError("A worker has not finished a commit")
        if (
            waited > _RECOVER_AFTER_SECONDS
            and opened.info.transaction_status == TransactionStatus.IDLE
        ):
            # Citus does this by itself, but only once a minute.
            opened.execute("SELECT recover_prepared_transactions()")
        else:
            time.sleep(max(0.002, waited / 2))
        pending.intersection_update(opened.execute(_PREPARED))


def is_a_worker_silent(params: dict[str, Any]) -> bool:
    """One that refuses at once is not: it holds nobody up."""
    began = time.monotonic()
    try:
        with psycopg.connect(**params, autocommit=True) as opened:
            opened.execute(f"SELECT count(*) FROM {PROBE}")
    except psycopg.Error:
        return time.monotonic() - began >= CONNECT_SECONDS
    return False
