"""How imports and exports start, resume, end and are cleared away."""

import io
import subprocess
import sys
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.models import F

from accounts import deletion
from accounts.models import State, User
from outbox import progress, running
from search.models import Entry
from tests.jobs import drain, pending
from tests.stack.harness import ROOT, wait_for
from tests.stack.throwaway import neutral_environment
from tests.transfer.archives import (
    archive,
    bring,
    finish,
    imported,
    start,
    texts,
    tweet,
    tweets_js,
    undo,
    zipped,
)
from transfer import cleanup, limits
from transfer.imports import posts, staging
from transfer.models import Export, Import, Origin, Staged
from tweets.models import LIVE, Tweet

TEN = archive(*(tweet(n, str(n), reply_to=n - 1) for n in range(1, 11)))


@pytest.fixture
def short_turns(monkeypatch):
    for name in ("TURN_SECONDS", "READING_TURN_SECONDS"):
        monkeypatch.setattr(limits, name, 0)
    for module in (staging, posts):
        monkeypatch.setattr(module, "BATCH", 3)


def command(*args):
    call_command(*map(str, args), stdout=(output := io.StringIO()))
    return output.getvalue()


def test_a_job_goes_in_turns_shows_progress_and_clears_up(ada, short_turns):
    drain()
    job = start(ada, TEN)
    upload = Import.objects.get().file
    assert ada.http.get(f"/media/{upload}").status_code == 404
    assert progress.settled_until() > Import.objects.get().updated_at
    seen = []
    while pending():
        running.run(pending())
        seen.append(tuple(ada.get(f"/v1/imports/{job['id']}")["progress"].values()))
    assert {("reading", 6, None), ("importing", 6, 10), ("importing", 10, 10)} <= set(seen)
    assert texts(ada) == [str(n) for n in range(1, 11)]
    assert not default_storage.exists(upload)
    assert not Staged.objects.exists()


def test_an_import_can_be_called_off_halfway(ada, short_turns):
    job = start(ada, TEN)
    while not texts(ada):
        running.run(pending())
    undo(ada, job)
    assert (texts(ada), Staged.objects.count()) == ([], 0)


def test_a_file_that_ends_badly_leaves_nothing_visible(ada, short_turns):
    cut = tweets_js(*(tweet(n) for n in range(10)))[:-20]
    job = finish(ada, start(ada, zipped({"data/tweets.js": cut})))
    assert (job["state"], texts(ada), Staged.objects.count()) == ("failed", [], 0)
    assert "tweets.js is cut short" in job["error"]


def test_bad_requests_are_refused_at_once(ada):
    assert "no archive" in start(ada, b"\0\1\2", status=400)["detail"]
    assert "since" in start(ada, TEN, since="last May", status=400)["errors"]
    assert "until" in start(ada, TEN, since="2020-01-02", until="2020-01-01", status=400)["errors"]
    assert "dryrun" in start(ada, TEN, dryrun="true", status=400)["errors"]
    ada.post("/v1/imports", {"file": "x"}, status=415)
    assert ada.all("/v1/imports") == []


def test_an_account_has_one_import_at_a_time_and_only_sees_its_own(ada, bob):
    earlier = bring(ada, TEN)
    job = start(ada, TEN)
    assert start(ada, TEN, status=409)["code"] == "wrong_state"
    ada.delete(f"/v1/imports/{earlier['id']}", status=409)
    bob.get(f"/v1/imports/{job['id']}", status=404)
    bob.delete(f"/v1/imports/{job['id']}", status=404)
    assert (ada.ids("/v1/imports", limit=1), bob.ids("/v1/imports")) == (
        [job["id"], earlier["id"]],
        [],
    )


def test_there_is_a_limit_each_day(ada, settings, monkeypatch):
    settings.RATE_LIMITS = True
    monkeypatch.setattr(limits, "IMPORTS_A_DAY", 1)
    bring(ada, TEN)
    assert "1 imports a day" in start(ada, TEN, status=429)["detail"]


def test_a_job_that_keeps_failing_or_stalls_is_given_up(ada, monkeypatch):
    job = start(ada, TEN)
    monkeypatch.setattr(posts, "add_next", lambda *args: 1 / 0)
    for _ in range(6):
        running.run(pending())
    assert "kept failing" in ada.get(f"/v1/imports/{job['id']}")["error"]
    assert not running.parked()
    job = start(ada, TEN)
    Import.objects.update(updated_at=F("updated_at") - limits.STALLED_AFTER)
    cleanup.end_overdue()
    assert "stopped making progress" in finish(ada, job)["error"]


