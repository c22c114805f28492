"""The drill, with its clients in the second region and its faults in either, or between them."""

import random
import threading
import time
from contextlib import contextmanager
from dataclasses import replace

import pytest

from core.cache import region_lease
from tests.drill import verdict
from tests.drill.client import Client
from tests.drill.drill import SHORT, Drill
from tests.drill.faults import FAULTS, Fault
from tests.drill.machine import wait_until_answering
from tests.regions.sites import Regions
from tests.scale.cluster import RedisCluster
from tests.stack.harness import wait_for

pytestmark = [pytest.mark.scale, pytest.mark.alone]

BY_NAME = {fault.name: fault for fault in FAULTS}


class Clients(Client):
    """Half of the writes that hide something go to the first region, and all else to the second."""

    def __init__(self, regions):
        super().__init__(regions.second.port)
        self._first, self._chosen = regions.first.port, threading.local()

    def port_for(self, method, path):
        is_delete = method == "DELETE" and path.count("/") == 3
        hides = is_delete or (method == "POST" and path.endswith("/block"))
        if getattr(self._chosen, "is_first", False) or (hides and random.random() < 0.5):
            return self._first
        return super().port_for(method, path)

    @contextmanager
    def in_first_region(self):
        self._chosen.is_first = True
        yield
        self._chosen.is_first = False


class RegionDrill(Drill):
    def __init__(self, regions):
        self.regions = regions
        super().__init__(regions.first, SHORT, front=regions.second, client=Clients(regions))

    def drain(self):
        self.regions.drain()


def cutting(*names):
    def cut(drill):
        regions = drill.regions
        lines = [getattr(regions, name) for name in names]
        with regions.link.cut(*lines), drill.client.in_first_region():
            drill.writer.hide_things()  # While the second region still has its lease.
            time.sleep(2 * region_lease.SECONDS)
            drill.carry_on(6)
            time.sleep(region_lease.SECONDS)
        regions.await_link()

    return cut


def in_second_region(fault):
    def apply(drill):
        drill.machine = drill.regions.far
        try:
            fault.apply(drill)
        finally:
            drill.machine = drill.regions.near

    return replace(fault, name=f"far-{fault.name}", apply=apply)


def in_first_region(fault):
    def apply(drill):
        fault.apply(drill)
        drill.regions.await_link()

    return replace(fault, name=f"near-{fault.name}", apply=apply)


def kill_workers(drill):
    far = drill.regions.far
    with far.frozen(pool := far.processes("worker")[1:]):
        drill.carry_on()
        far.end(pool)


def kill_replica(drill):
    with drill.regions.replica.stopped():
        drill.carry_on()
    wait_until_answering(lambda: drill.regions.replica.ask("SELECT pg_last_wal_receive_lsn()"))


def freeze_follower(drill):
    with drill.regions.far.frozen(drill.regions.far.processes("relay")):
        drill.carry_on(3)


FAR = ("relay", "web", "stream", "broker-wipe", "broker-stop", "flush", "stop", "freeze")
FAR += ("snapshot", "full")
REGION_FAULTS = [
    Fault("cut", "Cut the link", cutting(), may_refuse=True, slowest=3),
    Fault("cut-wal", "Cut replication", cutting("wal")),
    Fault("cut-sql", "Cut the follower's line", cutting("sql")),
    Fault("far-workers", "Kill the second region's workers", kill_workers),
    Fault("far-replica", "Kill the replica", kill_replica),
    Fault("far-follower", "Freeze the follower", freeze_follower),
    *(in_second_region(BY_NAME[name]) for name in FAR),
    *(in_first_region(BY_NAME[name]) for name in ("relay", "flush", "postgres-kill")),
]


@pytest.fixture(scope="module")
def drill():
    with Regions() as regions:
        yield RegionDrill(regions)


@pytest.mark.parametrize("fault", REGION_FAULTS, ids=lambda fault: fault.name)
def test_the_promises_hold_in_the_second_region(drill, fault):
    tally = drill.run(fault)
    print(verdict.row(fault, tally))
    assert list(verdict.failures(fault, tally)) == [], verdict.row(fault, tally)


def test_they_hold_with_a_redis_cluster_there_that_loses_a_primary(tmp_path):
    def kill_primary(drill):
        cluster.kill(cluster.ports[0])
        drill.carry_on()
        wait_for(lambda: len(cluster.primaries()) == 3)

    with RedisCluster(tmp_path) as cluster:
        members = ",".join(f"{host}:{port}" for host, port in cluster.addresses)
        with Regions(far_env={"REDIS_URL": cluster.url, "TWITE_REDIS_CLUSTER": members}) as regions:
            fault = Fault("primary", "Kill a primary", kill_primary, hits_redis=True)
            tally = RegionDrill(regions).run(fault)
    assert list(verdict.failures(fault, tally)) == [], verdict.row(fault, tally)
