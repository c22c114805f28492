"""Exports, importing them again, and Mastodon's lists."""

import io
import json
import zipfile

from accounts.graph import edges
from tests.conftest import wipe
from tests.transfer.archives import (
    archive,
    bring,
    imported,
    picture,
    send_file,
    skipped,
    take,
    texts,
    timeline,
    tweet,
    undo,
)

X_ARCHIVE = archive(tweet(1, "from X"))


def upload(person, width, alt_text=""):
    return send_file(person, "/v1/media", picture(width), 201, alt_text=alt_text)["id"]


def portrait(person):
    """All that is meant to survive a move, with tweets named by their text."""
    tweets = timeline(person)
    named = {t["id"]: t["text"] for t in tweets}
    me = person.get("/v1/users/me")

    def content(url):
        return person.http.get(url).getvalue()

    plain = ["text", "created_at", "content_warning", "sensitive", "reply_count", "quote_count"]
    return {
        "profile": [me[field] for field in ("display_name", "bio", "protected", "tweet_count")],
        "pictures": [content(me["avatar_url"]), content(me["header_url"])],
        "pinned": named.get(me["pinned_tweet_id"]),
        "tweets": [
            [
                *(t[field] for field in [*plain, "liked", "bookmarked"]),
                [len(found) for found in t["entities"].values()],
                [named.get(i) for i in (t["reply_to"], t["conversation_id"])],
                t["quote_of"] and t["quote_of"]["text"],
                [(m["alt_text"], content(m["url"])) for m in t["media"]],
            ]
            for t in tweets
        ],
    }


def test_an_export_comes_back_the_same_on_another_server(person):
    ada = person("ada")
    bring(ada, X_ARCHIVE)
    root = ada.tweet(" &amp; <b> #tag @ada\n", content_warning="Spoiler", sensitive=True)
    ada.tweet("RT @x: by hand", reply_to=root, media_ids=[upload(ada, 9, "Nine"), upload(ada, 7)])
    ada.like(ada.tweet("quoting", quote_of=root))
    ada.bookmark(root)
    ada.delete(f"/v1/tweets/{ada.tweet('regretted')}")
    pictures = {"avatar_id": upload(ada, 6), "header_id": upload(ada, 30)}
    ada.edit(display_name="Ada L", bio="Counts.", protected=True, pinned_tweet_id=root, **pictures)
    before, export = portrait(ada), take(ada)
    assert b"regretted" not in zipfile.ZipFile(io.BytesIO(export)).read("tweets.json")
    wipe()
    ada = person("ada")
    preview = bring(ada, export, dry_run="true")
    assert not ada.get("/v1/users/me")["protected"]
    job = bring(ada, export)
    assert portrait(ada) == before
    assert imported(job) == {"tweets": 4, "media": 2, "likes": 1, "bookmarks": 1, "profile": 5}
    assert imported(preview) == imported(job)
    assert imported(bring(ada, export)) == imported(bring(ada, X_ARCHIVE)) == {}
    undo(ada, job)
    me = ada.get("/v1/users/me")
    assert (me["display_name"], me["bio"], me["protected"], texts(ada)) == ("ada", "", True, [])
    assert "/media/" not in me["avatar_url"]


def test_an_export_adds_nothing_to_the_account_it_came_from(ada):
    ada.like(ada.tweet("kept"))
    regretted = ada.tweet("regretted")
    ada.edit(bio="Old")
    export = take(ada)
    ada.delete(f"/v1/tweets/{regretted}")
    ada.edit(bio="New")
    assert imported(bring(ada, export)) == {}
    assert (texts(ada), ada.get("/v1/users/me")["bio"]) == (["kept"], "New")


def connected_export(ada, bob, cy):
    his = bob.tweet("his own words")
    for react in (ada.like, ada.bookmark, ada.retweet):
        react(his)
    ada.tweet("@bob yes", reply_to=his)
    ada.follow(bob)
    ada.mute(bob)
    ada.block(cy)
    bob.follow(ada)
    return take(ada)