def test_suspension_stops_an_import(ada):
    start(ada, TEN)
    User.objects.filter(id=ada.id).update(state=State.SUSPENDED)
    drain()
    assert (Import.objects.get().state, Tweet.objects.count()) == ("failed", 0)


def test_an_export_is_its_owners_alone_even_when_suspended_and_expires(person, bob, stranger):
    ada = person("ada", state=State.SUSPENDED)
    job = ada.post("/v1/exports", status=202)
    path = f"/v1/exports/{job['id']}"
    ada.post("/v1/exports", status=409)
    ada.get(f"{path}/download", status=409)
    drain()
    job, name = ada.get(path), Export.objects.get().file
    response = ada.http.get(job["url"], headers={"Accept": "application/zip"})
    assert (response["Content-Type"], len(response.getvalue())) == ("application/zip", job["size"])
    bob.get(f"{path}/download", status=404)
    bob.delete(path, status=404)
    stranger.get(f"{path}/download", status=401)
    Export.objects.update(updated_at=F("updated_at") - limits.EXPORT_LIFETIME - timedelta(hours=1))
    ada.get(f"{path}/download", status=404)
    cleanup.end_overdue()
    drain()
    assert (ada.get(path)["state"], default_storage.exists(name)) == ("expired", False)


def test_discarding_an_export_or_deleting_its_account_removes_the_file(ada, bob):
    bring(bob, TEN)
    hers = ada.post("/v1/exports")
    bob.post("/v1/exports")
    drain()
    names = list(Export.objects.values_list("file", flat=True))
    assert all(map(default_storage.exists, names))
    ada.delete(f"/v1/exports/{hers['id']}", status=204)
    deletion.delete(int(bob.id))
    drain()
    assert not any(map(default_storage.exists, names))
    assert (Import.objects.count(), Origin.objects.count()) == (0, 0)


def test_the_commands_preview_import_export_and_undo(ada, bob, tmp_path):
    path, out = tmp_path / "x.zip", tmp_path / "ada.zip"
    path.write_bytes(archive(tweet(1, "mine"), tweet(2, "RT @bo: his")))
    assert command("import_archive", "ada", path, "--dry-run").splitlines() == [
        "Would import 1 tweet.",
        "Would skip 1 tweet: retweets, which are not your text (x:2).",
    ]
    assert command("import_archive", "ada", path).startswith("Imported 1 tweet.")
    assert command("import_archive", "ada", path).startswith("Imported nothing.")
    command("export_account", "ada", out)
    assert imported(bring(bob, out.read_bytes()))["tweets"] == 1
    command("import_archive", "ada", "--undo")
    assert (texts(ada), texts(bob)) == ([], ["mine"])
    for cause, args in {
        "no active account": ["import_archive", "nobody", path],
        "No such file": ["import_archive", "ada", tmp_path / "absent"],
        "no import to undo": ["import_archive", "ada", "--undo"],
        "exists already": ["export_account", "ada", out],
    }.items():
        with pytest.raises(CommandError, match=cause):
            command(*args)


def test_a_killed_command_resumes_where_it_was(ada, tmp_path, settings):
    total, path = 5000, tmp_path / "x.zip"
    path.write_bytes(archive(*(tweet(n, str(n), reply_to=n - 1) for n in range(1, total + 1))))
    database = "postgres://{USER}:{PASSWORD}@{HOST}:{PORT}/{NAME}".format(
        **connection.settings_dict
    )
    env = neutral_environment() | {
        "DATABASE_URL": database,
        "REDIS_URL": settings.REDIS_URL,
        "CELERY_BROKER_URL": settings.CELERY_BROKER_URL,
        "TWITE_DATA_DIR": str(tmp_path),
    }
    args = [sys.executable, ROOT / "manage.py", "import_archive", "ada", path]
    with subprocess.Popen(args, env=env) as process:
        wait_for(lambda: Tweet.objects.exists() or process.poll() is not None, seconds=60)
        process.kill()
    assert 0 < Tweet.objects.count() < total
    assert command("import_archive", "ada", path).splitlines()[:2] == [
        f"Resuming import {Import.objects.get().id}.",
        "Imported 5,000 tweets.",
    ]
    rows = list(Tweet.objects.filter(LIVE).order_by("id").values_list("text", "id", "reply_to"))
    assert [int(row[0]) for row in rows] == list(range(1, total + 1))
    assert [row[2] for row in rows[1:]] == [row[1] for row in rows[:-1]]
    assert ada.get("/v1/users/me")["tweet_count"] == total
    assert Entry.objects.count() == total
