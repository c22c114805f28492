"""Each audience, for each kind of reader, on each way of reaching a tweet."""

import io
import json
import zipfile

import pytest
from django.core.management import call_command
from django.utils import timezone

from core.cache import generation
from core.models import OlderRelease
from idgen import base62
from tests.jobs import drain
from tests.mastodon.apps import App
from tests.media.calls import fetch, upload
from tests.media.conftest import stored
from tests.transfer import archives
from timelines import windows
from tweets.models import Tweet
from tweets.store import counters

__all__ = ["stored"]

NAMES = {"public": "public", "unlisted": "unlisted", "followers": "private", "mentioned": "direct"}
EVERYONE = {"author", "follower", "mentioned", "other", "stranger"}
SEEN_BY = {
    "public": EVERYONE,
    "unlisted": EVERYONE,
    "followers": {"author", "follower", "mentioned"},
    "mentioned": {"author", "mentioned"},
}


def shows(reader, path):
    return b"secret" in reader.http.get(path).content


@pytest.mark.parametrize("audience", NAMES)
def test_who_finds_a_tweet_where(person, stranger, audience):
    readers = {name: person(name) for name in EVERYONE - {"stranger"}} | {"stranger": stranger}
    author, root = readers["author"], readers["other"].tweet()
    readers["follower"].follow(author), readers["follower"].follow(readers["other"])
    readers["follower"].home()
    tweet = author.tweet("@mentioned secret #tea", visibility=audience, reply_to=root)
    author.like(tweet)
    drain()
    seen, is_public = SEEN_BY[audience], audience == "public"
    on_profile = set() if audience == "mentioned" else seen
    listed = seen if is_public else set()
    addressed = {"author", "mentioned"} if audience in ("followers", "mentioned") else {"author"}
    expected = {
        f"/v1/tweets/{tweet}": seen,
        f"/v1/tweets/{root}/thread": seen,
        f"/v1/users/{author.id}/likes": seen,
        f"/api/v1/statuses/{tweet}/source": seen,
        f"/api/v1/statuses/{root}/context": seen,
        f"/v1/timeline/user/{author.id}": on_profile,
        f"/api/v1/accounts/{author.id}/statuses": on_profile,
        "/v1/timeline/home": on_profile & {"author", "follower"},
        "/api/v1/timelines/home": on_profile & {"author", "follower"},
        "/v1/timeline/public": listed,
        "/v1/timeline/tag/tea": listed,
        "/api/v1/timelines/tag/tea": listed,
        "/v1/search?q=tea": listed | addressed,
        "/v1/search?q=tea&type=top": listed | addressed,
        "/api/v2/search?q=tea": listed | addressed,
        "/v1/notifications": {"mentioned"} | (seen & {"other"}),
        "/v1/conversations": seen - on_profile,
        "/api/v1/timelines/direct": seen - on_profile,
        "/tags/tea": listed,
        **dict.fromkeys(
            [f"/t/{base62.encode(int(each))}" for each in (tweet, root)] + ["/@author"],
            EVERYONE if "stranger" in seen else set(),
        ),
    }
    for _ in ("warm", "rebuilt"):
        found = {path: {n for n, r in readers.items() if shows(r, path)} for path in expected}
        assert found == expected
        generation.retire()
    tags = App().get("/api/v2/search", q="te", type="hashtags")["hashtags"]
    assert bool(tags) == is_public


@pytest.mark.parametrize("audience", NAMES)
def test_counts_reveal_no_hidden_tweet(ada, bob, stranger, audience):
    root = bob.tweet()
    tweet = ada.tweet("@bob", visibility=audience, reply_to=root, quote_of=root)
    count = int(audience in ("public", "unlisted"))

    def counts():
        shown = stranger.get(f"/v1/tweets/{root}")
        mine = stranger.get(f"/v1/users/{ada.id}")["tweet_count"]
        return shown["reply_count"], shown["quote_count"], mine

    assert counts() == (count, count, count)
    assert counters.recount([int(root)]) + counters.recount_authors([int(ada.id)]) == 0
    # A locked account's count has always told how much it hides.
    assert ada.edit(protected=True)["tweet_count"] == int(audience != "mentioned")
    ada.delete(f"/v1/tweets/{tweet}")
    assert counts() == (0, 0, 0)
    assert ada.edit(protected=False)["tweet_count"] == 0
    call_command("recount")
    assert counts() == (0, 0, 0)


@pytest.mark.parametrize(("audience", "name"), NAMES.items())
def test_the_lock_narrows_an_audience_and_unlocking_never_widens_it(ada, bob, audience, name):
    ada.edit(protected=True)
    app = App(ada.token)
    status = app.toot("@bob", visibility=name)
    assert status["visibility"] == ("direct" if name == "direct" else "private")
    bob.get(f"/v1/tweets/{status['id']}", status=404)
    ada.edit(protected=False)
    assert app.get(f"statuses/{status['id']}")["visibility"] == name
    assert bob.get(f"/v1/tweets/{status['id']}")["visibility"] == audience
    is_open = audience in ("public", "unlisted")
    App().get(f"statuses/{status['id']}", status=200 if is_open else 404)
    for sharer in (ada, bob):
        sharer.retweet(status["id"], status=200 if is_open else 403)
        quote = {"text": "hm", "quote_of": status["id"]}
        sharer.post("/v1/tweets", quote, status=201 if is_open else 403)


