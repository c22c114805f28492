import errno

import pytest

from attachments import files, limits
from attachments.models import Attachment
from tests.jobs import drain
from tests.mastodon.apps import App
from tests.media.calls import fetch, upload
from tests.moderation.desk import Desk


@pytest.fixture
def picture(ada, stored):
    picture = upload(ada, alt_text="A cat")
    return picture | {"tweet": ada.tweet(media_ids=[picture["id"]])}


def test_a_redraft_keeps_the_pictures_at_new_addresses(ada, picture, stored, monkeypatch):
    app, content = App(ada.token), fetch(picture["url"]).getvalue()
    (kept,) = app.delete(f"statuses/{picture['tweet']}")["media_attachments"]
    assert (kept["id"], kept["description"]) == (picture["id"], "A cat")
    assert [fetch(picture[name]).status_code for name in ("url", "preview_url")] == [404, 404]
    drain()
    assert (fetch(kept["url"]).getvalue(), len(stored())) == (content, 2)
    monkeypatch.setattr(limits, "MAX_UNUSED", 1)
    upload(ada)  # Deleting many posts must not use up the room for uploads.
    again = app.toot("again", media_ids=[kept["id"]])
    assert again["media_attachments"] == [kept]
    ada.delete(f"/v1/tweets/{again['id']}", keep_media="true")
    ada.tweet(media_ids=[kept["id"]])


@pytest.mark.parametrize("why", ["asked", "v1", "taken down", "full disk"])
def test_when_the_pictures_go_with_the_tweet(ada, picture, stored, monkeypatch, why):
    def fail(*names):
        raise OSError(errno.ENOSPC, "No space left on device")

    tweet = picture["tweet"]
    if why == "taken down":
        Desk.of_moderator("mona").on_tweet(tweet, "take_down")
    if why == "full disk":
        monkeypatch.setattr(files, "copy", fail)
    if why == "v1":
        ada.delete(f"/v1/tweets/{tweet}")
    else:
        App(ada.token).delete(f"statuses/{tweet}", delete_media=why == "asked")
    drain()
    assert not Attachment.objects.exists()
    assert [name for name in stored() if "evidence" not in str(name)] == []
