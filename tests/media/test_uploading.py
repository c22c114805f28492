import io
from datetime import timedelta

import pytest
from django.db.models import F
from PIL import Image

from api.v1.media import Uploads
from attachments import files, limits, removal, transcoding, uploads
from attachments.events import VideoUploaded
from attachments.models import Attachment
from moderation import cases, evidence
from moderation.models import Evidence
from outbox.models import Job
from tests.jobs import drain
from tests.media import samples
from tests.media.calls import fetch, form, send, statuses, upload


def test_an_image_is_ready_at_once_whatever_it_is_called(ada, bob, stranger):
    media = upload(ada, samples.photo("HEIF"), name="a." + "é" * 250, alt_text="Zoë's 猫")
    assert (media["type"], media["state"], media["alt_text"]) == ("image", "ready", "Zoë's 猫")
    served = Image.open(io.BytesIO(fetch(media["url"]).getvalue()))
    assert (served.format, served.size) == ("JPEG", (media["width"], media["height"]))
    assert ada.get(f"/v1/media/{media['id']}") == media
    bob.get(f"/v1/media/{media['id']}", status=404)
    upload(stranger, status=401)


def test_a_video_is_converted_on_its_own_queue_and_its_source_removed(ada, stored):
    media = upload(ada, samples.video())
    assert (media["type"], media["state"], media["url"]) == ("video", "processing", None)
    assert list(Job.objects.values_list("queue", flat=True)) == ["media"]
    (source,) = stored()
    assert fetch(f"/media/{source}").status_code == 404
    drain()
    transcoding.transcode(VideoUploaded(attachment_id=int(media["id"])))  # Delivered twice.
    media = ada.get(f"/v1/media/{media['id']}")
    assert (media["state"], statuses(media), len(stored())) == ("ready", [200, 200], 2)
    assert fetch(media["url"], "HEAD")["Content-Type"] == "video/mp4"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"<svg xmlns='http://www.w3.org/2000/svg'/>", "not a JPEG"),
        (samples.encode(samples.quarters(), "TIFF"), "not a JPEG"),
        (samples.photo()[:-200], "damaged"),
        (b"\0\0\0\x10ftypisom" + bytes(100), "damaged"),
    ],
    ids=["empty", "svg", "tiff", "half a photo", "no movie"],
)
def test_a_bad_file_is_refused_with_the_cause_and_leaves_nothing(ada, stored, content, cause):
    assert cause in upload(ada, content, name="a.jpg", status=400)["errors"]["file"][0]
    assert (stored(), Attachment.objects.count()) == ([], 0)


def test_a_bad_request_is_refused_with_the_cause(ada):
    assert "multipart" in ada.post("/v1/media", {}, status=415)["detail"]
    no_boundary = send(ada, b"x", status=400, content_type="multipart/form-data")
    assert no_boundary["code"] == "malformed_request"
    assert "file name" in upload(ada, file="text", status=400)["detail"]
    assert "one file" in upload(ada, file=[io.BytesIO(b"a")] * 2, status=400)["detail"]
    assert "file" in send(ada, form(samples.photo())[:-100], status=400)["errors"]
    for alt_text in ("x" * 1501, "a\0"):
        assert "alt_text" in upload(ada, alt_text=alt_text, status=400)["errors"]


def test_bytes_are_limited(ada, monkeypatch):
    padded = samples.photo().ljust(limits.MAX_IMAGE_BYTES + 1)
    assert "104,857,600 bytes" in upload(ada, padded, status=413)["detail"]
    monkeypatch.setattr(Uploads, "max_body_bytes", 500)
    assert "500 bytes" in upload(ada, status=413)["detail"]


def test_an_account_holds_only_so_many_unused_uploads(ada, bob, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNUSED", 2)
    monkeypatch.setattr(limits, "MAX_UNUSED_VIDEOS", 1)
    first = upload(ada, samples.video())
    assert "1 unused videos" in upload(ada, samples.video(), status=429)["detail"]
    upload(ada)
    assert "2 unused uploads" in upload(ada, status=429)["detail"]
    upload(bob)
    ada.tweet(media_ids=[first["id"]])
    upload(ada)


def test_unused_uploads_expire(ada, stored):
    old, posted = upload(ada), upload(ada)
    ada.tweet(media_ids=[posted["id"]])
    Attachment.objects.update(created_at=F("created_at") - timedelta(hours=24))
    fresh = upload(ada)
    removal.discard_expired()
    assert len(stored()) == 6  # The relay only queues the work.
    ada.post("/v1/tweets", {"media_ids": [old["id"]]}, status=400)
    drain()
    assert len(stored()) == 4
    assert statuses(old) + statuses(posted) + statuses(fresh) == [404] * 2 + [200] * 4


def test_the_services_need_no_local_disk(ada, bob, settings, stored, monkeypatch):
    in_memory = {"BACKEND": "django.core.files.storage.InMemoryStorage"}
    settings.STORAGES = {**settings.STORAGES, "default": in_memory}
    owner = int(ada.id)
    clip, picture = (
        uploads.store(owner, io.BytesIO(each)) for each in (samples.video(), samples.photo())
    )
    tweet = ada.tweet(media_ids=[str(clip.id)])
    others = upload(bob)
    drain()
    uploads.describe(owner, clip.id, "A tone")
    (shown,) = bob.get(f"/v1/tweets/{tweet}")["media"]
    assert shown["alt_text"] == "A tone"
    served = fetch(shown["url"]).getvalue()
    assert files.open_file(clip.file).read() == served
    evidence.capture(cases.about(owner, int(tweet)))
    (copy,) = Evidence.objects.get().files

    monkeypatch.setattr(removal, "BATCH", 1)
    assert [removal.discard_of_owner(owner) for _ in range(3)] == [1, 1, 0]
    drain()
    with pytest.raises(FileNotFoundError):
        files.open_file(picture.file)
    assert files.open_file(copy["name"]).read() == served
    assert (statuses(others), stored()) == ([200, 200], [])
