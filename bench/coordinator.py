"""How much of a sharded site's data, and of the work of its writes, stays on the coordinator."""

import random
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from bench import footprint, load
from bench.figures import Figure, milliseconds, ratios
from bench.site import Site
from tests.scale.citus import Cluster, Node

ROUNDS = 3
WRITES = 200
STEADY_RATE = 25  # A second: Celery keeps up.
BURST_CLIENTS = 4  # It does not, so jobs wait and are given back.
IDLE_SECONDS = 4
LARGEST_TABLES = 5

Send = Callable[[Site, list[bytes]], None]

_SIZES = """
    SELECT relname, pg_total_relation_size(oid) FROM pg_class
    WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace ORDER BY 2 DESC
"""
_SIZE_OF_SHARDS = """
    SELECT sum(shard_size)::bigint FROM citus_shards WHERE citus_table_type = 'distributed'
"""
# Without images of whole pages, whose number depends on how long ago the last checkpoint was.
_WAL_BYTES = "SELECT sum(record_size)::bigint FROM pg_get_wal_stats(%s, %s)"
_ROWS_BY_FILE = """
    SELECT relfilenode, count(*) FROM pg_get_wal_block_info(%s, %s, false)
    WHERE resource_manager = 'Heap' AND block_id = 0 AND record_type ~ 'INSERT|UPDATE|DELETE'
    GROUP BY 1
"""


class Work(NamedTuple):
    """What one server did for each write."""

    cpu_ms: float
    wal_bytes: float
    rows: Counter[str]  # Inserted, updated or deleted, by table. For all the writes together.


class CpuMeter:
    """What servers spend beyond their idle share. Each is known by its first process's id."""

    def __init__(self, pids: list[int]) -> None:
        self._pids = pids
        used, seconds = self._during(partial(time.sleep, IDLE_SECONDS))
        self._idle = {pid: used[pid] / seconds for pid in pids}

    def ms_a_write(self, write: Callable[[], None]) -> dict[int, float]:
        used, seconds = self._during(write)
        return {pid: (used[pid] - self._idle[pid] * seconds) * 1000 / WRITES for pid in used}

    def _during(self, action: Callable[[], None]) -> tuple[dict[int, float], float]:
        before = {pid: footprint.family_cpu_seconds(pid) for pid in self._pids}
        seconds = milliseconds(action) / 1000
        return {pid: footprint.family_cpu_seconds(pid) - before[pid] for pid in before}, seconds


def bytes_kept(cluster: Cluster) -> Iterator[Figure]:
    tables = cluster.coordinator.ask(_SIZES)
    kept = sum(size for _, size in tables)
    ((moved,),) = cluster.coordinator.ask(_SIZE_OF_SHARDS)
    yield Figure("Tables and indexes on the workers", [moved / 1e6], "MB")
    yield Figure("Tables and indexes on the coordinator", [kept / 1e6], "MB")
    for name, size in tables[:LARGEST_TABLES]:
        yield Figure(f"Of that, `{name}`", [size / 1e6], "MB")
    yield Figure("The coordinator's share of bytes", [100 * kept / (kept + moved)], "%")


def write_work(cluster: Cluster, site: Site, plain: Site) -> Iterator[Figure]:
    nodes = [cluster.coordinator, *cluster.workers]
    for node in nodes:
        node.ask("CREATE EXTENSION pg_walinspect", database="postgres")
    one_server = int((plain.stack.data_dir / "postgres/postmaster.pid").read_text().split()[0])
    meter = CpuMeter([one_server, *(node.process.pid for node in nodes)])

    def on_shards(send: Send, requests: Callable[[Site], list[bytes]]) -> list[Work]:
        return _work_of(partial(send, site, requests(site)), site, nodes, meter)

    posts, unsharded = [], []
    for _ in range(ROUNDS):
        posts.append(on_shards(_steadily, _posts))
        unsharded.append(meter.ms_a_write(partial(_steadily, plain, _posts(plain)))[one_server])
    yield from _figures("Post", posts)
    yield Figure("Post, CPU on plain Postgres", unsharded, "ms")
    kept = [coordinator.cpu_ms for coordinator, *_ in posts]
    yield Figure("Post, CPU on the coordinator ÷ on plain Postgres", ratios(kept, unsharded), "")
    yield from _figures("Like", [on_shards(_steadily, _likes) for _ in range(ROUNDS)])
    yield from _figures("Post in a burst", [on_shards(_at_once, _posts) for _ in range(ROUNDS)])


