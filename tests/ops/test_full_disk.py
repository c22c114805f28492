"""On a full disk reads go on, and a write gets 503 and costs nothing."""

import io
import os
import subprocess
import sys
import tempfile
import time
from types import SimpleNamespace

import django.test
import psycopg
import pytest
import yaml
from django.core.management import CommandError, call_command

from attachments import conversion, formats
from core import disk as room
from core import outages
from moderation.reports import REPORTING
from outbox import running
from outbox.models import Job
from tests import disks
from tests.jobs import drain, pending
from tests.media import samples
from tests.media.calls import form, statuses, upload
from tests.ops import visitors
from tests.ops.test_backup_files import save
from tests.ops.test_metrics import scrape
from tests.stack.harness import ROOT, wait_for
from tests.transfer import archives
from transfer import jobs, limits
from twitter.stack import child
from twitter.stack.program import Program

__all__ = ["save", "scrape"]


@pytest.fixture
def disk(tmp_path):
    with disks.in_memory(tmp_path / "disk", 8) as folder:
        yield folder


@pytest.fixture(params=["media", "temp"])
def place(request, disk, settings, tmp_path, monkeypatch):
    """The small disk, as the one for stored files or the one for temporary ones."""
    settings.MEDIA_ROOT = (disk if request.param == "media" else tmp_path) / "media"
    if request.param == "temp":
        monkeypatch.setattr(tempfile, "tempdir", str(disk))
    return disk


@pytest.fixture
def no_early_refusal(monkeypatch):
    """As when the disk fills after its room was checked: the kernel's own error comes."""
    monkeypatch.setattr(room, "require_room", lambda *args, **options: None)


def run_often():
    for _ in range(running.MAX_ATTEMPTS + 1):
        running.run(pending())
    assert not running.parked().exists()


@pytest.mark.parametrize("is_sudden", [False, True])
def test_uploads_get_503_and_cost_no_quota(place, ada, settings, monkeypatch, request, is_sudden):
    settings.ACTION_LIMITS = True
    monkeypatch.setattr("attachments.limits.MAX_UNUSED_VIDEOS", 1)
    monkeypatch.setattr(limits, "IMPORTS_A_DAY", 1)
    if is_sudden:
        request.getfixturevalue("no_early_refusal")
    archive = archives.archive(archives.tweet(1))
    picture = upload(ada)
    filler = disks.fill(place)
    for content in (samples.photo(), samples.video()):
        assert "no room" in upload(ada, content, status=503)["detail"]
    archives.start(ada, archive, status=503)
    assert statuses(picture) == [200, 200]

    filler.unlink()
    headers = {"Content-Type": django.test.client.MULTIPART_CONTENT}
    answer = ada.send("post", "/v1/media", form(samples.video()), headers=headers)
    assert (answer.status_code, answer["X-RateLimit-Remaining"]) == (201, "38")
    archives.bring(ada, archive)
    assert len([path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]) == 4


def test_accepted_work_waits_for_room_and_new_exports_get_503(place, ada, bob):
    video = upload(ada, samples.video())
    export = ada.post("/v1/exports", {}, status=202)
    tweet = archives.tweet(1, extended_entities={"media": [archives.media("a.png")]})
    files = {"data/tweets_media/1-a.png": archives.picture()}
    job = archives.start(bob, archives.archive(tweet, files=files))
    filler = disks.fill(place)
    bob.post("/v1/exports", {}, status=503)
    run_often()
    filler.unlink()
    Job.objects.update(last_error="")
    assert archives.imported(archives.finish(bob, job)) == {"tweets": 1, "media": 1}
    assert ada.get(f"/v1/media/{video['id']}")["state"] == "ready"
    assert ada.get(f"/v1/exports/{export['id']}")["state"] == "done"


def test_an_export_that_does_not_fit_fails_and_is_not_counted(place, ada, monkeypatch, request):
    monkeypatch.setattr(limits, "EXPORTS_A_DAY", 1)
    export = ada.post("/v1/exports", {}, status=202)
    request.getfixturevalue("no_early_refusal")
    filler = disks.fill(place)
    drain()
    assert ada.get(f"/v1/exports/{export['id']}")["error"] == jobs.NOT_STORED
    filler.unlink()
    assert archives.take(ada).startswith(b"PK")


