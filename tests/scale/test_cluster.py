import pytest

import core.cache.redis
from core.cache import generation, shards
from core.cache.redis_cluster import Cluster
from core.models import Generation
from tests.conftest import wipe
from tests.core.test_leases import holder
from tests.drill import verdict
from tests.drill.drill import SHORT, Drill
from tests.drill.faults import Fault
from tests.jobs import drain
from tests.model import test_model
from tests.model.conftest import small_twite  # noqa: F401
from tests.scale.cluster import RedisCluster
from tests.stack.harness import Stack, wait_for
from timelines import horizon, windows

pytestmark = pytest.mark.scale


@pytest.fixture
def cluster(tmp_path):
    with RedisCluster(tmp_path) as cluster:
        yield cluster


@pytest.fixture
def on_cluster(servers, cluster, settings):
    """This process's Twite, with the cluster as its cache."""

    def use(url, addresses):
        generation.stop_polling()
        settings.REDIS_URL, settings.REDIS_CLUSTER = url, addresses
        core.cache.redis._redis.cache_clear()
        wipe()
        if addresses:
            wait_for(whole)

    usual = settings.REDIS_URL
    use(cluster.url, cluster.addresses)
    yield cluster
    use(usual, [])


def test_twite_agrees_with_the_model(on_cluster, small_twite):  # noqa: F811
    test_model.test_twite_agrees_with_the_model(small_twite)
    test_model.test_it_agrees_on_walks_that_reach_every_edge(small_twite)
    for port in on_cluster.primaries():
        assert on_cluster.node(port).info("commandstats")["cmdstat_evalsha"]["calls"] > 1000


def test_windows_stay_whole_and_in_use_while_their_slot_moves(on_cluster, person):
    author, fans = person(), [person() for _ in range(65)]  # So that two must share a bucket.
    for fan in fans:
        fan.follow(author)
        fan.home()
    cache = generation.for_reading()
    keys = [windows.home_key(cache, int(fan.id)) for fan in fans]
    tags = [key.partition("}")[0] for key in keys]
    with on_cluster.half_moved(keys[tags.index(max(tags, key=tags.count))]):
        during = author.tweet()
        drain()
        assert all(fan.home() == [during] for fan in fans)
    after = author.tweet()
    drain()
    assert generation.for_reading() == cache
    assert all(windows.peek(cache, key) == [int(after), int(during), 0] for key in keys)


def test_nothing_is_read_from_a_replica_that_missed_a_delete(on_cluster, ada):
    tweets = [ada.tweet() for _ in range(20)]
    assert len(ada.home()) == 20
    cache = generation.for_reading()
    victim = on_cluster.primaries()[0]
    replica = on_cluster.node(victim).info("replication")["slave0"]["port"]
    assert on_cluster.node(victim).wait(1, 5000) == 1
    on_cluster.node(replica).config_set("masterauth", "wrong")
    on_cluster.node(victim).client_kill_filter(_type="replica")
    for tweet in tweets:
        ada.delete(f"/v1/tweets/{tweet}")
    on_cluster.kill(victim)
    wait_for(lambda: replica in on_cluster.primaries() and core.cache.redis.probe())
    assert on_cluster.node(replica).keys(f"{cache.name}:tweet:*")
    assert ada.home() == []
    assert wait_for(whole).name == cache.name
    assert ada.home() == []


def whole():
    """The cache, once every slot is in use on a primary that it trusts."""
    cache = generation.poll().cache
    if cache and cache.shards:
        cache.run([("GET", f"{cache.name}:{number}") for number in range(200)])
        return None if cache.missed else cache


