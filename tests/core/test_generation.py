import time

import pytest
from django.db import connection, transaction

from core import sql
from core.cache import generation, redis
from core.models import Generation
from tests import outages
from tests.stack.harness import wait_for

pytestmark = pytest.mark.usefixtures("servers")


def write(cache):
    cache.run([("SET", f"{cache.name}:key", 1)])


def is_live():
    return bool(Generation.objects.get().server)


def test_a_missed_write_outlasts_every_reader_of_its_generation():
    trusted = generation.poll()
    with outages.refusing_writes():
        generation.update(write)
        assert time.monotonic() > trusted.expires
        assert not is_live()
    assert wait_for(generation.for_reading).name != trusted.name


def test_the_next_generation_waits_until_nobody_trusts_the_last():
    trusted = generation.poll()
    Generation.objects.update(server="")  # As another process does.
    assert wait_for(lambda: generation.poll().cache).name != trusted.name
    assert time.monotonic() > trusted.expires


def test_trust_runs_out_without_the_poller(monkeypatch):
    generation.stop_polling()
    monkeypatch.setattr(generation._poller, "start", lambda: None)
    generation.poll()
    Generation.objects.update(server="")
    assert generation.for_reading()
    time.sleep(generation.TRUST_SECONDS)
    assert generation.for_reading() is None


def test_another_redis_process_gets_no_command_and_ends_the_generation():
    Generation.objects.update(server="the run_id before a restart")
    name = Generation.objects.get().name
    with pytest.raises(redis.RedisDown, match="another Redis process"):
        write(generation.Cache(name, "the run_id before a restart"))
    assert not outages.cache_server().exists(f"{name}:key")
    assert generation.poll().cache is None
    assert wait_for(generation.for_reading).name != name


def test_retiring_takes_effect_only_with_the_commit():
    name = generation.for_reading().name
    with transaction.atomic():
        generation.retire()
        transaction.set_rollback(True)
    assert generation.poll().cache.name == name
    with transaction.atomic():
        generation.retire()
    assert generation.poll().cache.name != name


def test_a_transaction_does_not_use_the_cache():
    with transaction.atomic():
        assert generation.for_reading() is None


def test_a_write_does_not_try_a_redis_that_has_just_timed_out():
    cache = generation.for_reading()
    tried = []
    with outages.frozen(1):
        with pytest.raises(redis.RedisDown):
            cache.run([("GET", "key")])
        generation.update(tried.append)
    assert not tried
    assert wait_for(generation.for_reading).name != cache.name


def test_a_failure_under_one_generation_does_not_end_the_next():
    generation.stop_polling()  # As in a worker, which has no poller to close its breaker.
    server = redis.probe()
    with pytest.raises(redis.RedisDown):
        redis.round_trip([("NO-SUCH-COMMAND",)])
    Generation.objects.update(name="next", server=server)
    time.sleep(generation.TRUST_SECONDS)
    generation.update(write)
    assert is_live()
    assert outages.cache_server().exists("next:key")


def test_one_commit_waits_out_one_generation_however_often_redis_fails():
    failed = []

    def fail(cache):
        failed.append(cache.name)
        raise redis.RedisDown

    with generation.one_commit(time.monotonic()):
        for _ in range(3):
            generation.update(fail)
            assert generation.poll().cache
    assert len(failed) == 1
    with generation.one_commit(time.monotonic()):
        generation.update(write)
    assert outages.cache_server().exists(f"{generation.for_reading().name}:key")


def test_no_generation_begins_on_a_redis_that_is_all_but_full():
    used = outages.cache_server().info("memory")["used_memory"]
    with outages.refusing_writes(maxmemory=used + redis.ROOM_BYTES // 2):
        assert redis.probe()
        generation.retire()
        assert generation.poll().cache is None
    assert generation.poll().cache


def test_the_poller_replaces_a_connection_that_postgres_cut():
    def others():
        return set(sql.column(pollers, own=connection.connection.info.backend_pid))

    pollers = """
        SELECT pid FROM pg_stat_activity
        WHERE query LIKE '%%core_check_in(2)%%' AND pid <> %(own)s
    """
    generation.for_reading()
    cut = wait_for(others)
    sql.rows("SELECT pg_terminate_backend(pid) FROM unnest(%(pids)s::int[]) pid", pids=cut)
    assert wait_for(lambda: others() - cut)
