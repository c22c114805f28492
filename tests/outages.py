"""Real outages of the test run's own Redis servers."""

import time
from contextlib import contextmanager

import redis
from django.conf import settings

import core.cache.redis
from tests.stack.harness import wait_for


def cache_server():
    return redis.Redis.from_url(settings.REDIS_URL)


@contextmanager
def refusing_writes(url=None, *, maxmemory=1):
    server = redis.Redis.from_url(url or settings.REDIS_URL)
    before = server.config_get("maxmemory", "maxmemory-policy")
    server.config_set("maxmemory-policy", "noeviction", "maxmemory", maxmemory)
    try:
        yield
    finally:
        for name, value in before.items():
            server.config_set(name, value)
        wait_for(core.cache.redis.probe)


@contextmanager
def frozen(seconds):
    """Redis takes connections and answers nothing. The block ends no sooner than the freeze."""
    cache_server().client_pause(int(seconds * 1000))
    thaws_at = time.monotonic() + seconds
    try:
        yield
    finally:
        time.sleep(max(0, thaws_at - time.monotonic()))
        wait_for(core.cache.redis.probe)
