from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.db import transaction
from django.utils import timezone

from core import sql
from core.cache import generation
from outbox import progress, running
from outbox.models import Job
from tests import jobs
from tests.outbox.conftest import Happened, fail


def run_all():
    running.run(jobs.pending())


def twite_outbox(*args):
    call_command("outbox", *map(str, args), stdout=(out := StringIO()))
    return out.getvalue()


def park_one(subscriber):
    subscriber.behaviour = fail
    subscriber.emit()
    for _ in range(running.MAX_ATTEMPTS):
        run_all()
    return running.parked().get()


def test_only_the_jobs_that_succeeded_go(subscriber):
    subscriber.behaviour = lambda event: fail(event) if event.page == 2 else None
    subscriber.emit(1, 2, 3)
    run_all()
    left = Job.objects.get()
    assert subscriber.seen == [1, 2, 3]
    assert (left.event["page"], left.last_error) == (2, "ValueError('broken')")


def test_a_message_for_a_finished_job_does_nothing(subscriber):
    subscriber.emit()
    message = jobs.pending()
    running.run(message)
    running.run(message)
    assert subscriber.seen == [0]


def test_the_wait_doubles_with_each_failure(subscriber):
    subscriber.behaviour = fail
    subscriber.emit()
    for seconds in (2, 4, 8, 16):
        before = timezone.now()
        run_all()
        assert before <= Job.objects.get().due_at - timedelta(seconds=seconds) <= timezone.now()


def test_a_parked_job_that_changes_nothing_cached_leaves_the_cache(subscriber):
    cache = generation.for_reading()
    park_one(subscriber)
    assert generation.poll().cache == cache


@pytest.mark.parametrize("holds_horizon", [True, False])
def test_the_horizon_waits_only_for_jobs_that_hold_it(subscriber, holds_horizon):
    subscriber.subscribe(holds_horizon=holds_horizon)
    subscriber.emit()
    assert (progress.settled_until() <= Job.objects.get().created_at) == holds_horizon


def test_a_parked_job_discards_the_cache_and_holds_no_poll_back(subscriber):
    subscriber.subscribe(affects_cache=True, holds_horizon=True)
    cache = generation.for_reading()
    job = park_one(subscriber)
    running.run([job.id])
    assert len(subscriber.seen) == running.MAX_ATTEMPTS
    assert generation.poll().cache.name != cache.name
    assert progress.settled_until() > job.created_at


def test_a_job_that_kills_its_worker_every_time_is_parked(subscriber):
    def die(event):
        raise SystemExit

    subscriber.behaviour = die
    subscriber.emit()
    for _ in range(running.MAX_ATTEMPTS):
        with pytest.raises(SystemExit):
            run_all()
    run_all()
    assert "worker died" in running.parked().get().last_error


def test_an_operator_sees_a_parked_job_and_retries_it(subscriber):
    job = park_one(subscriber)
    summary, line = twite_outbox().splitlines()
    assert summary == "0 pending, 1 parked."
    assert line.startswith(f"{job.id}  {job.handler}")
    assert line.endswith("ValueError('broken')")
    with pytest.raises(CommandError, match=f"No parked job has the id {job.id + 1}"):
        twite_outbox("--retry", job.id, job.id + 1)
    subscriber.behaviour = lambda event: None
    assert twite_outbox("--retry") == "Retrying 1 jobs.\n"
    run_all()
    assert twite_outbox() == "0 pending, 0 parked.\n"


def test_a_cut_connection_costs_no_attempt_and_spares_the_rest_of_the_batch(subscriber):
    def cut(event):
        if event.page == 1:
            sql.rows("SELECT pg_terminate_backend(pg_backend_pid())")

    subscriber.behaviour = cut
    subscriber.emit(1, 2)
    run_all()
    left = Job.objects.get()
    assert (left.event["page"], left.attempts, left.leased) == (1, 0, False)


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT array_fill(0, ARRAY[1, 1, 1, 1, 1, 1, 1])",
        "SET LOCAL statement_timeout = 1; SELECT pg_sleep(5)",
    ],
)
def test_a_statement_that_can_never_succeed_is_not_taken_for_an_outage(subscriber, statement):
    def overreach(event):
        with transaction.atomic():
            for part in statement.split(";"):
                sql.execute(part)

    subscriber.behaviour = overreach
    subscriber.emit()
    run_all()
    job = Job.objects.get()
    assert job.last_error.startswith("OperationalError")
    assert job.attempts == 1


def test_long_work_goes_on_from_its_last_finished_page(subscriber):
    subscriber.behaviour = lambda event: Happened(page=event.page + 1) if event.page < 9 else None
    turn_page = subscriber.behaviour
    subscriber.emit()
    run_all()
    subscriber.behaviour = fail
    run_all()
    subscriber.behaviour = turn_page
    while jobs.pending():
        run_all()
    assert subscriber.seen == [0, 1, *range(1, 10)]
    assert not Job.objects.exists()
