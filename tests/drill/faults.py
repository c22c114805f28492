"""The faults. Each function returns when its fault has ended, and fails if it never took hold."""

import itertools
import math
import signal
import time
from collections.abc import Callable
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import redis

from tests.drill.client import DrillError
from tests.drill.machine import wait_until_answering
from tests.drill.postgres_away import cut_off_a_host, freeze_postgres
from tests.stack.harness import wait_for
from tests.stack.observe import is_serving
from twitter.stack.processes import living

_FAN_OUT = """
    SELECT attempts > 0 AND (event->>'after_follow_id')::bigint > 0 FROM outbox_job
    WHERE handler LIKE '%%deliver_to_followers' AND event->>'tweet_id' = %s
"""
_BALLAST = bytes(8192)


@dataclass(frozen=True)
class Fault:
    name: str
    title: str
    apply: Callable
    hits_redis: bool = False
    may_refuse: bool = False  # With 503 and Retry-After.
    may_cut: bool = False  # Connections.
    slowest: float = math.inf  # The seconds that a request may take.


def kill_worker(drill):
    """First the pool's processes, with a fan-out half done; later their parent."""
    machine = drill.machine
    with machine.database() as database:
        if not any(_kill_in_fan_out(drill, database) for _ in range(40)):
            raise DrillError("No worker was caught in the middle of a fan-out")
    drill.carry_on()
    parent, *pool = machine.processes("worker")
    machine.end([parent])
    wait_for(lambda: not living(pool))


def _kill_in_fan_out(drill, database):
    for viewer in ("early1", "late1"):
        drill.reader.first_page(viewer)
    pool = drill.machine.processes("worker")[1:]
    tweet = drill.writer.post("popular")

    def is_on_second_page():
        row = database.execute(_FAN_OUT, [str(tweet.id)]).fetchone()
        return row and row[0]

    deadline = time.monotonic() + 10
    while is_on_second_page() is False and time.monotonic() < deadline:
        time.sleep(0.001)
    with drill.machine.frozen(pool):
        early, late = (tweet.name in drill.reader.first_page(v) for v in ("early1", "late1"))
        if is_caught := early and not late and is_on_second_page():
            drill.machine.end(pool)
    return is_caught


def kill_relay(drill):
    with drill.machine.down("relay"):
        drill.carry_on()


def kill_web(drill):
    """Each of the server's processes in turn, then all of them at once, then nginx."""
    machine = drill.machine
    for process in reversed(machine.processes("web")[1:]):
        machine.end([process])
        time.sleep(0.2)
    drill.carry_on()
    machine.end(machine.processes("web"))
    wait_for(lambda: is_serving(machine.stack))
    drill.carry_on()
    machine.end(machine.processes("proxy"))


def kill_stream(drill):
    """Redis is flushed meanwhile, so that the streams can only resume from Postgres."""
    with drill.machine.down("stream"):
        drill.carry_on()
        drill.machine.cache.flushall()


def wipe_broker(drill):
    machine = drill.machine
    with machine.frozen(machine.processes("worker")):
        drill.carry_on()
        wait_for(lambda: machine.broker.llen("fanout"))
        machine.broker.flushall()


def stop_broker(drill):
    with drill.machine.down("broker"):
        drill.carry_on(drill.pace.long_outage)
    wait_until_answering(drill.machine.broker.ping)


def flush_redis(drill):
    assert drill.machine.cache.dbsize()
    drill.carry_on(meanwhile=drill.machine.cache.flushall)


def stop_redis(drill):
    with drill.machine.down("cache"):
        drill.carry_on(drill.pace.long_outage)
    wait_until_answering(drill.machine.cache.ping)


def freeze_redis(drill):
    with drill.machine.frozen(drill.machine.processes("cache")):
        drill.carry_on()


