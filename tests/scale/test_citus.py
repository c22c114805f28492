"""A running site is sharded, and then its cluster is hurt, grown and backed up."""

import math
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import pytest

from tests.drill import rows, verdict
from tests.drill.drill import SHORT, Drill
from tests.drill.faults import Fault
from tests.drill.machine import Machine
from tests.scale.citus import Cluster, needs_citus
from tests.scale.site import UNLIMITED, Member
from tests.stack.harness import Stack, wait_for

pytestmark = [pytest.mark.scale, needs_citus]

HOME = "/v1/timeline/home"
WORKERS_CONNECTED = """
    SELECT pid FROM pg_stat_activity
    WHERE datname = current_database() AND starts_with(application_name, 'citus_internal')
"""
# A dump puts the casts of a list of texts in another form.
CONSTRAINTS = """
    SELECT name, split_part(definition, ' ANY (', 1) FROM (
        SELECT conname::text, pg_get_constraintdef(oid) FROM pg_constraint
        WHERE connamespace = 'public'::regnamespace
        UNION ALL SELECT indexname, indexdef FROM pg_indexes WHERE schemaname = 'public'
    ) found(name, definition) ORDER BY 1, 2
"""
TWEETS = "SELECT id FROM tweets_tweet ORDER BY id"


@dataclass
class Site:
    cluster: Cluster
    stack: Stack
    drill: Drill
    plain_constraints: list


@pytest.fixture(scope="module")
def site():
    """It is sharded under load, which the drill holds to its model."""
    with Cluster() as cluster, Stack(env={"DATABASE_URL": cluster.create(), **UNLIMITED}) as stack:
        site = Site(cluster, stack, Drill(stack, SHORT), cluster.coordinator.ask(CONSTRAINTS))
        assert "not sharded" in stack.twite("shard", "--status").stdout
        survive(site, lambda: stack.twite("shard"))
        yield site


def survive(site, action, *, may_refuse=True, slowest=math.inf):
    fault = Fault(
        "shards", "Shards", lambda drill: action(), may_refuse=may_refuse, slowest=slowest
    )
    tally = site.drill.run(fault)
    print(verdict.row(fault, tally))
    assert list(verdict.failures(fault, tally)) == [], errors_in(site.stack)


def errors_in(stack):
    lines = [line for name in ("web", "worker") for line in stack.log(name).splitlines()]
    return "\n".join(line for line in lines if "Error" in line)[-3000:]


def test_sharding_again_changes_nothing_and_the_doctor_agrees(site):
    said = site.stack.twite("shard").stdout
    assert ("sharded already" in said, said.count("4 shards")) == (True, 2)
    assert site.cluster.coordinator.ask("SELECT pg_relation_size('tweets_tweet')") == [(0,)]
    found = site.stack.twite("doctor", check=False).stdout
    assert "FAIL" not in found
    assert "differ in 0 of" in found
    with site.cluster.workers[0].stopped():
        assert "does not answer" in site.stack.twite("doctor", check=False).stdout


@pytest.mark.parametrize("how", ["stopped", "frozen"])
@pytest.mark.parametrize("who", ["worker", "coordinator"])
def test_a_server_that_goes_away_under_load_loses_nothing(site, who, how):
    def take_away():
        with ThreadPoolExecutor(1) as pool, getattr(node(site, who), how)():
            pool.submit(site.drill.carry_on)
            time.sleep(4)

    survive(site, take_away, slowest=3)


def node(site, who):
    return site.cluster.coordinator if who == "coordinator" else site.cluster.workers[0]


def test_a_third_worker_takes_shards_under_load(site):
    def grow():
        site.cluster.add_worker()
        site.cluster.coordinator.ask(
            "SELECT rebalance_table_shards(rebalance_strategy => 'by_shard_count', threshold => 0)"
        )
        site.drill.carry_on()

    survive(site, grow, may_refuse=False)
    assert site.stack.twite("shard", "--status").stdout.count(" 0 shards") == 0


