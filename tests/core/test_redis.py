import pytest

from core.cache import generation, redis
from tests import outages
from tests.stack.harness import wait_for

pytestmark = pytest.mark.usefixtures("servers")


def test_a_time_out_opens_the_breaker_and_the_poller_closes_it():
    cache = generation.for_reading()
    outages.cache_server().client_pause(1000)
    with pytest.raises(redis.RedisDown, match="Timeout"):
        cache.run([("GET", "key")])
    assert redis.is_down()
    assert generation.for_reading() is None
    # No write was missed, so what is cached is still good.
    assert wait_for(generation.for_reading) == cache


def test_with_the_breaker_open_a_reader_never_probes(monkeypatch):
    generation.stop_polling()
    monkeypatch.setattr(generation._poller, "start", lambda: None)
    monkeypatch.setattr(generation, "_latest", generation._UNKNOWN)
    with pytest.raises(redis.RedisDown):
        redis.round_trip([("NO-SUCH-COMMAND",)])
    assert generation.for_reading() is None
    assert redis.is_down()


def test_a_late_reply_never_reaches_the_next_caller():
    with outages.frozen(0.6), pytest.raises(redis.RedisDown):
        redis.round_trip([("ECHO", "first")])
    assert redis.round_trip([("ECHO", "second")]) == [b"second"]


def test_replies_after_an_error_never_reach_the_next_caller():
    with pytest.raises(redis.RedisDown):
        redis.round_trip([("NO-SUCH-COMMAND",), ("ECHO", "first")])
    assert redis.round_trip([("ECHO", "second")]) == [b"second"]


def test_a_connection_that_redis_closed_is_replaced_unnoticed():
    generation.stop_polling()
    outages.cache_server().client_kill_filter(_type="normal")
    assert redis.round_trip([("PING",)]) == [b"PONG"]
    assert not redis.is_down()


def test_scripts_are_loaded_again_when_redis_has_lost_them(ada):
    tweet = ada.tweet()
    cache = generation.for_reading()
    outages.cache_server().script_flush()
    assert ada.home() == [tweet]
    assert generation.for_reading() == cache


def test_a_redis_that_refuses_writes_fails_the_probe():
    with outages.refusing_writes():
        assert redis.probe() is None
    assert redis.probe() == outages.cache_server().info()["run_id"]
