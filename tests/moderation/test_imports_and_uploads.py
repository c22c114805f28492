"""What moderators decide holds for what comes in files, and for what leaves in them."""

import io
import zipfile

from django.core.files.storage import default_storage

from blocklist import terms as blocklist
from core.outages import Outage
from moderation.models import Evidence
from tests.mastodon.apps import App
from tests.transfer.archives import (
    archive,
    bring,
    imported,
    media,
    picture,
    send_file,
    skipped,
    take,
    texts,
    timeline,
    tweet,
    undo,
)


def block(kind, typed):
    blocklist.term(kind, typed).save()


def with_picture(tweet_id, text, **fields):
    return tweet(tweet_id, text, extended_entities={"media": [media("a.png", **fields)]})


def test_an_import_skips_and_counts_what_is_blocked(ada):
    block("word", "zebra crossing")
    block("domain", "spam.example")
    link = {"urls": [{"url": "https://t.co/x", "expanded_url": "https://www.spam.example/x"}]}
    content = archive(
        tweet(1, "a zebra"),
        tweet(2, "A ZEBRA-crossing"),
        tweet(3, "https://t.co/x", entities=link),
        with_picture(4, "look", ext_alt_text="zebra crossing"),
        with_picture(5, "lost", expanded_url="https://spam.example/photo/1"),
        tweet(6, "regretted", edit_info={"initial": {"editTweetIds": ["6", "7"]}}),
        tweet(7, "zebra crossing", edit_info={"edit": {"initialTweetId": "6"}}),
        files={"data/tweets_media/4-a.png": picture()},
    )
    for job in (bring(ada, content, dry_run="true"), bring(ada, content)):
        assert imported(job) == {"tweets": 2}
        assert skipped(job) == {
            ("tweets", "not_allowed"): 4,
            ("tweets", "superseded"): 1,
            ("media", "missing"): 1,
        }
    assert texts(ada) == ["a zebra", "lost"]


def test_a_blocked_bio_or_warning_costs_an_import_only_that(ada, bob):
    ada.edit(display_name="Ada L", bio="zebra")
    ada.tweet("hi", content_warning="zebra")
    export = take(ada)
    block("word", "zebra")
    block("word", "bob")
    job = bring(bob, export)
    assert skipped(job) == {("profile", "not_allowed"): 1, ("tweets", "not_allowed"): 1}
    assert [bob.get("/v1/users/me")[field] for field in ("display_name", "bio")] == ["Ada L", ""]
    undo(bob, job)
    assert bob.get("/v1/users/me")["display_name"] == "bob"


def test_alt_text_is_checked_in_both_apis(ada):
    block("word", "zebra")
    assert "alt_text" in send_file(ada, "/v1/media", picture(), 400, alt_text="zebra")["errors"]
    app, file = App(ada.token), io.BytesIO(picture())
    file.name = "a.png"
    sent = {"file": file, "description": "zebra"}
    assert "description" in app.post("media", sent, encoding="multipart", status=422)["details"]
    upload_id = send_file(ada, "/v1/media", picture(), 201, alt_text="horse")["id"]
    app.call("put", f"media/{upload_id}", {"description": "zebra"}, status=422)
    assert ada.get(f"/v1/media/{upload_id}")["alt_text"] == "horse"


def test_an_export_is_no_way_round_a_takedown_or_a_mark(mod, ada, bob):
    upload_id = send_file(ada, "/v1/media", picture(), 201)["id"]
    mod.on_tweet(ada.tweet("unlawful", media_ids=[upload_id]), "take_down")
    mod.on_tweet(ada.tweet("grisly"), "mark_sensitive")
    export = take(ada)
    files = zipfile.ZipFile(io.BytesIO(export))
    assert b"unlawful" not in files.read("tweets.json")
    assert not [name for name in files.namelist() if name.startswith("media/")]
    bring(bob, export)
    assert [(each["text"], each["sensitive"]) for each in timeline(bob)] == [("grisly", True)]


def test_undoing_and_repeating_an_import_does_not_clear_a_mark(mod, ada):
    content = archive(tweet(1, "grisly"), tweet(2, "fine"))
    job = bring(ada, content)
    (marked,) = (each["id"] for each in timeline(ada) if each["text"] == "grisly")
    mod.on_tweet(marked, "mark_sensitive")
    undo(ada, job)
    assert ada.get("/v1/users/me")["tweet_count"] == 0
    assert skipped(bring(ada, content)) == {("tweets", "deleted_here"): 1}
    assert texts(ada) == ["fine"]


def test_an_app_deletes_a_status_that_is_taken_down_and_gets_no_text_back(mod, ada, bob):
    tweet_id = ada.tweet("unlawful")
    boost_id = App(bob.token).post(f"statuses/{tweet_id}/reblog")["id"]
    mod.on_tweet(tweet_id, "take_down")
    App(bob.token).delete(f"statuses/{tweet_id}", status=404)
    for owner, status_id in ((bob, boost_id), (ada, tweet_id)):
        deleted = App(owner.token).delete(f"statuses/{status_id}")
        assert (deleted["id"], deleted["text"]) == (status_id, "")
        assert "unlawful" not in str(deleted)
        App(owner.token).delete(f"statuses/{status_id}", status=404)


def test_the_admin_answers_503_for_files_while_the_storage_is_down(mod, ada, monkeypatch):
    upload_id = send_file(ada, "/v1/media", picture(), 201)["id"]
    name = ada.get(f"/v1/media/{upload_id}")["url"].partition("/media/")[2]
    mod.on_tweet(ada.tweet("look", media_ids=[upload_id]), "mark_sensitive")

    def down(*args):
        raise Outage("The file storage")

    monkeypatch.setattr(default_storage, "open", down)
    for path in (f"media/{name}", f"evidence/{Evidence.objects.get().id}/0"):
        response = mod.http.get(f"/admin/{path}")
        assert (response.status_code, response["Retry-After"]) == (503, "1")