@pytest.mark.parametrize(
    ("task", "content"), [("image", samples.photo), ("transcode", samples.video)]
)
def test_a_converter_without_room_does_not_blame_the_file(disk, task, content):
    (disk / "source").write_bytes(content())
    disks.fill(disk)
    with pytest.raises(OSError, match="space") as failure:
        conversion.run(task, formats.recognise(content()), disk, seconds=30)
    assert outages.is_outage(failure.value)


def test_a_report_whose_evidence_cannot_be_stored_costs_nothing(disk, settings, ada, bob):
    settings.MEDIA_ROOT = disk
    tweet = ada.tweet(media_ids=[upload(ada)["id"]])
    disks.fill(disk)
    bob.post("/v1/reports", {"tweet_id": tweet, "reason": "spam"}, status=503)
    assert REPORTING.of(SimpleNamespace(joined=time.time())).spend(int(bob.id)).used == 1


def test_rows_stop_before_postgres_has_no_room_but_reads_and_deletes_go_on(disk, settings, ada):
    tweet = ada.tweet()
    job = archives.start(ada, archives.archive(archives.tweet(1)))
    settings.OWN_POSTGRES_DIR = disk
    (disk / "other").write_bytes(bytes(6500 * 1024))
    run_often()
    assert ada.get(f"/v1/imports/{job['id']}")["state"] == "queued"
    ada.like(tweet)

    (disk / "more").write_bytes(bytes(1024 * 1024))
    ada.post("/v1/tweets", {"text": "hello"}, status=503)
    assert ada.http.post("/api/v1/statuses", {"status": "hello"}).status_code == 503
    assert django.test.Client().post("/reset-password").status_code == 503
    assert ada.home() == [tweet]
    ada.delete(f"/v1/tweets/{tweet}")


@pytest.mark.parametrize("is_full_at_start", [False, True])
def test_counting_never_kills_a_process(disk, is_full_at_start):
    script = f"""
import pathlib
from core import metrics
from tests import disks
disk = pathlib.Path({str(disk)!r})
if {is_full_at_start}:
    disks.fill(disk)
metrics.share(disk / "metrics")
for routes in (range(30), range(200), range(200, 400)):
    for route in routes:
        metrics.count_request("GET", f"/{{route}}", 200, 0.1)
    filler = disks.fill(disk)
    if route == 199:
        filler.unlink()
samples = [s for family in metrics.collect() for s in family.samples]
totals = {{s.labels["route"]: s.value for s in samples if s.name == "twite_responses_total"}}
print(totals["/0"], totals["/399"])
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "2.0 1.0\n"), done.stderr


def test_metrics_show_each_disk(disk, scrape, settings):
    settings.MEDIA_ROOT = disk
    (disk / "other").write_bytes(bytes(2**20))
    samples = scrape()
    assert samples.total("twite_disk_size_bytes", disk="media") == 8 * 2**20
    assert samples.total("twite_disk_free_bytes", disk="media") == 7 * 2**20
    assert samples.total("twite_disk_free_bytes", disk="data") > 0


def test_logs_are_bounded_and_shrink_on_a_full_disk(disk, monkeypatch):
    def sizes():
        return [path.stat().st_size for path in sorted(disk.glob("true.log*"))]

    monkeypatch.setattr(child, "LOG_LIMIT", 2**20)
    monkeypatch.setattr(child, "LOG_LIMIT_ON_A_FULL_DISK", 2**12)
    log = disk / "true.log"
    log.write_bytes(bytes(3 * 2**20) + b"the end")
    program = child.Child(Program(name="true", command=["true"], cwd=disk, env=os.environ), disk)
    program.popen.wait()
    assert sizes() == [0, 2**20]
    assert (disk / "true.log.1").read_bytes().endswith(b"the end")
    log.write_bytes(bytes(2**19))
    program.rotate_log()
    assert sizes() == [2**19, 2**20]
    disks.fill(disk)
    program.rotate_log()
    assert sizes() == [0, 2**12]


def test_compose_bounds_every_log():
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    assert all("max-size" in each["logging"]["options"] for each in services.values())


def test_a_backup_stops_before_it_fills_the_disk(disk, save, settings):
    settings.MEDIA_ROOT.mkdir()
    (settings.MEDIA_ROOT / "large").write_bytes(bytes(7 * 2**20))
    with pytest.raises(OSError, match="Too little space"):
        save(disk / "backup.zip")
    assert list(disk.iterdir()) == []


def test_a_killed_or_failed_backup_shows_until_the_next_clears_it_away(
    save, scrape, fault, settings, tmp_path, monkeypatch
):
    def state():
        samples = scrape()
        age = time.time() - samples.total("twite_backup_last_success_timestamp_seconds")
        return samples.total("twite_backup_failed"), age < 60, len(list(tmp_path.glob("*.partial")))

    def back_up(path=tmp_path / "backup.zip"):
        call_command("backup", path, stdout=io.StringIO())

    script = f"""
