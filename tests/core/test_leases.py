"""Leases and failovers. The drill cuts a real web host off."""

import os
import subprocess
import time
from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.utils import timezone

from accounts.auth import keys, tokens
from accounts.models import Token
from core.cache import generation, leases
from core.errors import Problem
from core.models import CacheLease, Generation, OlderRelease
from tests import outages
from tests.jobs import drain
from tests.stack.harness import wait_for

pytestmark = pytest.mark.usefixtures("servers")


@pytest.fixture
def web(monkeypatch):
    """This process holds leases, and the test does the poller's part."""
    generation.stop_polling()
    monkeypatch.setattr(generation._poller, "start", lambda: None)
    monkeypatch.setattr(leases, "_is_enabled", True)
    yield
    generation._poller.is_waiting = False
    leases.keep(None)


def holder(host="elsewhere", pid=1):
    """Another web process, which has seen the generation as it is now and will see no more."""
    expires_at = timezone.now() + timedelta(seconds=leases.SECONDS)
    version = generation.poll().version
    return CacheLease.objects.create(host=host, pid=pid, version=version, expires_at=expires_at)


def without_postgres():
    def refuse(*details):
        raise OperationalError("cut off")

    generation._poller.is_waiting = True
    return connection.execute_wrapper(refuse)


def test_a_warm_home_is_served_until_the_lease_ends(web, ada, monkeypatch):
    monkeypatch.setattr(leases, "SECONDS", 3)
    tweet = ada.tweet()
    assert ada.home() == [tweet]
    leases.keep(generation.poll().version)
    with without_postgres():
        time.sleep(generation.TRUST_SECONDS)
        assert ada.home() == [tweet]
        time.sleep(2)
        ada.get("/v1/timeline/home", status=503)


def test_no_lease_is_taken_on_a_retired_generation_or_beside_an_older_release(web):
    version = generation.poll().version
    older = OlderRelease.objects.create(number=1, seen_at=timezone.now())
    leases.keep(version)
    older.delete()
    Generation.objects.update(server="")
    leases.keep(version)
    assert not leases.cover(version)
    assert not CacheLease.objects.exists()


def test_a_holder_that_sees_the_retirement_gives_its_lease_up(web):
    version = generation.poll().version
    leases.keep(version)
    assert CacheLease.objects.get().pid == os.getpid()
    leases.keep(None)
    assert not leases.cover(version)
    assert not CacheLease.objects.exists()


HIDING = {
    "delete": lambda ada, bob, tweet: ada.send("delete", f"/v1/tweets/{tweet}"),
    "block": lambda ada, bob, tweet: ada.send("post", f"/v1/users/{bob.id}/block"),
    "protect": lambda ada, bob, tweet: ada.send("patch", "/v1/users/me", {"protected": True}),
    "revoke": lambda ada, bob, tweet: ada.send("delete", "/v1/tokens/current"),
}


@pytest.mark.parametrize("write", HIDING)
def test_a_hiding_write_that_misses_redis_gets_503_while_a_lease_may_show_it(ada, bob, write):
    tweet = ada.tweet()
    holder()
    with outages.refusing_writes():
        assert HIDING[write](ada, bob, tweet).status_code == 503


def test_other_writes_go_on_and_no_generation_begins_until_the_lease_has_ended(ada, bob):
    tweet = ada.tweet()
    drain()
    holder()
    with outages.refusing_writes():
        bob.tweet()
    bob.like(tweet), bob.bookmark(tweet)
    assert generation.poll().cache is None
    ada.delete(f"/v1/tweets/{tweet}", status=503)
    CacheLease.objects.update(expires_at=timezone.now())
    ada.delete(f"/v1/tweets/{tweet}", status=204)
    assert wait_for(generation.for_reading)


def test_a_hiding_write_that_reaches_redis_waits_for_nobody(ada):
    tweet = ada.tweet()
    holder()
    ada.delete(f"/v1/tweets/{tweet}", status=204)


def test_a_dead_process_on_this_host_holds_nobody_up(ada):
    tweet = ada.tweet()
    with subprocess.Popen(["true"]) as dead:
        pass
    holder(leases._host(), dead.pid)
    with outages.refusing_writes():
        ada.delete(f"/v1/tweets/{tweet}", status=204)


def test_a_restart_of_postgres_keeps_the_cache_and_a_failover_discards_it():
    cache = generation.poll().cache
    Generation.objects.update(postgres_started_at=timezone.now())
    assert generation.poll().cache == cache
    Generation.objects.update(postgres_started_at=timezone.now(), timeline="another")
    assert generation.poll().cache != cache
    assert wait_for(generation.for_reading).name != cache.name


def test_a_revocation_that_is_sent_again_is_not_acknowledged_during_a_lease_either(ada):
    token = tokens.issue(int(ada.id))
    token_id = Token.objects.get(digest=keys.digest(token)).id
    holder()
    with outages.refusing_writes():
        for _ in range(2):
            ada.delete(f"/v1/tokens/{token_id}", status=503)
        with pytest.raises(Problem, match="Send it again"):
            tokens.revoke_digest(keys.digest(token))
