"""Checks of Postgres, and of what it holds."""

import time
from collections.abc import Callable, Collection, Iterator
from itertools import islice

from django.conf import settings
from django.db import connection, transaction

from accounts.graph.counts import recount_follows
from accounts.models import User
from core import sql, tables
from outbox import backlog
from outbox.subscriptions import QUEUES
from tweets.store import counters, stats
from tweets.store.rows import MAX_CLOCK_SKEW
from twitter.doctor.findings import Finding, advise, require
from twitter.management.commands import migrate
from twitter.stack.binaries import POSTGRES_MAJOR

SAMPLE = 500
MOST_FOLLOWERS_SAMPLED = 100_000
_BATCH = 100
_CLIENTS = "SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend'"


def server() -> Iterator[Finding]:
    major = int(_setting("server_version_num")) // 10_000
    yield require(
        major >= int(POSTGRES_MAJOR),
        f"PostgreSQL is version {major}",
        f"Upgrade it to {POSTGRES_MAJOR} or newer.",
    )
    if not settings.IS_SECOND_REGION:
        (is_standby,) = sql.column("SELECT pg_is_in_recovery()")
        is_read_only = is_standby or _setting("default_transaction_read_only") == "on"
        yield require(
            not is_read_only,
            f"Postgres {'only reads' if is_read_only else 'takes writes'}",
            "Point DATABASE_URL at the primary, or promote this server.",
        )
    risks = [name for name in ("fsync", "synchronous_commit") if _setting(name) == "off"]
    yield require(
        not risks,
        f"Postgres has {' and '.join(risks)} off" if risks else "Postgres commits to the disk",
        "Turn that on, or a crash loses acknowledged writes.",
    )
    yield advise(
        _setting("jit") == "off",
        f"Postgres has jit {_setting('jit')}",
        "Compiling takes longer than Twite's queries: ALTER SYSTEM SET jit = off, and reload.",
    )
    idle_timeout = _setting("idle_in_transaction_session_timeout")
    yield advise(
        idle_timeout != "0",
        f"Postgres has idle_in_transaction_session_timeout {idle_timeout}",
        "A host that hangs would keep its locks, and stall the others: "
        "ALTER ROLE CURRENT_USER SET idle_in_transaction_session_timeout = '20s'.",
    )
    (used,), limit = sql.column(_CLIENTS), int(_setting("max_connections"))
    yield advise(
        used <= 0.8 * limit,
        f"Postgres has {used} of {limit} connections in use",
        "Raise max_connections, or put PgBouncer in front.",
    )


def clock() -> Iterator[Finding]:
    before = time.time()
    (theirs,) = sql.column("SELECT extract(epoch FROM clock_timestamp())::float")
    # Only what the round trip cannot explain.
    gap = max(before - theirs, theirs - time.time(), 0)
    yield require(
        gap <= MAX_CLOCK_SKEW.total_seconds() / 2,
        f"This host's clock is {gap:.2f} s from that of Postgres",
        f"Run NTP on every host. Posting needs them within {MAX_CLOCK_SKEW.total_seconds():g} s.",
    )


def migrations() -> Iterator[Finding]:
    plan = migrate.pending()
    yield require(
        not plan,
        f"Migrations pending: {len(plan)}" + (f", from {plan[0][0]}" if plan else ""),
        "Run `twite restart`, or `twite migrate`.",
    )
    invalid = sql.column("SELECT indexrelid::regclass::text FROM pg_index WHERE NOT indisvalid")
    yield require(
        not invalid,
        f"Half-built indexes: {', '.join(invalid) or 'none'}",
        "Unless it is being built now, DROP INDEX CONCURRENTLY it and run `twite migrate`.",
    )


def outbox() -> Iterator[Finding]:
    queues = backlog.by_queue()
    for queue in QUEUES:
        state = queues[queue.name]
        yield require(
            state.lag_seconds <= queue.late_after,
            f"The {queue.name} queue is {state.lag_seconds:.0f} s behind ({state.pending:,} jobs)",
            "See that the relay and this queue's workers run. If they do, add workers.",
        )
    parked = sum(state.parked for state in queues.values())
    yield require(
        not parked,
        f"Parked jobs: {parked:,}",
        "`twite outbox` shows why. Mend that, then run `twite outbox --retry`.",
    )


def counts(*, everything: bool = False) -> Iterator[Finding]:
    users, sample = User.objects.all(), None if everything else SAMPLE
    if not everything:
        users = users.filter(follower_count__lte=MOST_FOLLOWERS_SAMPLED)
    for what, ids, recount in (
        ("Follow counts", tables.ids(users, sample), recount_follows),
        ("Accounts' tweet counts", tables.ids(users, sample), counters.recount_authors),
        ("Tweets' counts", stats.ids(sample), counters.recount),
    ):
        seen = wrong = 0
        while batch := list(islice(ids, _BATCH)):
            seen += len(batch)
            wrong += _count_wrong(recount, batch)
        text = f"{what} differ from the rows in {wrong:,} of {seen:,} checked"
        yield require(not wrong, text, "Run `twite recount`.")


def is_pooled() -> bool:
    """A pooler makes up the process id that it tells a client."""
    return sql.column("SELECT pg_backend_pid()") != [connection.connection.info.backend_pid]


def _count_wrong(recount: Callable[[Collection[int]], int], ids: list[int]) -> int:
    """What a recount would correct. It is rolled back, so the doctor changes nothing."""
    with transaction.atomic():
        sql.execute("SET LOCAL statement_timeout = '30s'")
        wrong = recount(ids)
        transaction.set_rollback(True)
    return wrong


def _setting(name: str) -> str:
    return str(sql.column("SELECT current_setting(%(name)s)", name=name)[0])