def test_on_the_same_server_the_graph_and_likes_are_restored_and_undone(ada, bob, cy, person):
    export, new = connected_export(ada, bob, cy), person("new")
    files = zipfile.ZipFile(io.BytesIO(export))
    assert [each["username"] for each in json.loads(files.read("followers.json"))] == ["bob"]
    assert not any(b"his own words" in files.read(name) for name in files.namelist())
    job = bring(new, export)
    lists = ["/v1/blocks", "/v1/mutes", f"/v1/users/{new.id}/following", "/v1/bookmarks"]
    his = timeline(bob)[0]
    assert [new.ids(path) for path in lists] == [[cy.id], [bob.id], [bob.id], [his["id"]]]
    assert (his["like_count"], his["reply_count"]) == (2, 1)
    assert [n["type"] for n in bob.all("/v1/notifications") if n["actor"]["id"] == new.id] == [
        "follow"
    ]
    undo(new, job)
    assert [new.ids(path) for path in lists] == [[]] * 4
    assert timeline(bob)[0]["like_count"] == 1


def test_on_another_server_namesakes_are_strangers_unless_the_owner_says(ada, bob, cy, person):
    export = connected_export(ada, bob, cy)
    wipe()
    ada, bob = person("ada"), person("bob")
    job = bring(ada, export)
    assert imported(job) == {"tweets": 1}
    assert skipped(job) == {("tweets", "retweet"): 1} | {
        (kind, "not_found"): 1 for kind in ("likes", "bookmarks", "follows", "blocks", "mutes")
    }
    assert timeline(ada)[0]["entities"]["mentions"] == []
    assert imported(bring(ada, export, match_names="true")) == {"follows": 1, "mutes": 1}
    assert ada.ids(f"/v1/users/{ada.id}/following") == [bob.id]


def test_a_like_of_a_hidden_tweet_is_not_restored(ada, bob, cy):
    ada.like(bob.tweet())
    export = take(ada)
    bob.block(cy)
    assert skipped(bring(cy, export)) == {("likes", "not_found"): 1}


def test_lists_go_out_as_mastodon_writes_them_and_come_back(ada, bob, cy, person, settings):
    settings.BASE_URL = "https://twite.example"
    ada.follow(bob)
    ada.mute(bob)
    ada.block(cy)
    lists = {name: take(ada, list=name) for name in ("follows", "mutes", "blocks")}
    assert lists == {
        "follows": b"Account address,Show boosts,Notify on new posts,Languages\n"
        b"bob@twite.example,true,false,\n",
        "mutes": b"Account address,Hide notifications\nbob@twite.example,true\n",
        "blocks": b"cy@twite.example\n",
    }
    new = person()
    assert imported(bring(new, lists["follows"])) == {"follows": 1}
    assert imported(bring(new, lists["mutes"])) == {"mutes": 1}
    assert imported(bring(new, lists["blocks"], list="blocks")) == {"blocks": 1}
    assert (new.ids("/v1/mutes"), new.ids("/v1/blocks")) == ([bob.id], [cy.id])


def test_follows_from_a_list_keep_every_rule(ada, bob, cy, person, settings):
    settings.BASE_URL, settings.FOLLOW_LIMIT = "https://twite.example", 3
    shy, old, _, _ = person("shy", protected=True), person("old"), person("far"), person("late")
    ada.follow(old)
    cy.block(ada)
    rows = [
        "BOB@twite.example",
        "bob",
        "cy",
        "shy",
        "old",
        "far@e.org",
        "ada",
        "who",
        "=1+1",
        "late",
    ]
    job = bring(ada, "\n".join(["Account address,Show boosts", *rows]).encode())
    assert {each["reason"]: each["examples"] for each in job["skipped"]} == {
        "duplicate": ["bob"],
        "blocked": ["cy"],
        "already_here": ["old"],
        "other_server": ["far@e.org"],
        "yourself": ["ada"],
        "not_found": ["who"],
        "unreadable": ["line 10"],
        "follow_limit": ["late"],
    }
    assert ada.ids(f"/v1/users/{ada.id}/following") == [bob.id, old.id]
    assert shy.ids("/v1/follow-requests") == [ada.id]
    undo(ada, job)
    assert (ada.ids(f"/v1/users/{ada.id}/following"), shy.ids("/v1/follow-requests")) == (
        [old.id],
        [],
    )


def test_mutes_past_the_limit_are_counted(ada, bob, cy, monkeypatch):
    monkeypatch.setattr(edges, "MUTE_LIMIT", 1)
    job = bring(ada, b"Account address,Hide notifications\nbob,true\ncy,true\n")
    assert skipped(job) == {("mutes", "mute_limit"): 1}
    assert ada.ids("/v1/mutes") == [bob.id]