import pathlib, sys
from core import backups
from twitter.backup import archive
with backups.recorded(), archive.writing(pathlib.Path({str(tmp_path / "killed.zip")!r})):
    print(flush=True)
    sys.stdin.read()
"""
    settings.DATA_DIR = tmp_path / "data"
    env = os.environ | {"TWITE_DATA_DIR": str(settings.DATA_DIR)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT, env=env, **pipes) as killed:
        killed.stdout.readline()
        save()  # It leaves a living writer's draft alone.
        assert state() == (0, False, 1)
        killed.kill()
    assert state() == (1, False, 1)
    assert "The last backup did not finish" in fault()

    url = "postgresql://{USER}:{PASSWORD}@{HOST}:{PORT}/{NAME}"
    monkeypatch.setenv("DATABASE_URL", url.format(**settings.DATABASES["default"]))
    monkeypatch.setattr("signal.signal", lambda *args: None)
    back_up()
    assert state() == (0, True, 0)
    with pytest.raises(CommandError):
        back_up(tmp_path / "nowhere" / "backup.zip")
    assert state() == (1, True, 0)


@pytest.mark.scale
def test_a_stack_serves_reads_on_a_full_disk_and_recovers_by_itself(new_stack, tmp_path):
    def send_picture():
        return http.post("/v1/media", files={"file": samples.photo()})

    def read_everything():
        for path in ("/v1/timeline/home", f"/v1/tweets/{tweet}", "/v1/search?q=hello", url):
            assert http.get(path).status_code == 200, path
        for n, method in enumerate(("GET", "HEAD", "OPTIONS", "DELETE") * 5):
            assert http.request(method, paths[n % len(paths)]).status_code < 500

    def force(*statements):
        with psycopg.connect(stack.status()["database_url"], autocommit=True) as database:
            for statement in statements:
                database.execute(statement)

    paths = ["/v1/users/1", "/v1/exports", "/v1/imports/1", "/v1/notifications", "/healthz"]
    with disks.on_an_image(tmp_path / "disk", 512) as disk:
        (disk / "tmp").mkdir()
        stack = new_stack(data_dir=disk / "data", env={"TMPDIR": str(disk / "tmp")}).start()
        with visitors.visitor(stack, visitors.join(stack, "ada")) as http:
            picture = send_picture().json()
            body = {"text": "hello", "media_ids": [picture["id"]]}
            tweet, url = http.post("/v1/tweets", json=body).json()["id"], picture["url"]
            with disks.after_a_power_cut(disk) as survivor:
                assert (survivor / "data" / url.removeprefix(f"{stack.url}/")).stat().st_size
            pids = stack.status()["pids"]
            wait_for((disk / "data" / "reserve").exists)

            # Late in a WAL segment, a checkpoint also tries to make the next, and reports failing.
            force("SELECT pg_switch_wal()", "CREATE TABLE scratch ()", "DROP TABLE scratch")
            filler = disks.fill(disk)
            force("CHECKPOINT")
            read_everything()
            assert send_picture().status_code == 503
            assert http.post("/v1/tweets", json={"text": "more"}).status_code == 503
            wait_for(lambda: "is full" in stack.output)
            force("SELECT pg_switch_wal()", "CREATE TABLE scratch ()", "DROP TABLE scratch")
            assert http.post("/v1/tweets", json={"text": "more"}).status_code == 503
            assert visitors.scrape(stack).total("twite_disk_free_bytes", disk="data") < 2**26
            assert stack.status()["pids"] == pids
            assert "PANIC" not in stack.log("postgres")

            stack.stop()
            stack.start()
            read_everything()

            filler.unlink()
            assert send_picture().status_code == 201
            assert http.post("/v1/tweets", json={"text": "more"}).status_code == 201
            wait_for((disk / "data" / "reserve").exists)
        stack.stop()
