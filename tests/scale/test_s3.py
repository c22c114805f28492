import io
import os
import random
import zipfile

import httpx
import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage, storages
from django.core.management import call_command
from django.test.client import MULTIPART_CONTENT

from accounts import deletion, standing
from attachments import files
from attachments.models import Attachment
from moderation import cases, evidence
from moderation.models import Evidence
from outbox import running
from outbox.models import Job
from tests.jobs import drain, pending
from tests.media import samples
from tests.media.calls import fetch, form, upload
from tests.moderation.desk import Desk, report
from tests.scale.postgres import url_of_test_database
from tests.scale.seaweedfs import PRIVATE, PUBLIC, SeaweedFS
from tests.scale.site import UNLIMITED, Member
from tests.stack.harness import Stack, wait_for
from tests.transfer import archives
from tweets import withdrawal
from twitter import engines
from twitter.backup import saving

pytestmark = pytest.mark.scale


@pytest.fixture(scope="module")
def server():
    with SeaweedFS() as server:
        yield server


@pytest.fixture
def s3(server, servers, settings, monkeypatch):
    for name, value in server.settings.items():
        monkeypatch.setenv(name, value)
    settings.STORAGES, settings.MEDIA_URL = engines.storages(), engines.media_url("")
    server.empty()
    return server


def download(url):
    return httpx.get(url, trust_env=False)


def statuses(media):
    return {download(media[each]).status_code for each in ("url", "preview_url")}


def test_an_upload_is_public_at_once_with_its_content_type(s3, ada):
    media = upload(ada, samples.photo("PNG"))
    assert media["url"].startswith(f"{s3.url}/{PUBLIC}/")
    response = download(media["url"])
    assert response.content.startswith(b"\x89PNG")
    assert response.headers["Content-Type"] == "image/png"
    assert response.headers["Cache-Control"] == "max-age=60, must-revalidate"


def test_a_video_is_public_only_once_converted(s3, ada):
    video = upload(ada, samples.video())
    (source,) = s3.names(PRIVATE)
    assert download(f"{s3.url}/{PRIVATE}/{source}").status_code == 403
    assert s3.names(PUBLIC) == []
    drain()
    assert download(ada.get(f"/v1/media/{video['id']}")["url"]).content[4:8] == b"ftyp"
    assert s3.names(PRIVATE) == s3.names(PUBLIC) != []


def test_whatever_else_is_stored_stays_private(s3, ada):
    tweet = ada.tweet(media_ids=[upload(ada)["id"]])
    public = s3.names(PUBLIC)
    evidence.capture(cases.about(int(ada.id), int(tweet)))
    (copy,) = (each["name"] for each in Evidence.objects.get().files)
    call_command("publish_media")
    assert s3.names(PUBLIC) == public
    assert download(f"{s3.url}/{PRIVATE}/{copy}").status_code == 403
    stored = s3.client.head_object(Bucket=PRIVATE, Key=copy)
    assert (stored["ContentDisposition"], stored["CacheControl"]) == ("attachment", "no-store")
    with pytest.raises(ValueError, match="not a file that may be public"):
        storages["public"].copy_from(default_storage, copy)


def test_a_deleted_tweets_files_leave_without_waiting_for_the_media_worker(s3, ada):
    media = upload(ada)
    ada.delete(f"/v1/tweets/{ada.tweet(media_ids=[media['id']])}")
    running.run(list(Job.objects.exclude(queue__in=["media", "bulk"]).values_list("id", flat=True)))
    assert statuses(media) == {404}
    drain()
    assert s3.names(PRIVATE) == s3.names(PUBLIC) == []


def test_a_suspension_withdraws_an_accounts_files_until_it_ends(s3, ada, bob, monkeypatch):
    monkeypatch.setattr(withdrawal, "BATCH", 2)
    own, other = [upload(ada) for _ in range(3)], upload(bob)
    ada.tweet(media_ids=[own[0]["id"]])
    ada.edit(avatar_id=own[1]["id"], protected=True)
    drain()
    standing.suspend(int(ada.id))
    drain()
    assert [statuses(each) for each in (*own, other)] == [{404}, {404}, {404}, {200}]
    standing.reinstate(int(ada.id))
    drain()
    assert [statuses(each) for each in own] == [{200}] * 3
    assert download(own[0]["url"]).headers["Content-Type"] == "image/jpeg"


def test_a_takedown_withdraws_files_until_undone_and_evidence_stays_private(s3, ada, bob):
    moderator, media = Desk.of_moderator("mona"), upload(ada)
    tweet = ada.tweet(media_ids=[media["id"]])
    report(bob, tweet_id=tweet)
    action = moderator.on_tweet(tweet, "take_down")
    drain()
    assert s3.names(PUBLIC) == []
    assert [name for name in s3.names(PRIVATE) if name.startswith("evidence/")]
    moderator.undo(action)
    drain()
    assert (statuses(media), len(s3.names(PUBLIC))) == ({200}, 2)


def test_a_late_reinstatement_does_not_undo_a_new_suspension(s3, ada):
    media = upload(ada)
    for change in (standing.suspend, standing.reinstate, standing.suspend):
        change(int(ada.id))
    for job_id in reversed(pending()):
        running.run([job_id])
    assert statuses(media) == {404}


