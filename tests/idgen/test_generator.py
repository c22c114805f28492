import pytest
from django.db import transaction

from idgen import IdUnavailable, Snowflake, leases
from idgen.generator import Generator
from idgen.models import WorkerLease

START_MS = 1_500_000_000_000


class Clock:
    def __init__(self, ms=START_MS):
        self.ms = ms

    def __call__(self):
        return self.ms * 1_000_000


@pytest.fixture(autouse=True)
def leases_of_this_test_alone(servers):
    kept = list(WorkerLease.objects.all())
    WorkerLease.objects.all().delete()
    yield
    WorkerLease.objects.all().delete()
    WorkerLease.objects.bulk_create(kept)


def leave_free(*workers):
    taken = [w for w in range(leases.IMPORT_WORKER) if w not in workers]
    WorkerLease.objects.bulk_create(WorkerLease(worker=w, until_ms=2**60) for w in taken)


def test_ids_rise_past_a_full_millisecond():
    generator = Generator(Clock())
    ids = [generator.next() for _ in range(10_000)]
    assert ids == sorted(set(ids))


def test_a_small_step_back_is_ridden_out_and_a_large_one_refused():
    generator = Generator(clock := Clock())
    first = generator.next()
    clock.ms -= 2_000
    second = generator.next()
    clock.ms -= 60_000
    with pytest.raises(IdUnavailable, match="gone back by 62 s"):
        generator.next()
    clock.ms = START_MS + 1
    assert first < second < generator.next()


def test_a_killed_holders_worker_id_returns_only_after_its_span():
    leave_free(5)
    Generator(Clock()).next()
    successor = Generator(clock := Clock(START_MS - 1))
    for clock.ms in (START_MS - 1, START_MS, START_MS + leases.SPAN_MS - 1):
        with pytest.raises(IdUnavailable, match="leased"):
            successor.next()
    clock.ms += 1
    assert Snowflake.from_int(successor.next()) == Snowflake(START_MS + leases.SPAN_MS, 5, 0)


def test_a_holder_that_slept_past_its_span_leases_again():
    leave_free(5)
    sleeper = Generator(clock := Clock())
    sleeper.next()
    clock.ms += leases.SPAN_MS
    Generator(clock).next()
    with pytest.raises(IdUnavailable):
        sleeper.next()


def test_a_lease_outlives_the_callers_rollback():
    with transaction.atomic():
        worker = Snowflake.from_int(Generator(Clock()).next()).worker
        transaction.set_rollback(True)
    assert WorkerLease.objects.get().worker == worker
