"""What goes into a backup file, and which files are refused."""

import json
import stat
from urllib.parse import urlsplit
from zipfile import ZipFile

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage, storages
from django.db import connection

from attachments.models import Attachment
from tests.media.calls import upload
from twitter.backup import archive, restoring, saving
from twitter.stack.errors import StackError
from twitter.stack.folder import DataFolder


@pytest.fixture
def save(servers, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "media"
    details = connection.settings_dict
    url = "postgresql://{USER}:{PASSWORD}@{HOST}:{PORT}/{NAME}".format(**details)
    return lambda path=tmp_path / "backup": saving.save(path, url)


@pytest.fixture
def backup(save, tmp_path):
    default_storage.save("ab/kept.jpg", ContentFile(b"picture" * 10))
    save()
    return tmp_path / "backup"


def refusal(path):
    folder = path.parent / "new"
    with pytest.raises(StackError) as refused:
        restoring.restore(path, DataFolder(folder))
    assert not folder.exists()
    return str(refused.value)


def rewrite(path, **changes):
    with ZipFile(path) as old:
        members = {name: old.read(name) for name in old.namelist()}
    members[archive.MANIFEST] = json.dumps(json.loads(members[archive.MANIFEST]) | changes)
    for alias, names in changes.get("files", {}).items():
        members |= {archive.member(alias, name): b"" for name in names if name != "absent"}
    with ZipFile(path, "w") as new:
        for name, content in members.items():
            new.writestr(name, content)


def test_every_storage_is_saved_in_a_private_file(save, settings, tmp_path):
    vault = {**settings.STORAGES["default"], "OPTIONS": {"location": tmp_path / "vault"}}
    settings.STORAGES = {**settings.STORAGES, "vault": vault}
    storages["vault"].save("deep/down/é.bin", ContentFile(b"evidence"))
    save()
    assert stat.S_IMODE((tmp_path / "backup").stat().st_mode) == 0o600
    with archive.reading(tmp_path / "backup") as (backup, manifest):
        assert manifest.files == {"default": [], "vault": ["deep/down/é.bin"]}
        assert backup.read("files/vault/deep/down/é.bin") == b"evidence"


def test_files_that_change_during_a_backup_are_saved_as_its_snapshot_has_them(
    save, ada, monkeypatch, tmp_path
):
    growing = tmp_path / "media" / default_storage.save("growing", ContentFile(b"half"))
    default_storage.save("gone", ContentFile(b"soon"))
    uploads, passes, copy_new = [], [], saving._copy_new

    def with_traffic(*args):
        passes.append(args)
        if len(passes) == 3:  # Just after the first snapshot, which has this upload.
            brief = Attachment.objects.get(id=uploads[0]["id"])
            default_storage.delete(brief.file)
            default_storage.delete(brief.preview)
            brief.delete()
        found = copy_new(*args)
        if len(passes) == 1:
            growing.write_bytes(b"half and half")
            default_storage.delete("gone")
        if len(passes) == 2:
            uploads.extend([upload(ada), upload(ada)])
        return found

    monkeypatch.setattr(saving, "_copy_new", with_traffic)
    assert save().lost == []
    kept = [
        urlsplit(uploads[1][key]).path.removeprefix("/media/") for key in ("url", "preview_url")
    ]
    with archive.reading(tmp_path / "backup") as (backup, manifest):
        assert manifest.files["default"] == sorted([*kept, "growing"])
        assert backup.read("files/default/growing") == b"half and half"


def test_media_that_the_storage_has_lost_is_reported(save, ada):
    name = Attachment.objects.get(id=upload(ada)["id"]).file
    default_storage.delete(name)
    assert save().lost == [name]


def test_a_failed_backup_leaves_the_last_one_and_nothing_else(backup, save, monkeypatch):
    before = backup.read_bytes(), set(backup.parent.iterdir())
    monkeypatch.setattr(saving.dump, "program", lambda *args: saving.Path("/bin/false"))
    with pytest.raises(StackError, match="false failed"):
        save()
    assert (backup.read_bytes(), set(backup.parent.iterdir())) == before


def test_a_backup_replaces_no_other_file_and_never_holds_itself(save, tmp_path):
    (tmp_path / "thesis").write_text("years of work")
    with pytest.raises(StackError, match="is not a Twite backup"):
        save(tmp_path / "thesis")
    with pytest.raises(StackError, match="among the files"):
        save(tmp_path / "media" / "backup")


def test_a_cut_or_damaged_file_is_refused(backup):
    whole = backup.read_bytes()
    for content in (whole[:-1], whole[: len(whole) // 2], whole[:10]):
        backup.write_bytes(content)
        assert "cut short" in refusal(backup)
    backup.write_bytes(whole.replace(b"picture", b"pitcher", 1))
    assert "kept.jpg' fails its checksum" in refusal(backup)


def test_a_foreign_file_is_refused(tmp_path):
    path = tmp_path / "other"
    for content in (b"", b"PGDMP and so on"):
        path.write_bytes(content)
        assert "not a Twite backup" in refusal(path)
    with ZipFile(path, "w") as other:
        other.writestr("data/tweets.js", "[]")
    assert "not a Twite backup" in refusal(path)


def test_a_backup_that_this_site_cannot_take_is_refused(backup):
    whole = backup.read_bytes()
    escaping = ["../out", "a/../../out", str(backup.parent / "out"), "..\\out"]
    for changes, expected in [
        *(({"files": {"default": [name]}}, "outside the storage") for name in escaping),
        ({"files": {"default": ["absent"]}}, "it lacks"),
        ({"files": {"vault": ["a"]}}, "storage 'vault'"),
        ({"format": 2}, "newer Twite"),
        ({"migrations": ["tweets.9999_later"]}, "tweets.9999_later"),
        ({"made_at": 3}, "damaged"),
    ]:
        backup.write_bytes(whole)
        rewrite(backup, **changes)
        assert expected in refusal(backup)
