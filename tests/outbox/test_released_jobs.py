"""`released_jobs.jsonl` has one of every job that a release could have left in the outbox."""

import json
from pathlib import Path

import pytest

from outbox import running
from outbox.models import Job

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
