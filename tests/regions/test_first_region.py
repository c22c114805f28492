"""What the first region does for another, which here is only its row."""

import time
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.db import connection, transaction
from django.db.models.functions import Now

import outbox
from accounts.events import UserChanged
from accounts.limits import SIGN_UPS
from outbox import regions, subscriptions
from outbox.models import Region, RegionJob
from regions import envelope
from tests.client import Client
from tests.jobs import drain

LONG_AGO = Now() - timedelta(seconds=regions.PATIENCE_SECONDS + 1)


def enrol(name="far", seconds=0.0):
    Region.objects.create(name=name, basis="its Redis", expires_at=Now() + timedelta(0, seconds))


def has_lease():
    return regions.lease_left("far") > 0


def passed_on(**changes):
    sent = envelope.Envelope("far", "203.0.113.7", "http", "far.example", True, time.time() + 60)
    return {envelope.HEADER: envelope.seal(sent._replace(**changes))}


def test_each_region_gets_the_jobs_that_change_a_cache_and_no_others(ada):
    ada.tweet("before there was a region")
    enrol("east"), enrol("west")
    ada.tweet()
    for name in ("east", "west"):
        assert dict(RegionJob.objects.filter(region=name).values_list("handler", "is_inline")) == {
            "tweets.cache.refresh_tweet": True,
            "timelines.fanout.deliver_to_author": True,
            "timelines.fanout.deliver_to_followers": False,
        }
    assert RegionJob.objects.count() == 6


def test_followers_are_told_of_a_new_celebrity_in_every_region(settings, ada, bob):
    settings.CELEBRITY_THRESHOLD = 1
    enrol()
    bob.follow(ada)
    drain()
    told = RegionJob.objects.get(handler="celebrities.forget_viewers")
    assert told.event["user_ids"] == [int(bob.id)]


def test_fan_out_is_the_only_queued_handler_that_runs_on_a_replica():
    """Before adding another here, see that it writes nothing to Postgres."""
    queued = {each.name for _, each in subscriptions.every() if each.is_regional > each.is_inline}
    assert queued == {"timelines.fanout.deliver_to_followers"}


def test_a_delete_that_is_not_confirmed_outlasts_the_lease_and_a_post_does_not_wait(ada):
    enrol(seconds=3600)
    tweet = ada.tweet()
    assert has_lease()
    Region.objects.update(expires_at=Now() + timedelta(seconds=1))
    ada.delete(f"/v1/tweets/{tweet}")
    assert not has_lease()


def test_the_events_of_one_transaction_wait_for_the_regions_once(ada):
    def note(execute, statement, *rest):
        statements.append(statement)
        return execute(statement, *rest)

    enrol()
    statements = []
    with connection.execute_wrapper(note), transaction.atomic():
        for _ in range(3):
            outbox.emit(UserChanged(user_id=int(ada.id)))
    assert sum("seconds_left" in each for each in statements) == 1


def test_a_revocation_that_is_sent_again_waits_for_the_first(ada):
    enrol(seconds=1)
    RegionJob.objects.create(region="far", handler="forget_token", event={}, is_inline=True)
    ada.delete("/v1/tokens/1", status=404)
    assert not has_lease()


def test_no_regions_jobs_are_kept_for_over_a_minute(ada):
    for name in ("well", "slow", "silent"):
        enrol(name)
    ada.tweet()
    Region.objects.filter(name="silent").update(expires_at=LONG_AGO)
    RegionJob.objects.filter(region="slow", is_inline=False).update(created_at=LONG_AGO)
    regions.drop_backlogs()
    assert dict(Region.objects.values_list("name", "basis")) == {"well": "its Redis", "slow": ""}
    assert {each.name: each.pending for each in regions.states()} == {"well": 3, "slow": 3}
    assert RegionJob.objects.count() == 6


def test_limits_go_by_the_address_that_the_region_saw(stranger):
    for _ in range(SIGN_UPS.limit - 1):
        SIGN_UPS.spend("203.0.113.7")

    def sign_up(name, address):
        form = {"username": name, "email": f"{name}@example.com", "password": "a long password"}
        return stranger.send("post", "/v1/users", form, headers=passed_on(address=address))

    assert sign_up("ada", "203.0.113.7").status_code == 201
    assert sign_up("bob", "203.0.113.7").status_code == 429
    assert sign_up("bob", "203.0.113.8").status_code == 201


def test_an_answer_says_how_long_its_region_may_lack_the_write(ada):
    enrol(seconds=3600)
    answer = ada.send("post", "/v1/tweets", {"text": "hello"}, headers=passed_on())
    assert float(answer[envelope.COMMIT_HEADER].split()[1]) == regions.LEASE_SECONDS
    Region.objects.update(expires_at=Now())
    answer = ada.send("post", "/v1/tweets", {"text": "again"}, headers=passed_on())
    assert envelope.COMMIT_HEADER not in answer


@pytest.mark.parametrize("path", ["/v1/timeline/home", "/v1/users/me"])
def test_an_envelope_that_is_forged_or_late_is_refused(ada, path):
    ada.get(path), ada.get(path)
    forged = ada.get(path, headers={envelope.HEADER: "forged"}, status=400)
    assert "TWITE_SECRET_KEY" in forged["detail"]
    late = Client(ada.token).get(path, headers=passed_on(expires=time.time() - 1), status=503)
    assert "too long" in late["detail"]


def test_a_site_with_another_region_is_not_sharded(servers):
    enrol()
    with pytest.raises(CommandError, match="far needs plain Postgres"):
        call_command("shard")
