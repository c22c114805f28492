import io
import zipfile
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from accounts import deletion
from tests.jobs import drain
from tests.moderation.desk import words_of
from tests.transfer import archives, outboxes
from transfer import cleanup
from transfer.models import Import

pytestmark = pytest.mark.usefixtures("stored")

ARCHIVE = archives.archive(
    archives.tweet(1, "old", "2015-01-01 12:00:00"),
    archives.tweet(2, "new"),
    archives.tweet(3, "RT @ada: theirs"),
)


@pytest.fixture
def settle(browser):
    """The same page, once the workers are done."""

    def reloaded(page):
        drain()
        return browser.open(page.wsgi_request.path)

    return reloaded


@pytest.fixture
def preview(send, settle):
    def upload(content=ARCHIVE, **typed):
        return settle(send("import", "Upload", file=SimpleUploadedFile("a", content), **typed))

    return upload


def kept_files():
    return default_storage.listdir("private/transfers")[1]


def test_an_archive_is_uploaded_once_previewed_imported_and_undone(dee, browser, preview, settle):
    page = preview()
    assert "Would be added Tweets 2 Would be left out Tweets Retweets" in words_of(page)
    assert archives.texts(dee) == []
    running = browser.press(page, "Import")
    assert ("<progress" in running.text, 'http-equiv="refresh"' in running.text) == (True, True)
    done = settle(running)
    assert ("Added Tweets 2" in words_of(done), "refresh" in done.text) == (True, False)
    assert (archives.texts(dee), kept_files()) == (["old", "new"], [])
    assert "has been imported" in browser.press(page, "Import", since="2016-01-01", status=409).text
    settle(browser.press(browser.open(f"{done.wsgi_request.path}/undo"), "Undo it"))
    assert archives.texts(dee) == []


def test_a_tar_from_mastodon_is_previewed_with_what_it_would_lose(dee, browser, preview, settle):
    reply = outboxes.toot(1, inReplyTo=f"{outboxes.BOB}/statuses/2")
    page = preview(outboxes.tarred({"outbox.json": outboxes.collection(reply)}))
    assert "Would not come through whole Replies to a tweet" in words_of(page)
    assert "Did not come through whole" in words_of(settle(browser.press(page, "Import")))
    assert (len(archives.texts(dee)), kept_files()) == (1, [])


def test_changed_choices_are_previewed_before_they_are_imported(dee, browser, preview, settle):
    page = preview()
    browser.press(page, "Import", since="2016-01-01", until="2015-01-01", status=400)
    narrower = settle(browser.press(page, "Import", since="2016-01-01"))
    assert ("Would be added Tweets 1" in words_of(narrower), archives.texts(dee)) == (True, [])
    settle(browser.press(narrower, "Import"))
    assert archives.texts(dee) == ["new"]


def test_a_list_without_a_header_needs_its_kind(dee, ada, browser, send, preview, settle):
    refused = send("import", "Upload", file=SimpleUploadedFile("a", b"ada\n"), status=400)
    assert 'role="alert"' in refused.text
    settle(browser.press(preview(b"ada\n", list_kind="blocks"), "Import"))
    assert dee.ids("/v1/blocks") == [ada.id]


@pytest.mark.parametrize("end", ["discard", "time", "deletion"])
def test_a_previews_upload_is_not_kept_for_long(dee, browser, preview, end):
    preview()
    page = preview()
    cleanup.end_overdue(), drain()
    assert len(kept_files()) == 1
    if end == "discard":
        browser.press(page, "Discard")
    elif end == "time":
        Import.objects.update(updated_at=timezone.now() - timedelta(hours=25))
        cleanup.end_overdue()
    else:
        deletion.delete(int(dee.id))
    drain()
    assert kept_files() == []


def test_a_preview_can_be_stopped_while_it_runs(browser, send):
    running = send("import", "Upload", file=SimpleUploadedFile("a", ARCHIVE))
    assert "Another import is under way" in browser.open("/settings/import").text
    browser.press(running, "Stop")
    drain()
    assert kept_files() == []


def test_an_export_is_downloaded_and_discarded(dee, browser, send, settle):
    dee.tweet("kites")
    waiting = send("export", "Start")
    assert "under way" in browser.press(waiting, "Start", status=409).text
    ready = settle(waiting)
    path = f"/settings/export/{ready.context['rows'][0][0].id}"
    file = browser.get(path)
    assert (path in ready.text, file["Cache-Control"]) == (True, "private, no-store")
    assert b"kites" in zipfile.ZipFile(io.BytesIO(file.getvalue())).read("tweets.json")
    browser.press(ready, "Discard")
    browser.open(path, status=404)