@pytest.mark.parametrize("value", ["direct", "private", "Public", "", 1, ["public"]])
def test_an_unknown_audience_is_refused(ada, value):
    refusal = ada.post("/v1/tweets", {"text": "hi", "visibility": value}, status=400)
    assert "visibility" in refusal["errors"]
    ada.patch("/v1/users/me", {"default_visibility": value}, status=400)
    assert not Tweet.objects.exists()


def test_an_account_has_a_default_audience_and_language(ada):
    app = App(ada.token)
    source = {"privacy": "private", "language": "pt_br"}
    saved = app.patch("accounts/update_credentials", {"source": source})["source"]
    assert (saved["privacy"], saved["language"]) == ("private", "pt-BR")
    preferences = app.get("preferences")
    assert preferences["posting:default:visibility"] == "private"
    assert preferences["posting:default:language"] == "pt-BR"
    tweet = ada.post("/v1/tweets", {"text": "oi"})
    assert (tweet["visibility"], tweet["language"]) == ("followers", "pt-BR")
    status = app.toot(visibility="public", language="en")
    assert (status["visibility"], status["language"]) == ("public", "en")
    ada.edit(default_visibility="unlisted", default_language=None)
    account = ada.get("/v1/users/me/account")
    assert (account["default_visibility"], account["default_language"]) == ("unlisted", None)
    status = app.toot()
    assert (status["visibility"], status["language"]) == ("unlisted", None)
    assert "language" in app.toot(language="English", expect=422)["error"]


def test_a_mentioned_only_tweet_is_in_no_window_and_cannot_be_pinned(ada, bob):
    bob.follow(ada)
    public = ada.tweet()

    def in_windows():
        ada.home(), bob.home(), bob.get(f"/v1/timeline/user/{ada.id}")
        cache = generation.for_reading()
        keys = [windows.home_key(cache, int(each.id)) for each in (ada, bob)]
        keys.append(windows.profile_key(cache, int(ada.id)))
        return {str(each) for key in keys for each in windows.peek(cache, key) if each}

    assert in_windows() == {public}
    tweet = ada.tweet("@bob", visibility="mentioned")
    drain()
    assert in_windows() == {public}
    for each in (ada, bob):
        cache = generation.for_reading()
        cache.run(
            [("DEL", key(cache, int(each.id))) for key in (windows.home_key, windows.profile_key)]
        )
    assert in_windows() == {public}
    ada.patch("/v1/users/me", {"pinned_tweet_id": tweet}, status=400)


def test_a_boost_can_be_for_followers_alone(ada, bob, cy):
    cy.follow(bob)
    tweet, app = ada.tweet(), App(bob.token)
    app.post(f"statuses/{tweet}/reblog", {"visibility": "direct"}, status=422)
    boost = app.post(f"statuses/{tweet}/reblog", {"visibility": "private"})
    drain()
    assert (boost["visibility"], boost["reblog"]["reblogs_count"]) == ("private", 0)
    assert cy.home() == [boost["id"]]
    for path in (f"timeline/user/{bob.id}", f"tweets/{tweet}/retweets", "notifications"):
        assert ada.ids(f"/v1/{path}") == []
    cy.retweet(tweet)
    App(cy.token).post(f"statuses/{tweet}/reblog", {"visibility": "private"}, status=409)


def test_media_is_served_by_its_address_until_the_tweet_is_deleted(ada, stored):
    picture = upload(ada)
    tweet = ada.tweet("", media_ids=[picture["id"]], visibility="mentioned")
    assert fetch(picture["url"]).status_code == 200
    ada.delete(f"/v1/tweets/{tweet}")
    assert fetch(picture["url"]).status_code == 404


def test_nothing_narrow_is_stored_while_release_1_runs(ada):
    OlderRelease.objects.create(number=1, seen_at=timezone.now())
    for audience in ("unlisted", "followers", "mentioned"):
        ada.post("/v1/tweets", {"text": "hi", "visibility": audience}, status=503)
        ada.patch("/v1/users/me", {"default_visibility": audience}, status=503)
    assert not Tweet.objects.exists()
    ada.tweet(visibility="public")


def test_an_export_keeps_narrow_tweets_apart_and_an_import_restores_them(ada, bob, cy, stored):
    for audience in NAMES:
        ada.tweet(f"@cy {audience}", visibility=audience, language="fr")
    ada.edit(default_visibility="unlisted")
    exported = archives.take(ada)
    with zipfile.ZipFile(io.BytesIO(exported)) as files:
        assert [each["text"] for each in json.loads(files.read("tweets.json"))] == ["@cy public"]
    archives.bring(bob, exported)
    restored = Tweet.objects.filter(author=bob.id).values_list("text", "audience", "language")
    assert set(restored) == {(f"@cy {audience}", audience, "fr") for audience in NAMES}
    assert bob.get("/v1/users/me/account")["default_visibility"] == "unlisted"
    assert bob.get("/v1/users/me")["tweet_count"] == 2
    assert (len(bob.all("/v1/conversations")), len(cy.all("/v1/conversations"))) == (1, 1)
