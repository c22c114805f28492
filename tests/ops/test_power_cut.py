"""What Twite has acknowledged is on the disk."""

import io
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.utils import timezone

from attachments import removal
from attachments.models import Attachment
from moderation import cases, evidence
from outbox.models import Job
from tests import disks
from tests.jobs import drain
from tests.media import samples
from tests.media.calls import statuses, upload
from tests.ops.test_backup_files import save
from tests.transfer import archives
from transfer.models import Export
from twitter.stack.folder import Credentials, DataFolder, write_json

__all__ = ["save"]


@pytest.fixture
def disk(save, settings, tmp_path):
    with disks.on_an_image(tmp_path / "disk", 32) as folder:
        settings.MEDIA_ROOT = folder / "data" / "media"
        yield folder


def files_in(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def survives(disk):
    with disks.after_a_power_cut(disk) as survivor:
        return files_in(survivor) == files_in(disk)


def test_djangos_own_storage_loses_an_upload(disk, ada, settings):
    plain = {"BACKEND": "django.core.files.storage.FileSystemStorage"}
    settings.STORAGES = {**settings.STORAGES, "default": plain}
    upload(ada)
    assert not survives(disk)


def test_every_kind_of_file_is_on_the_disk_when_its_write_returns(disk, save, ada):
    def write_secrets():
        with (folder := DataFolder(disk / "new" / "data")).claimed():
            write_json(folder.credentials_file, Credentials())
        (folder.path / "lock").unlink()
        write_json(folder.credentials_file, Credentials())

    writes = {
        "picture": lambda: tweets.append(ada.tweet(media_ids=[upload(ada)["id"]])),
        "evidence": lambda: evidence.capture(cases.about(int(ada.id), int(tweets[0]))),
        "video as sent": lambda: upload(ada, samples.video()),
        "converted video": drain,
        "export": lambda: archives.take(ada),
        "import": lambda: archives.start(ada, archives.archive(archives.tweet(1))),
        "removal": drain,
        "export_account": lambda: call_command(
            "export_account", "ada", disk / "ada.zip", stdout=io.StringIO()
        ),
        "backup": lambda: save(disk / "backup.zip"),
        "secrets": write_secrets,
    }
    tweets = []
    for name, write in writes.items():
        before = files_in(disk)
        write()
        assert files_in(disk) != before, name
        assert survives(disk), name


@pytest.mark.parametrize("damage", [lambda path: path.write_bytes(b""), lambda path: path.unlink()])
def test_lost_files_are_not_served_and_the_doctor_and_the_backup_name_them(
    save, fault, ada, settings, damage
):
    picture = upload(ada)
    evidence.capture(cases.about(int(ada.id), int(ada.tweet(media_ids=[picture["id"]]))))
    archives.take(ada)
    upload(ada, samples.video())
    archives.start(ada, archives.archive(archives.tweet(1)))
    assert (fault(0), save().lost) == ("", [])

    names = sorted(map(str, files_in(settings.MEDIA_ROOT)))
    assert len(names) == 6
    for name in names:
        damage(settings.MEDIA_ROOT / name)
    assert save().lost == names
    assert f"FAIL Missing or empty files: 6 of 6 checked, such as {', '.join(names)}" in fault()
    assert statuses(picture) == [404, 404]
    ada.get(f"/v1/exports/{Export.objects.get().id}/download", status=404)


def test_an_upload_that_a_crash_cut_short_is_discarded_and_a_waiting_video_is_not(save, ada):
    cut, waiting = (int(upload(ada, samples.video())["id"]) for _ in range(2))
    Job.objects.filter(event__attachment_id=cut).delete()
    default_storage.delete(Attachment.objects.get(id=cut).source)
    assert save().lost == []
    removal.discard_expired()
    ada.get(f"/v1/media/{cut}")
    Attachment.objects.update(created_at=timezone.now() - timedelta(minutes=11))
    removal.discard_expired()
    ada.get(f"/v1/media/{cut}", status=404)
    ada.get(f"/v1/media/{waiting}")
