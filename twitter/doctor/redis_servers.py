"""Checks of the cache and the broker."""

import contextlib
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

import kombu
import redis
from django.conf import settings

from core.cache.redis_cluster import Cluster
from timelines import windows
from twitter import tls
from twitter.doctor.findings import Finding, advise, require

OLDEST_REDIS = 7
TIMEOUT_SECONDS = 3


def cache() -> Iterator[Finding]:
    for name, url in _cache_servers().items():
        yield from _cache_server(name, url)


def broker() -> Iterator[Finding]:
    url = settings.CELERY_BROKER_URL
    if url.startswith("amqp"):
        url, ssl = tls.for_celery("CELERY_BROKER_URL", url)
        with kombu.Connection(url, ssl=ssl, connect_timeout=TIMEOUT_SECONDS) as connection:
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
        # Compares `run_id`, because two URLs can lead to the same server.
        caches = {_info(url)["run_id"] for url in _cache_servers().values()}
        are_apart = _info(settings.CELERY_BROKER_URL)["run_id"] not in caches
        yield require(
            are_apart,
            f"The cache and the broker are {'two servers' if are_apart else 'one server'}",
            "Give CELERY_BROKER_URL a Redis of its own: one must evict, and the other must not.",
        )


def _cache_server(name: str, url: str) -> Iterator[Finding]:
    info = _info(url)
    yield require(
        int(str(info["redis_version"]).split(".")[0]) >= OLDEST_REDIS,
        f"{name} is Redis {info['redis_version']}",
        f"Upgrade it to {OLDEST_REDIS} or newer.",
    )
    if not settings.REDIS_CLUSTER:
        yield _standalone_primary(name, info)
    yield require(
        info["maxmemory_policy"].startswith("allkeys-"),
        f"{name}'s maxmemory-policy is {info['maxmemory_policy']}",
        "Set `maxmemory-policy allkeys-lru`, so that a full cache goes on taking writes.",
    )
    yield require(
        info["maxmemory"],
        f"{name}'s maxmemory is {info['maxmemory_human'] if info['maxmemory'] else 'not set'}",
        "Set `maxmemory` to what the host can spare, or the cache grows until it is killed.",
    )
    yield _listpack(name, url)
    if settings.REDIS_CLUSTER:
        yield _coverage(name, url)


def _standalone_primary(name: str, info: dict[str, Any]) -> Finding:
    if info.get("cluster_enabled"):
        remedy = "List some of its nodes in TWITE_REDIS_CLUSTER, or Twite cannot use it."
        return Finding("FAIL", f"{name} is part of a Redis Cluster", remedy)
    return require(
        info["role"] == "master",
        f"{name} is a {'primary' if info['role'] == 'master' else 'replica'}",
        "Point REDIS_URL at the primary.",
    )


def _cache_servers() -> dict[str, str]:
    """The URL of the cache, or of each of its cluster's nodes, keyed by its name in the report."""
    if not settings.REDIS_CLUSTER:
        return {"The cache": settings.REDIS_URL}
    members = Cluster(settings.REDIS_URL, settings.REDIS_CLUSTER).members()
    return {f"The cache {host}:{port}": _url_of(host, port) for host, port in members}


def _url_of(host: str, port: int) -> str:
    url = urlsplit(settings.REDIS_URL)
    user, at, _ = url.netloc.rpartition("@")
    return url._replace(netloc=f"{user}{at}{f'[{host}]' if ':' in host else host}:{port}").geturl()


def _listpack(server: str, url: str) -> Finding:
    name = "zset-max-listpack-entries"
    remedy = f"Set `{name} 1024`, or each full home window takes ten times the memory."
    try:
        with _client(url) as client:
            entries = int(client.config_get(name)[name])
    except (redis.ResponseError, KeyError):
        return advise(False, f"{server} does not tell its {name}", remedy)
    return require(entries > windows.CAP + 1, f"{server}'s {name} is {entries}", remedy)


def _coverage(server: str, url: str) -> Finding:
    name, value = "cluster-require-full-coverage", "unknown"
    with contextlib.suppress(redis.ResponseError, KeyError), _client(url) as client:
        value = client.config_get(name)[name]
    remedy = f"Set `{name} no`, or losing one primary may cost the whole cache."
    return advise(value == "no", f"{server}'s {name} is {value}", remedy)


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