@pytest.mark.parametrize("is_saved_first", [False, True])
def test_an_account_deleted_during_an_upload_leaves_no_copy(s3, ada, monkeypatch, is_saved_first):
    save = files.save_converted

    def delete_meanwhile(*args):
        if is_saved_first:
            save(*args)
        deletion.delete(int(ada.id))
        drain()
        if not is_saved_first:
            save(*args)

    monkeypatch.setattr(files, "save_converted", delete_meanwhile)
    upload(ada)
    drain()
    assert s3.names(PUBLIC) == s3.names(PRIVATE) == []


def test_a_restore_leaves_no_public_copy_that_nothing_could_withdraw(s3, ada, new_stack, tmp_path):
    kept, backup, site = upload(ada), tmp_path / "backup", new_stack()
    saved = s3.names(PRIVATE)
    saving.save(backup, url_of_test_database())
    upload(ada)
    later = sorted(set(s3.names(PRIVATE)) - set(saved))
    for name in s3.names(PRIVATE):
        s3.client.delete_object(Bucket=PRIVATE, Key=name)

    refused = site.twite("restore", backup, env=s3.settings, check=False)
    assert f"The public storage already has {later[0]!r}" in refused.stderr
    assert s3.names(PRIVATE) == []

    for name in later:
        s3.client.delete_object(Bucket=PUBLIC, Key=name)
    assert "twite publish_media" in site.twite("restore", backup, env=s3.settings).stdout
    assert s3.names(PRIVATE) == s3.names(PUBLIC) == saved
    assert statuses(kept) == {200}


def test_a_public_bucket_is_added_later(s3, ada, settings, capsys):
    both = settings.STORAGES
    settings.STORAGES = {name: both[name] for name in both if name != "public"}
    media = upload(ada)
    assert s3.names(PUBLIC) == []
    own_url = "/media/" + Attachment.objects.get().file
    whole = fetch(own_url).getvalue()
    assert fetch(own_url, Range="bytes=6-99").getvalue() == whole[6:100]
    settings.STORAGES = both
    call_command("publish_media")
    assert capsys.readouterr().out == "Checked 1 uploads against the public bucket.\n"
    assert download(media["url"]).content == whole


def test_a_lost_file_holds_up_neither_its_job_nor_publishing_the_rest(s3, ada):
    lost, kept = upload(ada), upload(ada)
    default_storage.delete(Attachment.objects.get(id=lost["id"]).file)
    running.run(pending())
    assert pending() == []
    for name in s3.names(PUBLIC):
        storages["public"].delete(name)
    call_command("publish_media")
    assert statuses(kept) == {200}


def test_archives_and_exports_pass_through_the_private_bucket_alone(s3, ada):
    entities = {"media": [archives.media("a.png")]}
    tweet = archives.tweet(1, "look https://t.co/pic", extended_entities=entities)
    members = {"data/tweets_media/1-a.png": archives.picture()}
    job = archives.start(ada, archives.archive(tweet, files=members))
    assert (len(s3.names(PRIVATE)), s3.names(PUBLIC)) == (1, [])
    assert archives.finish(ada, job)["state"] == "done"
    picture = download(archives.timeline(ada)[0]["media"][0]["url"]).content
    with zipfile.ZipFile(io.BytesIO(archives.take(ada))) as export:
        assert picture in map(export.read, export.namelist())
    assert (len(s3.names(PRIVATE)), len(s3.names(PUBLIC))) == (3, 2)
    archives.undo(ada, job)
    assert s3.names(PUBLIC) == []


def test_a_large_zip_is_read_in_place(s3):
    members = {str(n): random.Random(n).randbytes(3_000_000) for n in range(4)}
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    default_storage.save("imports/1.zip", ContentFile(packed.getvalue()))
    with default_storage.open("imports/1.zip") as stored, zipfile.ZipFile(stored) as archive:
        assert {name: archive.read(name) for name in "2031"} == members
        assert stored.size == stored.seek(0, os.SEEK_END) == len(packed.getvalue())
    assert default_storage.listdir("imports") == ([], ["1.zip"])
    with pytest.raises(FileNotFoundError):
        default_storage.open("imports/2.zip")


def test_tweeting_goes_on_while_s3_is_down_and_withdrawal_catches_up(s3, ada):
    media = upload(ada)
    tweet, name = ada.tweet(media_ids=[media["id"]]), Attachment.objects.get().file
    drain()
    with s3.stopped():
        assert "file storage is unavailable" in upload(ada, status=503)["detail"]
        assert fetch(f"/media/{name}").status_code == 503
        ada.delete(f"/v1/tweets/{tweet}")
        ada.tweet()
        running.run(pending())
        assert set(Job.objects.values_list("attempts", "parked_at")) == {(0, None)}
    assert statuses(media) == {200}
    running.run(pending())
    assert s3.names(PRIVATE) == s3.names(PUBLIC) == []
    assert not Attachment.objects.exists()


def test_a_stack_keeps_no_file_on_its_disk(server):
    server.empty()
    with Stack(env=UNLIMITED | server.settings) as stack:
        ada, headers = Member(stack.url, "ada"), {"Content-Type": MULTIPART_CONTENT}
        video = ada.send("POST", "/v1/media", content=form(samples.video()), headers=headers)
        path = f"/v1/tweets/{ada.tweet('', media_ids=[video.json()['id']])}"
        url = wait_for(lambda: ada.get(path)["media"][0]["url"], seconds=90)
        assert download(url).headers["Content-Type"] == "video/mp4"
        assert not (stack.data_dir / "media").exists()
        ada.send("DELETE", path).raise_for_status()
        stack.drain()
        assert server.names(PRIVATE) == server.names(PUBLIC) == []
