"""The model test has several processes with caches of their own. These are the edges."""

from contextlib import contextmanager
from contextvars import Context
from unittest import mock

import pytest
from django.utils import timezone

from core.cache import changes, generation, local, redis
from core.cache.records import Records
from core.models import OlderRelease
from tests import outages


@pytest.fixture
def table(servers, monkeypatch):
    monkeypatch.setattr(local, "process", local.ProcessCache())
    return {"a": "old", "b": "other"}


@pytest.fixture
def notes(table):
    return Records("note", str, lambda keys: {key: table[key] for key in keys if key in table})


@contextmanager
def request():
    local.catch_up(lambda cache: [])
    try:
        yield
    finally:
        local.finish()


def read(notes, key="a"):
    with request():
        return notes.get(key)


def behind_the_log_s_back(table):
    table["a"] = "new"
    redis.round_trip([("DEL", f"{generation.for_reading().name}:note:a")])


def test_a_record_is_kept_until_the_log_names_it(table, notes):
    assert read(notes) == "old"
    behind_the_log_s_back(table)
    notes.refresh("b")
    assert read(notes) == "old"
    assert notes.get("a") == "new"  # Outside a request that has caught up, it is not used.
    notes.forget("a")
    assert read(notes) == "new"


@pytest.mark.parametrize("loss", ["trimmed", "evicted", "flushed", "retired", "turned off"])
def test_the_cache_is_not_trusted_without_its_log(table, notes, loss, monkeypatch, settings):
    read(notes)
    behind_the_log_s_back(table)
    if loss == "trimmed":
        monkeypatch.setattr(changes, "KEPT", 2)
        for key in "axyz":
            notes.forget(key)
    elif loss == "evicted":
        redis.round_trip([("DEL", f"{generation.for_reading().name}:changes")])
    elif loss == "flushed":
        outages.cache_server().flushall()
    elif loss == "retired":
        generation.retire()
        generation.poll()
    else:
        settings.PROCESS_CACHE_MB = 0
    assert read(notes) == "new"


def test_it_waits_for_a_release_that_writes_no_log(table, notes):
    OlderRelease.objects.create(number=1, seen_at=timezone.now())
    generation.poll()
    read(notes)
    behind_the_log_s_back(table)
    assert read(notes) == "new"


def test_a_slow_fill_does_not_bring_back_what_another_request_dropped(table, notes):
    def change_and_catch_up():
        table["a"] = "new"
        notes.refresh("a")
        read(notes, "b")

    def keep(kind, entries, read_after):
        patch.stop()
        Context().run(change_and_catch_up)
        local.process.keep(kind, entries, read_after)

    patch = mock.patch.object(local.process, "keep", keep)
    patch.start()
    assert read(notes) == "old"
    assert read(notes) == "new"


def test_its_size_is_bounded_and_small_kinds_are_not_pushed_out(table, notes, settings):
    settings.PROCESS_CACHE_MB = 1
    essays = Records("essay", str, lambda keys: dict.fromkeys(keys, "x" * 1000))
    read(notes)
    for start in range(0, 2000, 100):
        with request():
            essays.get_many(range(start, start + 100))
        assert sum(shelf.size for shelf in local.process.shelves.values()) <= 2**20
    assert 100 < len(local.process.shelf("essay")) < 1000
    assert notes.unverified("a") == "old"


def test_a_cache_that_thrashes_takes_no_more_for_a_while(table, notes, settings, monkeypatch):
    settings.PROCESS_CACHE_MB = 1
    monkeypatch.setattr(local, "_THRASHING_SECONDS", 600)
    essays = Records("essay", str, lambda keys: dict.fromkeys(keys, "x" * 1000))
    with request():
        essays.get_many(range(2000))
    assert (read(notes), notes.unverified("a")) == ("old", None)


def test_a_revoked_token_is_refused_although_its_reads_were_prefetched(ada):
    ada.home(), ada.home()
    ada.delete("/v1/tokens/current")
    ada.get("/v1/timeline/home", status=401)


def test_a_prefetched_request_is_counted_once(ada, settings):
    settings.RATE_LIMITS = True
    answers = [ada.send("get", "/v1/timeline/home", limit=limit) for limit in (1, 2, "bad", 3)]
    assert [int(each["X-RateLimit-Remaining"]) for each in answers] == [2999, 2998, 2997, 2996]
