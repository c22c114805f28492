"""Importing Mastodon's account archive."""

import pytest

from tests.conftest import wipe
from tests.transfer.archives import (
    bring,
    finish,
    imported,
    lost,
    picture,
    skipped,
    start,
    take,
    texts,
    timeline,
    undo,
    zipped,
)
from tests.transfer.outboxes import (
    ADDRESSING,
    BOB,
    actor,
    attachment,
    collection,
    media_path,
    tarred,
    toot,
    uri,
)

LIKED = 109302400000000001
MENTION = {"type": "Mention", "href": BOB, "name": "@bob@far.example"}
AT_BOB = '<a href="https://far.example/@bob" class="u-url mention">@<span>bob</span></a>'
FILES = {
    media_path("cat.png"): picture(),
    "avatar.png": picture(6),
    "outbox.json": collection(
        toot(
            LIKED,
            "<p>First</p>",
            published="2022-11-07T09:00:00Z",
            summary="Cats",
            sensitive=True,
            contentMap={"en": "<p>First</p>"},
            attachment=[attachment("cat.png", name="A cat", focalPoint=[0.5, -1.0])],
        ),
        toot(2, "<p>Second</p>", inReplyTo=uri(LIKED), updated="2022-11-08T00:00:00Z"),
        toot(3, '<p class="quote-inline">RE: link</p><p>Look</p>', quote=uri(2)),
        toot(4, f"<p>{AT_BOB} yes</p>", inReplyTo=f"{BOB}/statuses/2", tag=[MENTION]),
        {"type": "Announce", "object": f"{BOB}/statuses/2"},
    ),
    "likes.json": collection(uri(LIKED), f"{BOB}/statuses/2"),
    "actor.json": actor(name="Ada L", summary=f"<p>{'a' * 200}</p>", icon={"url": "avatar.png"}),
}


@pytest.fixture(autouse=True)
def storage(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    return tmp_path / "private"


def poll(number, *options, ends="2022-11-08T00:00:00Z"):
    listed = [{"name": name, "replies": {"totalItems": 2}} for name in options]
    return toot(number, "<p>Which?</p>", type="Question", oneOf=listed, endTime=ends, votersCount=4)


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_an_archive_comes_through_whole(ada, bob, pack, storage):
    preview, job = bring(ada, pack(FILES), dry_run="true"), bring(ada, pack(FILES))
    first, second, quoting, answer = timeline(ada)
    assert (first["text"], first["content_warning"], first["language"]) == ("First", "Cats", "en")
    assert (first["created_at"][:19], first["sensitive"]) == ("2022-11-07T09:00:00", True)
    assert first["liked"]
    assert [(m["alt_text"], m["focus"]) for m in first["media"]] == [("A cat", {"x": 0.5, "y": -1})]
    assert (second["reply_to"], second["edited_at"][:10]) == (first["id"], "2022-11-08")
    assert len(ada.get(f"/v1/tweets/{second['id']}/history")["data"]) == 1
    assert (quoting["text"], quoting["quote_of"]["id"]) == ("Look", second["id"])
    assert answer["text"] == f"@bob@far.example yes\n\n↳ {BOB}/statuses/2"
    assert (answer["reply_to"], answer["entities"]["mentions"]) == (None, [])
    me = ada.get("/v1/users/me")
    assert (me["display_name"], me["bio"], me["protected"]) == ("Ada L", "a" * 160, False)
    assert job["format"] == "mastodon"
    assert imported(job) == {"tweets": 4, "media": 1, "likes": 1, "profile": 3}
    assert skipped(job) == {("tweets", "retweet"): 1, ("likes", "other_server"): 1}
    assert lost(job) == {"reply": 1, "mention": 1, "shortened": 1}
    assert (imported(preview), lost(preview)) == (imported(job), lost(job))
    assert imported(bring(ada, FILES["outbox.json"])) == {}
    undo(ada, job)
    assert texts(ada) == []
    assert not [path for path in storage.rglob("*") if path.is_file()]


def test_each_post_keeps_its_audience_there_and_after_the_next_move(person):
    outbox = collection(
        *(
            toot(number, f"<p>{name} {AT_BOB}</p>", name, tag=[MENTION])
            for number, name in enumerate(ADDRESSING, 1)
        )
    )

    def check(content):
        ada, bob, fan = person("ada"), person("bob"), person("fan")
        fan.follow(ada)
        bring(ada, content)
        own = ada.all("/v1/search", q="from:ada")[::-1]
        assert [tweet["visibility"] for tweet in own] == list(ADDRESSING)
        for reader, seen in ((bob, 2), (fan, 3)):
            statuses = [reader.send("get", f"/v1/tweets/{t['id']}").status_code for t in own]
            assert statuses == [200] * seen + [404] * (4 - seen)
        assert bob.all("/v1/conversations") == bob.all("/v1/notifications") == []
        return ada

    export = take(check(outbox))
    wipe()
    assert imported(bring(check(export), outbox)) == {}


def test_a_locked_account_becomes_protected_and_an_unknown_one_is_warned_of(ada, bob):
    outbox = collection(toot(1, audience="followers"))
    assert "Anyone can follow" in bring(bob, outbox)["warnings"][0]
    bring(ada, zipped({"outbox.json": outbox, "actor.json": actor(manuallyApprovesFollowers=True)}))
    assert ada.get("/v1/users/me")["protected"]


def test_a_lone_outbox_links_to_the_posts_whose_files_it_lacks(ada):
    job = bring(ada, collection(toot(1, "", attachment=[attachment("cat.png")])))
    assert (texts(ada), skipped(job)) == (["https://old.example/@ada/1"], {("media", "missing"): 1})


def test_polls_keep_their_totals_as_a_poll_or_as_text(ada):
    outbox = collection(poll(1, "a", "b"), poll(2, *"abcde"), poll(3, "a", "b", ends="2999-01-01"))
    assert lost(bring(ada, outbox)) == {"poll": 1, "open_poll": 1}
    small, large, _ = timeline(ada)
    assert [(o["text"], o["vote_count"]) for o in small["poll"]["options"]] == [("a", 2), ("b", 2)]
    assert large["text"] == "Which?\n\n- a (2)\n- b (2)\n- c (2)\n- d (2)\n- e (2)"


@pytest.mark.parametrize(
    ("files", "cause"), [({"outbox.json": b" " * 2**23}, "bomb"), ({"a.txt": b"."}, "no archive")]
)
def test_a_bad_tar_fails_its_job_and_leaves_no_file(ada, files, cause, storage):
    job = finish(ada, start(ada, tarred(files)))
    assert (job["state"], cause in job["error"]) == ("failed", True)
    assert not [path for path in storage.rglob("*") if path.is_file()]
