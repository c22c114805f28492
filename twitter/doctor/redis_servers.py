"""Checks of the cache and the broker."""

from collections.abc import Iterator
from typing import Any

import kombu
import redis
from django.conf import settings

from timelines import windows
from twitter.doctor.findings import Finding, advise, require

OLDEST_REDIS = 7
TIMEOUT_SECONDS = 3


def cache() -> Iterator[Finding]:
    info = _info(settings.REDIS_URL)
    yield require(
        int(str(info["redis_version"]).split(".")[0]) >= OLDEST_REDIS,
        f"The cache is Redis {info['redis_version']}",
        f"Upgrade it to {OLDEST_REDIS} or newer.",
    )
    yield require(
        info["role"] == "master",
        f"The cache is a {'primary' if info['role'] == 'master' else 'replica'}",
        "Point REDIS_URL at the primary.",
    )
    yield require(
        info["maxmemory_policy"].startswith("allkeys-"),
        f"The cache's maxmemory-policy is {info['maxmemory_policy']}",
        "Set `maxmemory-policy allkeys-lru`, so that a full cache goes on taking writes.",
    )
    yield require(
        info["maxmemory"],
        f"The cache's maxmemory is {info['maxmemory_human'] if info['maxmemory'] else 'not set'}",
        "Set `maxmemory` to what the host can spare, or the cache grows until it is killed.",
    )
    yield _listpack()


def broker() -> Iterator[Finding]:
    url = settings.CELERY_BROKER_URL
    if url.startswith("amqp"):
        with kombu.Connection(url, connect_timeout=TIMEOUT_SECONDS) as connection:
            connection.ensure_connection(max_retries=0)
        yield Finding("ok", "The broker answers")
        return
    info = _info(url)
    yield require(
        info["maxmemory_policy"] == "noeviction",
        f"The broker's maxmemory-policy is {info['maxmemory_policy']}",
        "Set `maxmemory-policy noeviction`, or jobs wait for their leases whenever it fills.",
    )


def separation() -> Iterator[Finding]:
    if settings.CELERY_BROKER_URL.startswith("redis"):
        # By process, as two URLs can lead to one.
        runs = {_info(url)["run_id"] for url in (settings.REDIS_URL, settings.CELERY_BROKER_URL)}
        yield require(
            len(runs) == 2,
            f"The cache and the broker are {'two servers' if len(runs) == 2 else 'one server'}",
            "Give CELERY_BROKER_URL a Redis of its own: one must evict, and the other must not.",
        )


def _listpack() -> Finding:
    name = "zset-max-listpack-entries"
    remedy = f"Set `{name} 1024`, or each full home window takes ten times the memory."
    try:
        with _client(settings.REDIS_URL) as client:
            entries = int(client.config_get(name)[name])
    except (redis.ResponseError, KeyError):
        return advise(False, f"The cache does not tell its {name}", remedy)
    return require(entries > windows.CAP + 1, f"The cache's {name} is {entries}", remedy)


def _info(url: str) -> dict[str, Any]:
    with _client(url) as client:
        info: dict[str, Any] = client.info()
    return info


def _client(url: str) -> Any:
    if not url:
        raise redis.ConnectionError("its URL is not set")
    return redis.Redis.from_url(
        url, socket_timeout=TIMEOUT_SECONDS, socket_connect_timeout=TIMEOUT_SECONDS, retry=None
    )
