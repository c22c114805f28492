"""Real failovers under Patroni. Nobody acts but Patroni and Twite."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psutil
import pytest

from tests.drill import verdict
from tests.drill.client import Client
from tests.drill.drill import SHORT, Drill
from tests.drill.faults import Fault
from tests.scale import patroni
from tests.stack.harness import Stack, wait_for

pytestmark = pytest.mark.scale

HOME = "/v1/timeline/home"


@pytest.mark.parametrize("how", ["stopped", "frozen"])
def test_a_failover_loses_no_write_and_warm_homes_are_served_meanwhile(how):
    def fail_over(drill):
        client = drill.client
        token, tweet = warm_reader(client)
        time.sleep(3)  # For every web process to have its lease.
        if how == "stopped":
            primary.stop()
        else:
            ending.enter_context(primary.frozen())
        failed_at = time.monotonic()
        with ThreadPoolExecutor(1) as pool:
            posting = pool.submit(drill.writer.post, "ada")
            while not standby.says("primary"):
                assert not posting.done()
                served.append(bool(client.send("GET", HOME, token)))
                time.sleep(0.2)
        seconds.append(time.monotonic() - failed_at)
        wait_for(lambda: all(client.send("GET", "/readyz") for _ in range(16)))
        client.insist("DELETE", f"/v1/tweets/{tweet}", token, expect=[204])  # The model lacks it.
        drill.carry_on()

    served, seconds = [], []
    with patroni.pair(is_synchronous=True) as (url, primary, standby), ExitStack() as ending:
        drill = Drill(ending.enter_context(Stack(env={"DATABASE_URL": url})), SHORT)
        fault = Fault(how, f"Primary {how}", fail_over, may_refuse=True)
        tally = drill.run(fault)
        print(verdict.row(fault, tally), f"writes resumed after {seconds[0]:.1f} s")
        assert list(verdict.failures(fault, tally)) == []
    assert seconds[0] < 30
    assert len(served) > 20
    # The promotion itself discards the cache, which the last few reads may have met.
    assert all(served[:-5])


def test_nothing_is_served_that_a_lagging_standby_lacked_when_it_was_promoted():
    with (
        patroni.pair(is_synchronous=False) as (url, primary, standby),
        Stack(env={"DATABASE_URL": url}) as stack,
    ):
        client = Client(stack.port)
        token, kept = warm_reader(client)
        wait_for(lambda: standby.ask("SELECT FROM tweets_tweet"))
        ((sender,),) = primary.ask("SELECT pid FROM pg_stat_replication")
        psutil.Process(sender).suspend()
        lost = client.insist("POST", "/v1/tweets", token, {"text": "lost"}, expect=[201]).body["id"]
        assert client.insist("GET", f"/v1/tweets/{lost}")
        primary.stop()
        new = client.insist("POST", "/v1/tweets", token, {"text": "new"}, expect=[201]).body["id"]
        assert [each["id"] for each in client.insist("GET", HOME, token).body["data"]] == [
            new,
            kept,
        ]
        assert client.send("GET", f"/v1/tweets/{lost}", expect=[404])


def warm_reader(client):
    """An account that nobody else's writes concern. Returns its token and its one tweet."""
    user = {
        "username": "reader",
        "email": "reader@example.org",
        "password": "correct horse battery",
    }
    token = client.insist("POST", "/v1/users", None, user, expect=[201]).body["token"]
    tweet = client.insist("POST", "/v1/tweets", token, {"text": "kept"}, expect=[201]).body["id"]
    for _ in range(16):
        client.insist("GET", HOME, token)
    return token, tweet
