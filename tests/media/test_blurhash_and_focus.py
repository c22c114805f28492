import importlib

import blurhash
import pytest

from attachments import blurhashes, files
from attachments.models import Attachment
from core import sql
from outbox import relay
from tests.jobs import drain
from tests.mastodon.apps import App
from tests.media import samples
from tests.media.calls import upload
from tests.transfer import archives


def colour(encoded):
    red, green, blue = blurhash.decode(encoded, 8, 8)[4][4]
    return "red" if red > 200 > green + blue else "blue" if blue > 200 > red + green else None


def test_a_picture_and_a_video_get_a_blurhash(ada):
    assert colour(upload(ada, archives.picture(colour="blue"))["blurhash"]) == "blue"
    clip = upload(ada, samples.video())
    assert clip["blurhash"] is None
    drain()
    assert blurhash.components(ada.get(f"/v1/media/{clip['id']}")["blurhash"]) == (4, 4)


def test_the_migration_gives_older_uploads_theirs(ada, monkeypatch):
    monkeypatch.setattr(blurhashes, "BATCH", 2)
    ids = [upload(ada, archives.picture(colour=c))["id"] for c in ("red", "blue", "red")]
    Attachment.objects.update(blurhash="")
    files.delete(Attachment.objects.get(id=ids[2]).preview)
    tweet = ada.tweet(media_ids=ids)
    sql.execute(importlib.import_module("attachments.migrations.0003_fill_blurhashes").QUEUE)
    relay.release_held_jobs()
    drain()
    first, second, lost = (m["blurhash"] for m in ada.get(f"/v1/tweets/{tweet}")["media"])
    assert (colour(first), colour(second), lost) == ("red", "blue", None)


def test_a_focal_point_is_kept_changed_and_exported(ada, bob):
    app = App(ada.token)
    made = app.upload(archives.picture(), focus="-0.5,1", description="red")
    assert made["meta"]["focus"] == {"x": -0.5, "y": 1}
    path, tweet = f"/v1/media/{made['id']}", ada.tweet(media_ids=[made["id"]])
    assert ada.patch(path, {"focus": None})["focus"] is None
    assert ada.patch(path, {"focus": {"x": 0, "y": 0.25}})["alt_text"] == "red"
    archives.bring(bob, archives.take(ada))
    for shown in (ada.get(f"/v1/tweets/{tweet}"), *archives.timeline(bob)):
        assert shown["media"][0]["focus"] == {"x": 0, "y": 0.25}
    for bad in ("2,0", "nan,0", "0", "a,b"):
        app.put(f"media/{made['id']}", {"focus": bad}, status=422)


@pytest.mark.parametrize("focus", [{"x": 0}, {"x": "0", "y": 0}, {"x": 0, "y": 10**400}, [0, 0]])
def test_a_bad_focal_point_is_refused(ada, focus):
    assert "focus" in ada.patch("/v1/media/1", {"focus": focus}, status=400)["errors"]
