"""`released_jobs.jsonl` has one of every job that a release could have left in the outbox."""

import json
from pathlib import Path

import pytest

from core import releases
from outbox import running, subscriptions
from outbox.models import Job
from timelines import fanout

LINES = Path(__file__).with_name("released_jobs.jsonl").read_text().splitlines()
RELEASED = [json.loads(line) for line in LINES]


@pytest.mark.parametrize(
    "job", RELEASED, ids=lambda job: f"{job['event']['type']}-{job['handler']}"
)
def test_a_released_job_still_runs(ada, job):
    event = job["event"] | {"user_id": int(ada.id)}
    stored = Job.objects.create(handler=job["handler"], queue=job["queue"], event=event)
    running.run([stored.id])
    assert not list(Job.objects.exclude(last_error="").values_list("last_error"))
    assert not Job.objects.filter(id=stored.id, attempts__gt=0).exists()


def test_a_subscription_that_a_release_lacks_is_kept_from_its_workers():
    released = {(job["event"]["type"], job["handler"]): job["release"] for job in RELEASED}
    for kind, each in subscriptions.every():
        assert each.since == released.get((kind.__name__, each.name), releases.CURRENT), each.name


def test_only_fan_out_and_inline_jobs_hold_the_horizon_or_cost_the_cache():
    queued = [each for _, each in subscriptions.every() if not each.is_inline]
    fan_out, rise = fanout.TO_FOLLOWERS, "timelines.celebrities.tell_followers_to_merge"
    assert {each.name for each in queued if each.holds_horizon} == {fan_out}
    assert {each.name for each in queued if each.affects_cache} == {
        fan_out,
        rise,
        "hashtags.backfill",
    }