def test_a_backup_under_writes_restores_to_one_server_and_to_a_cluster(site, tmp_path):
    backup = tmp_path / "backup.zip"
    before = site.cluster.coordinator.ask(TWEETS)
    survive(site, lambda: site.stack.twite("backup", backup), may_refuse=False)
    ids = [account.id for account in site.drill.writer.accounts.values()]

    def check(stack):
        machine = Machine(stack)
        assert list(rows.miscounted(machine.sql, ids)) == []
        tweets = machine.sql(TWEETS)
        assert set(before) <= set(tweets)
        return tweets

    plain = Stack()
    plain.twite("restore", backup)
    with plain:
        tweets = check(plain)
        assert Machine(plain).sql(CONSTRAINTS) == site.plain_constraints
    other = Stack(env={"DATABASE_URL": site.cluster.create("other"), **UNLIMITED})
    wait_for(lambda: site.cluster.coordinator.ask(WORKERS_CONNECTED, database="other"), seconds=90)
    other.twite("restore", backup, env=other.env)
    with other:
        other.twite("shard")
        assert check(other) == tweets
        ada = Member(other.url, "newcomer")
        ada.comes_to_see(HOME, [ada.tweet("Hello")])


# From here on there are accounts that the drill's model does not know.


HOLD_WRITES = """
    CREATE OR REPLACE FUNCTION held() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        PERFORM set_config('synchronous_commit', 'on', true); RETURN NEW;
    END $$;
    CREATE OR REPLACE TRIGGER held BEFORE INSERT ON outbox_job EXECUTE FUNCTION held()
"""


@contextmanager
def commits_held(coordinator):
    """Between their two phases: those that make jobs wait for a standby that does not exist."""

    def configure(commit, standby):
        coordinator.ask(f"ALTER SYSTEM SET synchronous_commit = {commit}")
        coordinator.ask(f"ALTER SYSTEM SET synchronous_standby_names = '{standby}'")
        coordinator.ask("SELECT pg_reload_conf()")

    coordinator.ask(HOLD_WRITES)
    configure("local", "nobody")
    try:
        time.sleep(0.3)
        yield
    finally:
        configure("on", "")


@pytest.mark.parametrize("how", ["stopped", "frozen"])
@pytest.mark.parametrize("who", ["worker", "coordinator"])
def test_a_server_that_goes_away_between_the_phases_splits_no_write(site, who, how):
    ada, bob, cy = (Member(site.stack.url, f"{name}_{who[0]}_{how}") for name in ("a", "b", "c"))
    for author in (ada, bob):
        cy.post(f"/v1/users/{author.id}/follow")
    doomed = bob.tweet("Soon gone")
    cy.comes_to_see(HOME, [doomed])
    site.stack.drain()
    cluster = site.cluster

    def are_prepared():
        names = [n for w in cluster.workers for (n,) in w.ask("SELECT gid FROM pg_prepared_xacts")]
        return len({name.rpartition("_")[0] for name in names}) >= 2

    with ThreadPoolExecutor(2) as pool, ExitStack() as away:
        with commits_held(cluster.coordinator), ExitStack() as briefly:
            posting = pool.submit(ada.send, "POST", "/v1/tweets", json={"text": "Half way"})
            deleting = pool.submit(bob.send, "DELETE", f"/v1/tweets/{doomed}")
            wait_for(are_prepared)
            if who == "worker":
                for worker in cluster.workers:
                    away.enter_context(getattr(worker, how)())
            else:
                briefly.enter_context(getattr(cluster.coordinator, how)())
            time.sleep(0 if who == "worker" else 3.5)
        assert [posting.result().status_code, deleting.result().status_code] == [503, 503]
    site.stack.drain()
    (posted,) = ada.ids(f"/v1/timeline/user/{ada.id}")
    assert cy.ids(HOME) == [posted]
    assert cy.send("GET", f"/v1/tweets/{doomed}").status_code == 404
    assert bob.ids(f"/v1/timeline/user/{bob.id}") == []
    assert posted in cy.ids("/v1/search", q="half way")


@pytest.mark.parametrize("how", ["stopped", "frozen"])
def test_without_a_worker_warm_homes_are_served_and_the_rest_is_refused_in_time(site, how):
    ada = Member(site.stack.url, f"warm_{how}")
    ada.comes_to_see(HOME, [tweet := ada.tweet("Kept")])
    site.stack.drain()
    for _ in range(8):
        ada.get("/v1/timeline/public")
    with getattr(site.cluster.workers[0], how)():
        for _ in range(3):
            began = time.monotonic()
            assert ada.send("GET", "/v1/timeline/public").status_code == 503
            assert time.monotonic() - began < 3
            assert ada.ids(HOME) == [tweet]
    wait_for(lambda: ada.send("GET", "/v1/timeline/public").status_code == 200)
