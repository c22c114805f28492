import subprocess
import sys
from datetime import timedelta

import django.test
import pytest
from django.db.models.functions import Now

from core.cache import generation
from outbox.models import Job
from tests import outages
from tests.jobs import drain
from tests.ops.visitors import Samples
from tests.stack.harness import ROOT


@pytest.fixture
def scrape(servers, settings):
    settings.METRICS_TOKEN = "sesame"
    http = django.test.Client(headers={"Authorization": "Bearer sesame"})
    return lambda: Samples(http.get("/metrics").content.decode())


@pytest.mark.parametrize(
    ("token", "header"),
    [("", ""), ("", "Bearer "), ("sesame", ""), ("sesame", "Bearer sésame"), ("sesame", "sesame")],
)
def test_metrics_are_closed_without_the_token_even_on_loopback(servers, settings, token, header):
    settings.METRICS_TOKEN = token
    response = django.test.Client().get("/metrics", headers={"Authorization": header})
    assert response.status_code == 401
    assert "TWITE_METRICS_TOKEN" in response.json()["detail"]


def test_requests_are_counted_by_pattern_so_clients_cannot_add_series(scrape, ada):
    def visit(n):
        ada.get(f"/v1/tweets/{n}", status=404)
        ada.http.get(f"/nowhere/{n}")
        ada.http.generic("ODD" + "X" * n, "/healthz")
        return scrape()

    visit(1)
    before, after = visit(2), visit(3)
    assert [s.labels for s in after.all] == [s.labels for s in before.all]
    route = "/v1/tweets/{tweet_id}"
    for name, labels in [
        ("twite_responses_total", {"route": route, "status": "404"}),
        ("twite_request_duration_seconds_count", {"route": route, "method": "GET"}),
        ("twite_responses_total", {"route": "other"}),
    ]:
        assert after.total(name, **labels) == before.total(name, **labels) + 1


def test_a_warm_home_is_all_hits_and_a_cold_one_is_not(scrape, ada):
    def lookups_of_a_read():
        before = scrape()
        ada.home()
        after, name = scrape(), "twite_cache_lookups_total"
        return [
            after.total(name, kind="tweet", result=r) - before.total(name, kind="tweet", result=r)
            for r in ("hit", "miss")
        ]

    for n in range(3):
        ada.tweet(f"number {n}")
    outages.cache_server().flushdb()
    assert lookups_of_a_read() == [0, 3]
    assert lookups_of_a_read() == [3, 0]


def test_the_outbox_shows_depth_lag_and_parked_jobs(scrape, ada):
    ada.tweet("one")
    ada.tweet("two")
    Job.objects.update(created_at=Now() - timedelta(seconds=40))
    waiting = scrape()
    assert waiting.total("twite_outbox_pending", queue="fanout") == 2
    assert 40 <= waiting.total("twite_outbox_lag_seconds", queue="fanout") < 100
    assert 40 <= waiting.total("twite_fanout_lag_seconds") < 100

    Job.objects.filter(queue="fanout").update(parked_at=Now())
    drain()
    settled = scrape()
    assert settled.total("twite_fanout_lag_seconds") == 0
    assert settled.total("twite_outbox_parked", queue="fanout") == 2
    assert settled.total("twite_outbox_pending") == settled.total("twite_outbox_lag_seconds") == 0


def test_the_breaker_shows_while_redis_fails(scrape):
    with outages.refusing_writes():
        generation.poll()
        assert scrape().total("twite_breaker_open", server="cache") == 1
    generation.poll()
    assert scrape().total("twite_breaker_open", server="cache") == 0


def test_dead_processes_keep_their_counts_lose_their_gauges_and_leave_no_more_files(tmp_path):
    script = f"""
import os, pathlib, sys
from core import metrics
metrics.share(pathlib.Path({str(tmp_path)!r}))
metrics.count_request("GET", "/", 200, 0.1)
metrics.note_breaker("cache", is_open=True)
seen = {{s.name: s.value for family in metrics.collect() for s in family.samples}}
print(int(seen["twite_responses_total"]), int(seen["twite_breaker_open"]), flush=True)
sys.stdin.read()
"""

    def live_together(count):
        started, reports = [], []
        for _ in range(count):
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            started.append(subprocess.Popen([sys.executable, "-c", script], cwd=ROOT, **pipes))
            reports.append(started[-1].stdout.readline().strip())
        for process in started:
            with process:
                process.kill()
        return reports

    assert live_together(2) == ["1 1", "2 2"]
    files = set(tmp_path.iterdir())
    assert live_together(1) + live_together(2) == ["3 1", "4 1", "5 2"]
    assert set(tmp_path.iterdir()) == files
