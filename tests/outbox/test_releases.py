"""The gate, with release 1's own statements. tests/upgrade runs that release itself."""

from datetime import timedelta

import pytest
from django.db import OperationalError, transaction
from django.utils import timezone

from core import outages, releases, sql
from core.cache import generation
from core.errors import Problem
from core.models import OlderRelease
from outbox import relay
from outbox.models import Job
from outbox.subscriptions import EVENTS

pytestmark = pytest.mark.usefixtures("servers")


def release_1_polls():
    return sql.rows("SELECT name, server FROM core_generation")


def last_seen(seconds_ago):
    seen_at = timezone.now() - timedelta(seconds=seconds_ago)
    OlderRelease.objects.update_or_create(number=1, defaults={"seen_at": seen_at})
    return seen_at


def test_a_release_counts_as_running_for_as_long_as_it_polls():
    cache = generation.for_reading()
    before = last_seen(3)
    assert release_1_polls() == [(cache.name, cache.server)]
    assert OlderRelease.objects.get().seen_at > before + timedelta(seconds=2)
    assert releases.oldest_running() == 1
    last_seen(11)
    generation.poll()  # Ours is no sign of theirs.
    assert releases.oldest_running() == releases.CURRENT


def test_a_release_that_comes_back_shuts_the_gate_and_retires_the_cache():
    cache = generation.for_reading()
    last_seen(11)
    assert release_1_polls() == []
    assert cache.name not in release_1_polls()[0]
    assert releases.oldest_running() == 1
    assert generation.poll().cache != cache


def test_what_an_older_release_would_get_wrong_waits_and_then_shuts_it_out():
    last_seen(3)
    with pytest.raises(Problem, match="upgrade has finished"), transaction.atomic():
        releases.require(2)
    assert release_1_polls()
    last_seen(11)
    releases.require(2)
    with pytest.raises(OperationalError, match="Upgrade it") as refused:
        release_1_polls()
    assert outages.is_outage(refused.value)
    assert generation.poll().cache
    releases.require(2)


def test_a_new_kind_of_job_is_held_until_no_older_worker_can_take_it(subscriber):
    subscriber.subscribe(since=2)
    last_seen(3)
    subscriber.emit()
    relay.release_held_jobs()
    assert relay.lease(EVENTS) == []
    last_seen(11)
    relay.release_held_jobs()
    assert relay.lease(EVENTS) == [[Job.objects.get().id]]