def _steadily(site: Site, requests: list[bytes]) -> None:
    load.steady(site.port, requests, STEADY_RATE)
    site.drain()


def _at_once(site: Site, requests: list[bytes]) -> None:
    load.all_of(site.port, requests, connections=BURST_CLIENTS)
    site.drain()


def _posts(site: Site) -> list[bytes]:
    body = {"text": "A tweet of a usual sort, with neither a hashtag nor a mention, nor a picture."}
    authors = random.sample(site.readers, WRITES)
    return [site.request(name, "POST", "/v1/tweets", body) for name in authors]


def _likes(site: Site) -> list[bytes]:
    """Of tweets on the readers' first pages, none of them liked already."""
    requests = []
    for name in random.sample(site.readers, len(site.readers)):
        page = site.call(name, "GET", "/v1/timeline/home")["data"]
        if new := [each["id"] for each in page if not (each["liked"] or each["retweet_of"])]:
            requests.append(site.request(name, "POST", f"/v1/tweets/{random.choice(new)}/like"))
        if len(requests) == WRITES:
            return requests
    raise load.WrongAnswer("The readers' homes hold too few tweets to like.")


def _work_of(
    write: Callable[[], None], site: Site, nodes: list[Node], meter: CpuMeter
) -> list[Work]:
    def clean_up() -> None:
        """Citus deletes its records of two-phase commits only once a minute."""
        site.db.execute("SELECT recover_prepared_transactions()")

    def write_and_clean_up() -> None:
        write()
        clean_up()

    clean_up()
    starts = {node: _wal_end(node) for node in nodes}
    cpu_ms = meter.ms_a_write(write_and_clean_up)
    spans = {node: (start, _wal_end(node)) for node, start in starts.items()}
    return [
        Work(
            cpu_ms=cpu_ms[node.process.pid],
            wal_bytes=node.ask(_WAL_BYTES, *span, database="postgres")[0][0] / WRITES,
            rows=_rows(node, span),
        )
        for node, span in spans.items()
    ]


def _wal_end(node: Node) -> str:
    """After a commit that waits for the disk, as only what has been flushed can be read back."""
    node.ask("SELECT pg_logical_emit_message(true, 'bench', '')", database="postgres")
    return node.ask("SELECT pg_current_wal_flush_lsn()::text", database="postgres")[0][0]


def _rows(node: Node, span: tuple[str, str]) -> Counter[str]:
    rows = Counter[str]()
    for file, count in node.ask(_ROWS_BY_FILE, *span, database="postgres"):
        rows[node.ask("SELECT pg_filenode_relation(0, %s::oid)::text", file)[0][0]] += count
    return rows


def _figures(name: str, rounds: list[list[Work]]) -> Iterator[Figure]:
    yield from _shares(f"{name}, CPU", "ms", rounds, lambda work: work.cpu_ms)
    yield from _shares(f"{name}, WAL", "bytes", rounds, lambda work: work.wal_bytes)
    yield from _shares(f"{name}, rows", "", rounds, lambda work: work.rows.total() / WRITES)
    for table, count in rounds[-1][0].rows.most_common():
        if count >= WRITES / 10:
            samples = [kept.rows[table] / WRITES for kept, *_ in rounds]
            yield Figure(f"{name}, rows of `{table}`", samples, "")


def _shares(
    name: str, unit: str, rounds: list[list[Work]], amount: Callable[[Work], float]
) -> Iterator[Figure]:
    kept = [amount(coordinator) for coordinator, *_ in rounds]
    moved = [sum(map(amount, workers)) for _, *workers in rounds]
    yield Figure(f"{name} on the coordinator", kept, unit)
    yield Figure(f"{name} on the workers", moved, unit)
    shares = [100 * a / (a + b) for a, b in zip(kept, moved, strict=True)]
    yield Figure(f"{name}: the coordinator's share", shares, "%")
