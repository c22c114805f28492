import io

from PIL import Image

from tests.jobs import drain
from tests.mastodon.apps import file
from tests.media import samples
from tests.media.calls import fetch


def test_an_image_is_ready_at_once_and_says_its_sizes(ada):
    photo = samples.photo(picture=samples.quarters((1000, 333)))
    media = ada.app.upload(photo, description="tiles", focus="0.0,0.0")
    assert (media["type"], media["description"]) == ("image", "tiles")
    for size, url in (("original", "url"), ("small", "preview_url")):
        served = Image.open(io.BytesIO(fetch(media[url]).getvalue()))
        assert media["meta"][size]["size"] == "{}x{}".format(*served.size)
    assert ada.app.put(f"media/{media['id']}", {"focus": "0,0"})["description"] == "tiles"
    ada.app.put(f"media/{media['id']}", {"description": "squares"}, encoding="form")
    status = ada.app.toot("", media_ids=[media["id"]])
    assert (status["content"], status["media_attachments"][0]["description"]) == ("", "squares")


def test_a_video_is_polled_for_in_v2_and_has_its_address_at_once_in_v1(ada):
    polled = ada.app.upload(samples.video(), status=202)
    assert polled["url"] is ada.app.get(f"media/{polled['id']}", status=206)["url"] is None
    promised = ada.app.upload(samples.video(), path="/api/v1/media")
    (attached,) = ada.app.toot(media_ids=[promised["id"]])["media_attachments"]
    drain()
    ready = ada.app.get(f"media/{polled['id']}")
    assert ready["meta"]["original"]["duration"] > 0
    for url in (ready["url"], promised["url"], attached["url"], attached["preview_url"]):
        assert fetch(url, "HEAD").status_code == 200


def test_bad_uploads_name_their_cause(ada):
    assert "JPEG" in ada.app.upload(b"plain words", status=422)["error"]
    assert "file" in ada.app.post("media", {"description": "x"}, status=422)["error"]
    assert "multipart" in ada.app.post("media", {"file": "x"}, status=422)["error"]
    refused = ada.app.upload(samples.photo(), thumbnail=file(samples.photo()), status=422)
    assert "thumbnails" in refused["error"]


def test_profile_pictures_are_set_and_removed(ada):
    before = ada.app.get("accounts/verify_credentials")
    pictures = {"avatar": file(samples.photo()), "header": file(samples.photo())}
    after = ada.app.patch("accounts/update_credentials", pictures, encoding="multipart")
    for name in pictures:
        assert after[name] != before[name]
        assert fetch(after[name]).status_code == fetch(before[name]).status_code == 200
        assert ada.app.delete(f"profile/{name}")[name] == before[name]


def test_only_an_unused_upload_can_be_deleted(ada):
    unused, posted = (ada.app.upload(samples.photo()) for _ in range(2))
    ada.app.toot(media_ids=[posted["id"]])
    assert "in use" in ada.app.delete(f"media/{posted['id']}", status=422)["error"]
    ada.app.delete(f"media/{unused['id']}")
    ada.app.delete(f"media/{unused['id']}", status=404)
    assert [fetch(each["url"]).status_code for each in (unused, posted)] == [404, 200]
