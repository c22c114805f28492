"""Each check passes on a sound site, and fails when its own fault is there."""

import io
import time
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.core.management import CommandError, call_command
from django.db import connection, transaction
from django.db.models.functions import Now

from accounts.models import User
from core import sql
from outbox.models import Job
from tests.jobs import drain
from tests.ops.faults import configured, workers_in_use
from twitter.doctor import host, postgres, redis_servers
from twitter.stack.ports import free_port


@pytest.mark.parametrize(
    ("server", "name", "value"),
    [
        ("REDIS_URL", "zset-max-listpack-entries", "128"),
        ("REDIS_URL", "maxmemory-policy", "noeviction"),
        ("REDIS_URL", "maxmemory", "0"),
        ("CELERY_BROKER_URL", "maxmemory-policy", "allkeys-lru"),
    ],
)
def test_a_wrong_redis_setting(fault, settings, server, name, value):
    with configured(getattr(settings, server), name, value):
        assert f"Set `{name}" in fault()


def test_one_redis_under_two_names(fault, settings):
    settings.CELERY_BROKER_URL = settings.REDIS_URL.replace("127.0.0.1", "localhost")
    assert "are one server" in fault(2)


@pytest.mark.parametrize("scheme", ["redis", "amqp"])
def test_a_broker_that_is_away_is_named_without_its_password(fault, settings, scheme):
    settings.CELERY_BROKER_URL = f"{scheme}://me:hunter2@127.0.0.1:{free_port()}/0"
    found = fault(2 if scheme == "redis" else 1)
    assert "Cannot check the broker" in found
    assert "hunter2" not in found


def test_versions_that_are_too_old(fault, monkeypatch):
    monkeypatch.setattr(redis_servers, "OLDEST_REDIS", 99)
    monkeypatch.setattr(postgres, "POSTGRES_MAJOR", "98")
    monkeypatch.setattr(host, "requires", lambda name: ["django>=97", "msgspec", "not-installed"])
    found = fault(3)
    assert all(each in found for each in ("to 99", "to 98", "lacks django>=97, not-installed."))


@pytest.mark.parametrize("seconds", [-2, 2])
def test_a_wrong_clock(fault, monkeypatch, seconds):
    monkeypatch.setattr(postgres, "time", SimpleNamespace(time=lambda: time.time() + seconds))
    assert "Run NTP" in fault()


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("jit = on", "warn Postgres has jit on"),
        ("default_transaction_read_only = on", "only reads"),
        ("idle_in_transaction_session_timeout = 0", "would keep its locks"),
    ],
)
def test_a_wrong_postgres_setting(fault, setting, expected):
    sql.execute(f"SET {setting}")
    try:
        assert expected in fault()
    finally:
        connection.close()


def test_few_connections_to_spare(fault, monkeypatch):
    monkeypatch.setattr(postgres, "_CLIENTS", "SELECT 190")
    assert "190 of 200 connections" in fault()


def test_a_pending_migration_and_a_half_built_index(fault):
    with transaction.atomic():
        sql.execute("DELETE FROM django_migrations WHERE app = 'outbox' AND name > '0002'")
        sql.execute("UPDATE pg_index SET indisvalid = false WHERE indexrelid = 'job_due'::regclass")
        found = fault(2)
        transaction.set_rollback(True)
    assert "from outbox.0002_job_request_id" in found
    assert "indexes: job_due" in found


def test_late_and_parked_jobs(fault, ada):
    ada.tweet()
    fanout = Job.objects.filter(queue="fanout")
    fanout.update(created_at=Now() - timedelta(seconds=31))
    assert "The fanout queue is" in fault()
    fanout.update(parked_at=Now())
    assert "twite outbox --retry" in fault()


def test_wrong_counts_are_found_and_left_for_recount(fault, ada, bob):
    bob.like(ada.tweet())
    bob.follow(ada)
    drain()
    User.objects.filter(id=ada.id).update(follower_count=5, tweet_count=7)
    sql.execute("UPDATE tweets_countershard SET likes = 9")
    assert fault(3) == fault(3)
    call_command("recount", stdout=io.StringIO())
    fault(0)


def test_counts_are_sampled_unless_all_are_asked_for(person, monkeypatch):
    monkeypatch.setattr(postgres, "SAMPLE", 1)
    for _ in range(5):
        person(follower_count=1)
    assert next(postgres.counts()).text.endswith(("1 of 1 checked", "2 of 2 checked"))
    assert next(postgres.counts(everything=True)).text.endswith("5 of 5 checked")


def test_a_storage_that_cannot_be_written_and_a_full_disk(fault, settings, tmp_path, monkeypatch):
    settings.MEDIA_ROOT = tmp_path / "file"
    settings.MEDIA_ROOT.touch()
    monkeypatch.setattr(host, "LEAST_FREE_BYTES", 10**18)
    found = fault(2)
    assert "Cannot check the storage" in found
    assert "GB free" in found


def test_a_public_site_that_is_half_set_up(fault, settings, monkeypatch):
    settings.BASE_URL, settings.RATE_LIMITS = "https://twite.example", False
    monkeypatch.setenv("TWITE_SECRET_KEY", "secret")
    found = fault(4)
    for name in ("SECRET_KEY", "TRUSTED_PROXIES", "SMTP_URL", "RATE_LIMITS"):
        assert f"TWITE_{name}" in found


def test_a_failure_fails_the_command(servers):
    output = io.StringIO()
    with pytest.raises(CommandError, match=f"{1 + workers_in_use()} of the checks failed"):
        call_command("doctor", stdout=output)
    assert "FAIL  Postgres has fsync and synchronous_commit off\n      Turn" in output.getvalue()