def test_losing_a_primary_costs_its_keys_and_no_others(on_cluster, person):
    author, fans = person(), [person() for _ in range(30)]
    for fan in fans:
        fan.follow(author)
        fan.home()
    cache, victim = wait_for(whole), on_cluster.primaries()[0]
    keys = [windows.home_key(cache, int(fan.id)) for fan in fans]
    lost = {key.decode() for key in on_cluster.node(victim).keys("*home:*")}
    assert 0 < len(lost) < len(keys)
    on_cluster.kill(victim)
    tweets = []
    for wait in (lambda: True, lambda: len(on_cluster.primaries()) == 3 and whole()):
        wait_for(wait)
        tweets.insert(0, int(author.tweet()))
        drain()
        now = generation.for_reading()
        assert now.name == cache.name
        for key in keys:
            assert windows.peek(now, key) == (None if key in lost else [*tweets, 0])
    assert all(fan.home() == list(map(str, tweets)) for fan in fans)
    assert all(windows.peek(now, key) == [*tweets, 0] for key in keys)


def test_a_primary_that_froze_and_missed_a_delete_comes_back_empty(on_cluster, ada):
    tweets = [ada.tweet() for _ in range(20)]
    assert len(ada.home()) == 20
    cache = wait_for(whole)
    on_cluster.node(on_cluster.primaries()[0]).client_pause(2000)
    for tweet in tweets:
        ada.delete(f"/v1/tweets/{tweet}")
    after = wait_for(whole)
    assert (after.name, after.shards != cache.shards) == (cache.name, True)
    for tweet in tweets:
        ada.get(f"/v1/tweets/{tweet}", status=404)


def test_a_node_that_has_left_the_cluster_and_still_runs_is_passed_over(cluster):
    leaver = next(port for port in cluster.ports if port not in cluster.primaries())
    client = Cluster(cluster.url, sorted(cluster.addresses, key=lambda at: at[1] != leaver))
    identity = client.identify()
    cluster.node(leaver).execute_command("CLUSTER", "RESET")  # As `redis-cli del-node` leaves it.
    assert cluster.node(leaver).execute_command("CLUSTER", "SLOTS") == []
    assert client.run([("SET", "key", 1)], client.identify()) == [b"OK"]
    assert client.identify() == identity


def test_a_node_that_gives_no_host_is_on_the_host_that_was_asked(cluster):
    for port in cluster.ports:
        cluster.node(port).config_set("cluster-preferred-endpoint-type", "unknown-endpoint")
    client = Cluster(cluster.url, cluster.addresses)
    assert client.run([("SET", "key", 1)], client.identify()) == [b"OK"]


def test_homes_stay_right_under_load_as_slots_move_and_a_primary_dies(cluster):
    def move_slots(drill):
        origin, goal, _ = cluster.primaries()
        cluster.cli(
            *("reshard", f"127.0.0.1:{origin}", "--cluster-slots", 2000),
            *("--cluster-from", cluster.id_of(origin), "--cluster-to", cluster.id_of(goal)),
        )
        drill.carry_on()

    def kill_primary(drill):
        cluster.kill(cluster.ports[0])  # The one in REDIS_URL.
        drill.carry_on()
        wait_for(lambda: len(cluster.primaries()) == 3)

    members = ",".join(f"{host}:{port}" for host, port in cluster.addresses)
    with Stack(env={"REDIS_URL": cluster.url, "TWITE_REDIS_CLUSTER": members}) as stack:
        drill = Drill(stack, SHORT)
        for apply in (move_slots, kill_primary):
            fault = Fault(apply.__name__, apply.__name__, apply, hits_redis=True)
            tally = drill.run(fault)
            assert list(verdict.failures(fault, tally)) == [], verdict.row(fault, tally)
        assert all(cluster.node(port).dbsize() for port in cluster.primaries())


def test_the_horizon_stands_still_while_a_lease_may_show_retired_windows(on_cluster):
    cache, behind = wait_for(whole), holder()
    before = horizon.publish()
    Generation.objects.update(shards=shards.encode(cache.shards.retiring([0])))
    assert horizon.publish() > before
    assert cache.run([("GET", horizon.key(cache))]) == [str(before).encode()]
    behind.delete()
    assert [str(horizon.publish()).encode()] == cache.run([("GET", horizon.key(cache))])
