from urllib.parse import urlsplit

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts import deletion
from attachments import conversion, files, limits
from attachments.models import Attachment
from core.cache import redis
from tests.jobs import drain
from tests.media import samples
from tests.media.calls import fetch, statuses, upload


def refusal(who, *media):
    body = {"text": "hi", "media_ids": [each["id"] for each in media]}
    return who.post("/v1/tweets", body, status=400)["errors"]["media_ids"][0]


def test_four_images_show_in_the_order_given_and_need_no_text(ada, bob):
    media = [upload(ada, alt_text=f"<b>{n}") for n in range(5)][::-1]
    assert "at most 4" in refusal(ada, *media)
    body, key = {"media_ids": [each["id"] for each in media[:4]]}, {"Idempotency-Key": "k"}
    tweet = ada.post("/v1/tweets", body, headers=key)
    assert (tweet["text"], tweet["media"]) == ("", media[:4])
    assert ada.post("/v1/tweets", body, headers=key) == tweet
    ada.post("/v1/tweets", {"media_ids": [media[4]["id"]]}, headers=key, status=409)
    quote = bob.get(f"/v1/tweets/{bob.tweet(quote_of=tweet['id'])}")
    assert (quote["media"], quote["quote_of"]["media"]) == ([], media[:4])
    page = bob.http.get(urlsplit(tweet["url"]).path).text
    assert media[0]["preview_url"] in page
    assert 'alt="&lt;b&gt;4"' in page


def test_a_refused_tweet_uses_nothing_up(ada, bob):
    image, gif = upload(ada), upload(ada, samples.animation())
    assert "You have no upload" in refusal(bob, image)
    assert "twice" in refusal(ada, image, image)
    assert "only attachment" in refusal(ada, image, gif)
    tweet = ada.tweet(media_ids=[image["id"]])
    assert "in use" in refusal(ada, image)
    assert ada.home() == [tweet]


def test_media_costs_a_warm_home_no_query_and_no_trip(ada, monkeypatch):
    trips, round_trip = [], redis.round_trip
    monkeypatch.setattr(redis, "round_trip", lambda *a, **k: trips.append(a) or round_trip(*a, **k))

    def cost():
        drain()
        ada.home()
        ada.home()
        trips.clear()
        with CaptureQueriesContext(connection) as queries:
            ada.home()
        return len(queries), len(trips)

    ada.tweet()
    _, plain = cost()
    ada.tweet(media_ids=[upload(ada)["id"]])
    assert plain == 1
    assert cost() == (0, plain)


def test_a_video_posted_during_its_conversion_appears_when_ready(ada, monkeypatch):
    video, run = upload(ada, samples.video()), conversion.run

    def post_meanwhile(*args, **options):
        assert ada.post("/v1/tweets", {"media_ids": [video["id"]]})["media"] == [video]
        return run(*args, **options)

    monkeypatch.setattr(conversion, "run", post_meanwhile)
    drain()
    (shown,) = ada.all("/v1/timeline/home")[0]["media"]
    assert (shown["state"], statuses(shown)) == ("ready", [200, 200])


def test_a_video_that_runs_out_of_time_fails_and_says_so(ada, stored, monkeypatch):
    posted, unused = upload(ada, samples.video()), upload(ada, samples.video())
    tweet = ada.tweet(media_ids=[posted["id"]])
    monkeypatch.setattr(limits, "TRANSCODE_SECONDS", 0.01)
    drain()
    (shown,) = ada.get(f"/v1/tweets/{tweet}")["media"]
    assert (shown["state"], shown["url"], stored()) == ("failed", None, [])
    assert "0.01 seconds" in shown["error"]
    assert shown["error"] in refusal(ada, unused)


def test_a_video_deleted_as_its_files_are_saved_leaves_none(ada, stored, monkeypatch):
    tweet = ada.tweet(media_ids=[upload(ada, samples.video())["id"]])
    save = files.save_converted

    def delete_first(*args):
        ada.delete(f"/v1/tweets/{tweet}")
        drain()
        save(*args)

    monkeypatch.setattr(files, "save_converted", delete_first)
    drain()
    assert (stored(), Attachment.objects.count()) == ([], 0)