def restore_snapshot(drill):
    machine = drill.machine
    machine.cache.set("drill:age", "old")
    machine.cache.save()
    machine.cache.set("drill:age", "new")
    drill.carry_on()
    # A write that failed would give the restart away. Twite must notice it by itself.
    with drill.writers.resting():
        drill.drain()
        machine.end(machine.processes("cache"))
        wait_until_answering(machine.cache.ping)
        (machine.stack.data_dir / "cache" / "dump.rdb").unlink()
        assert machine.cache.get("drill:age") == b"old"
        drill.reader.first_page()


def fill_evicting(drill):
    cache = drill.machine.cache
    ((generation,),) = drill.machine.sql("SELECT name FROM core_generations")
    in_use = cache.keys(f"{generation}:*")
    with _filling(cache, "allkeys-lru") as fill:
        # The keys of earlier generations are evicted first.
        wait_for(lambda: fill() or cache.exists(*in_use) < 0.9 * len(in_use))
        drill.carry_on(meanwhile=fill)
        assert cache.info("stats")["evicted_keys"]


def fill_refusing(drill):
    cache = drill.machine.cache
    with _filling(cache, "noeviction") as fill:
        fill()
        drill.carry_on(meanwhile=fill)
        assert cache.info("errorstats")["errorstat_OOM"]["count"]


@contextmanager
def _filling(cache, policy):
    """Lowers `maxmemory` to what is in use and 1 MB, and yields a function that writes 2 MB."""
    before = cache.config_get("maxmemory", "maxmemory-policy")
    cache.config_set("maxmemory-policy", policy)
    cache.config_set("maxmemory", cache.info("memory")["used_memory"] + 2**20)
    numbers = itertools.count()

    def fill():
        with suppress(redis.OutOfMemoryError):
            for number in itertools.islice(numbers, 256):
                cache.set(f"drill:ballast:{number}", _BALLAST)

    yield fill
    for name, value in before.items():
        cache.config_set(name, value)


def restart_postgres(drill):
    """Under load, then with none, which leaves every web thread holding a dead connection."""
    machine = drill.machine
    _interrupt_postgres(drill, signal.SIGINT)
    drill.carry_on()
    with drill.writers.resting(), drill.readers.resting():
        machine.end(machine.processes("postgres")[:1], signal.SIGINT)
        wait_until_answering(lambda: machine.sql("SELECT 1"))


def kill_postgres(drill):
    _interrupt_postgres(drill, signal.SIGKILL)


def _interrupt_postgres(drill, number):
    with drill.machine.down("postgres", number):
        time.sleep(drill.pace.outage)
        drill.client.send("GET", "/readyz", expect=[])
        drill.reader.open_link()
    wait_until_answering(lambda: drill.machine.sql("SELECT 1"))


FAULTS = [
    Fault("worker", "Kill a worker in a fan-out", kill_worker),
    Fault("relay", "Kill the relay", kill_relay),
    Fault("web", "Kill web processes", kill_web, may_refuse=True, may_cut=True),
    Fault("stream", "Kill the stream process", kill_stream),
    Fault("broker-wipe", "Wipe the broker", wipe_broker),
    Fault("broker-stop", "Stop the broker", stop_broker),
    Fault("flush", "Flush Redis", flush_redis, hits_redis=True),
    Fault("stop", "Stop Redis", stop_redis, hits_redis=True),
    Fault("freeze", "Freeze Redis", freeze_redis, hits_redis=True),
    Fault("snapshot", "Restart Redis from a snapshot", restore_snapshot, hits_redis=True),
    Fault("evict", "Fill Redis, evicting", fill_evicting, hits_redis=True),
    Fault("full", "Fill Redis, refusing writes", fill_refusing, hits_redis=True),
    Fault("postgres", "Restart Postgres", restart_postgres, may_refuse=True),
    Fault("postgres-kill", "Kill Postgres", kill_postgres, may_refuse=True),
    Fault("postgres-freeze", "Freeze Postgres", freeze_postgres, may_refuse=True, slowest=3),
    Fault("cut-off", "Cut a host off from Postgres", cut_off_a_host, may_refuse=True),
]
