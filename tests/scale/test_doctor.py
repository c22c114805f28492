"""The doctor, on the engines that a single machine does without."""

import json

import pytest
from django.core.management import call_command
from django.db import connection

from core import sql
from tests.jobs import drain
from tests.ops.faults import configured
from tests.scale.cluster import RedisCluster
from tests.scale.postgres import PgBouncer, Replica, url_of_test_database
from tests.scale.seaweedfs import PRIVATE, PUBLIC, SeaweedFS
from tests.stack.harness import wait_for
from twitter import engines

pytestmark = pytest.mark.scale


@pytest.fixture
def cluster(fault, settings, tmp_path):
    def lists_every_replica(port):
        slots = cluster.node(port).execute_command("CLUSTER", "SLOTS")
        return all(len(holders) == 2 for _, _, *holders in slots)

    usual = settings.REDIS_URL
    with RedisCluster(tmp_path) as cluster:
        for port in cluster.primaries():  # A replica is listed once it has been sent something.
            cluster.node(port).flushall()
        wait_for(lambda: all(map(lists_every_replica, cluster.ports)))
        settings.REDIS_URL, settings.REDIS_CLUSTER = cluster.url, cluster.addresses
        yield cluster
        settings.REDIS_URL, settings.REDIS_CLUSTER = usual, []


def a_replica_of(cluster):
    return next(port for port in cluster.ports if port not in cluster.primaries())


def test_every_node_of_a_cluster_is_checked(fault, cluster):
    fault(0)
    for port in (cluster.primaries()[-1], a_replica_of(cluster)):
        with configured(f"redis://127.0.0.1:{port}", "maxmemory-policy", "noeviction"):
            assert f"{port}'s maxmemory-policy is noeviction" in fault()
    cluster.kill(victim := cluster.primaries()[-1])
    assert str(victim) in fault(2)


def test_a_cluster_that_twite_takes_for_one_server(fault, cluster, settings):
    settings.REDIS_CLUSTER = []
    assert "List some of its nodes in TWITE_REDIS_CLUSTER" in fault()


def test_a_cluster_is_found_as_twite_finds_it(fault, cluster, settings):
    leaver = a_replica_of(cluster)
    cluster.node(leaver).execute_command("CLUSTER", "RESET")
    settings.REDIS_CLUSTER = sorted(cluster.addresses, key=lambda at: at[1] != leaver)
    for port in cluster.ports:
        cluster.node(port).config_set("cluster-preferred-endpoint-type", "unknown-endpoint")
    fault(0)


def test_a_replica_that_hangs_or_was_promoted(fault, settings, monkeypatch):
    with Replica(url_of_test_database()) as replica:
        monkeypatch.setenv("TWITE_REPLICA_URLS", replica.url)
        settings.REPLICAS = engines.replicas()
        sql.rows("SELECT pg_current_xact_id()")  # Without synchronous_commit, idle looks late.
        fault(0)
        with replica.frozen():
            assert f"warn The replica 127.0.0.1:{replica.port} is bypassed" in fault()
        assert replica.ask("SELECT pg_promote()")
        assert "does not follow this database's primary" in fault()


def test_leases_behind_a_pooler(fault, settings, monkeypatch):
    def lease_from(url):
        monkeypatch.setenv("TWITE_LEASE_DATABASE_URL", url)
        settings.LEASE_DATABASE = engines.lease_database()

    direct = url_of_test_database()
    with PgBouncer(direct, pool_size=2) as pooler, monkeypatch.context() as patch:
        connection.close()
        patch.setitem(connection.settings_dict, "PORT", pooler.port)
        try:
            assert "Set TWITE_LEASE_DATABASE_URL" in fault()
            lease_from(pooler.lease_url)
            fault(0)
            lease_from(direct.rpartition("/")[0] + "/postgres")
            assert "FAIL Snowflake leases come from another database" in fault()
        finally:
            connection.close()


def test_an_opensearch_that_is_unfilled_or_away(fault, opensearch, request, ada):
    ada.tweet("tea")
    drain()
    request.getfixturevalue("opensearch_engine")
    assert "lacks the oldest tweets. Run `twite reindex --restart`" in fault()
    call_command("reindex")
    fault(0)
    with opensearch.frozen():
        assert "FAIL Cannot check OpenSearch" in fault()


def allow_anyone(s3, *actions):
    file = s3.folder / "s3.json"
    config = json.loads(file.read_text())
    config["identities"][-1]["actions"] = actions
    with s3.stopped():
        file.write_text(json.dumps(config))


def test_buckets_that_show_too_much(fault, settings, monkeypatch):
    with SeaweedFS() as s3:
        for name, value in s3.settings.items():
            monkeypatch.setenv(name, value)
        settings.STORAGES = engines.storages()
        fault(0)
        allow_anyone(s3, f"Read:{PRIVATE}", f"List:{PUBLIC}")
        found = fault(2)
        assert "FAIL The private bucket is open" in found
        assert "FAIL The public bucket takes copies, and shows their names" in found
        assert s3.names(PRIVATE) == s3.names(PUBLIC) == []