def test_a_conversion_that_was_interrupted_is_done_again(ada, stored):
    video = upload(ada, samples.video())
    row = Attachment.objects.get()
    with conversion.scratch_folder() as folder:
        (folder / "half").write_bytes(b"half")
        files.save(row.file, folder / "half")
    drain()
    assert stored() == sorted([row.file, row.preview])
    assert b"moov" in fetch(ada.get(f"/v1/media/{video['id']}")["url"]).getvalue()


def test_a_deleted_tweets_files_go_at_once_and_then_for_good(ada, stored):
    media = upload(ada)
    ada.delete(f"/v1/tweets/{ada.tweet(media_ids=[media['id']])}")
    assert (statuses(media), len(stored())) == ([404, 404], 2)
    ada.get(f"/v1/media/{media['id']}", status=404)
    drain()
    assert (stored(), Attachment.objects.count()) == ([], 0)


@pytest.mark.parametrize("picture", ["avatar", "header"])
def test_a_profile_picture_is_set_replaced_and_reset(ada, bob, stored, picture):
    field, url = f"{picture}_id", f"{picture}_url"
    default = ada.get("/v1/users/me")[url]
    tweet = ada.tweet()
    first, second = upload(ada), upload(ada)
    bob.patch("/v1/users/me", {field: first["id"]}, status=400)
    first_url = ada.edit(**{field: first["id"]})[url]
    assert ada.edit(**{field: first["id"]})[url] == ada.edit(bio="hi")[url] == first_url
    assert bob.get(f"/v1/tweets/{tweet}")["author"][url] == first_url != default
    assert "in use" in refusal(ada, first)
    second_url = ada.edit(**{field: second["id"]})[url]
    assert [fetch(each, "HEAD").status_code for each in (first_url, second_url)] == [404, 200]
    assert ada.edit(**{field: None})[url] == default
    drain()
    assert stored() == []


def test_a_deleted_account_leaves_no_file(ada, stored):
    posted, avatar, unused = (upload(ada) for _ in range(3))
    ada.tweet(media_ids=[posted["id"]])
    ada.edit(avatar_id=avatar["id"])
    deletion.delete(int(ada.id))
    assert statuses(posted) + statuses(avatar) + statuses(unused) == [404] * 6
    drain()
    assert (stored(), Attachment.objects.count()) == ([], 0)


@pytest.mark.parametrize("sample", [samples.photo, samples.video])
def test_an_account_deleted_as_its_upload_is_saved_leaves_no_file(ada, stored, monkeypatch, sample):
    save = files.save

    def delete_first(*args):
        monkeypatch.setattr(files, "save", save)
        deletion.delete(int(ada.id))
        drain()
        save(*args)

    monkeypatch.setattr(files, "save", delete_first)
    upload(ada, sample())
    drain()
    assert (stored(), Attachment.objects.count()) == ([], 0)


def test_search_knows_which_tweets_have_media(ada):
    ada.tweet("heron")
    pictured = ada.tweet("heron", media_ids=[upload(ada)["id"]])
    drain()
    assert ada.ids("/v1/search", q="heron has:media") == [pictured]


def test_a_video_is_no_avatar(ada):
    body = {"avatar_id": upload(ada, samples.video())["id"]}
    assert "video" in ada.patch("/v1/users/me", body, status=400)["detail"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "cannot be empty"),
        ({"text": " ", "media_ids": None}, "cannot be empty"),
        ({"text": "x" * 2050}, "2 over the limit of 2048 code points"),
        *(({"text": f"a{chr(c)}"}, f"U+{c:X}, which is at index 1") for c in (65534, 65279, 65535)),
    ],
)
def test_text_without_media_is_refused_with_the_cause(ada, body, cause):
    assert cause in ada.post("/v1/tweets", body, status=400)["errors"]["text"][0]
