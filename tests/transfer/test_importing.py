"""Archives from X, through the API and the workers' handlers."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from accounts.models import Delivery, User
from idgen import Snowflake
from tests.jobs import drain
from tests.transfer.archives import (
    archive,
    bring,
    imported,
    media,
    picture,
    skipped,
    start,
    texts,
    timeline,
    tweet,
    tweets_js,
    undo,
)
from transfer.events import ImportDue
from transfer.imports import importing, past_ids, posts
from tweets.store import counters

THREAD = archive(
    tweet(3, "three", "2019-06-01 12:00:05", reply_to=2),
    tweet(2, "two", reply_to=1),
    tweet(1, "one #zebra"),
)


def found(person, query):
    return [each["text"] for each in person.get("/v1/search", q=query)["data"]]


def test_history_takes_its_place_in_timeline_threads_and_search(ada):
    ada.tweet("now")
    assert texts(ada) == ["now"]  # Its window is warm.
    job = bring(ada, THREAD)
    one, two, three, _ = timeline(ada)
    assert texts(ada) == ["one #zebra", "two", "three", "now"]
    assert (one["created_at"], one["imported"]) == ("2019-06-01T12:00:00.000Z", True)
    assert [t["reply_count"] for t in (one, two, three)] == [1, 1, 0]
    assert ada.ids(f"/v1/tweets/{one['id']}/thread") == [two["id"], three["id"]]
    assert one["author"]["tweet_count"] == 4
    assert found(ada, "#zebra") == ["one #zebra"]
    assert imported(job) == {"tweets": 3}
    assert job["progress"] == {"phase": "importing", "done": 3, "total": 3}


def test_a_namesake_is_neither_linked_nor_told_nor_answered(ada, bob):
    his = bob.tweet()
    bring(
        ada,
        archive(
            tweet(1, "@bob hi", reply_to=his),
        ),
    )
    bring(ada, archive(tweet(his, "mine now?")))
    assert [(t["entities"]["mentions"], t["reply_to"]) for t in timeline(ada)] == [([], None)] * 2
    assert bob.get("/v1/notifications")["data"] == []
    assert [(t["text"], t["reply_count"]) for t in timeline(bob)] == [("hello", 0)]


@pytest.mark.parametrize("delivery", [Delivery.PUSHED, Delivery.CELEBRITY])
def test_a_long_history_costs_no_home_a_page(ada, bob, delivery):
    User.objects.filter(id=ada.id).update(delivery=delivery)
    posted = ada.tweet()
    bring(ada, archive(*(tweet(n) for n in range(1500))))
    bob.follow(ada)
    for reader in (ada, bob):
        page = reader.get("/v1/timeline/home")
        assert ([t["id"] for t in page["data"]], page["next_cursor"]) == ([posted], None)


def test_everything_left_out_is_counted_with_its_reason(ada):
    versions = {"initial": {"editTweetIds": ["10", "12"]}}
    circle = tweets_js(tweet(5, "secret"), variable="window.YTD.twitter_circle_tweet.part0")
    content = archive(
        tweet(1, "RT @bo: cut sho…"),
        tweet(2, "soon", "2079-01-01 00:00:00"),
        tweet(3, "long ago", "1999-01-01 00:00:00"),
        tweet(4, "secret", limited_actions="limit_trusted_friends_tweet"),
        tweet(5, "secret"),
        tweet(6, " "),
        tweet(7, "a" * 50_001),
        tweet(8, "long " * 100),
        tweet(8, "same id"),
        tweet(10, "typo", "2023-01-01 10:00:00", edit_info=versions),
        tweet(11, "answer", "2023-01-01 10:01:00", reply_to=10),
        tweet(12, "fixed", "2023-01-01 10:02:00", edit_info={"edit": {"initialTweetId": "10"}}),
        files={"data/twitter-circle-tweet.js": circle},
    )
    preview = bring(ada, content, dry_run="true")
    assert texts(ada) == []
    job = bring(ada, content)
    assert (imported(preview), skipped(preview)) == (imported(job), skipped(job))
    assert {reason: count for (_, reason), count in skipped(job).items()} == {
        **dict.fromkeys(["retweet", "empty", "too_long", "duplicate", "superseded"], 1),
        **dict.fromkeys(["bad_date", "circle"], 2),
    }
    assert "This one has 2 tweets from 2022-05-01" in preview["warnings"][0]
    long, fixed, answer = timeline(ada)
    assert (len(long["text"]), fixed["text"], answer["reply_to"]) == (499, "fixed", fixed["id"])
    assert answer["created_at"] == "2023-01-01T10:01:00.000Z"


def test_a_range_takes_whole_days_and_a_later_import_joins_on(ada):
    content = archive(
        tweet(1, "a", "2020-01-01 23:59:59"),
        tweet(2, "b", "2020-01-02 00:00:00"),
        tweet(3, "c", "2020-01-03 23:59:59"),
        tweet(4, "d", "2020-01-04 00:00:00", reply_to=3),
    )
    job = bring(ada, content, since="2020-01-02", until="2020-01-03")
    assert (texts(ada), skipped(job)) == (["b", "c"], {("tweets", "out_of_range"): 2})
    bring(ada, content)
    _, _, c, d = timeline(ada)
    assert (d["reply_to"], d["conversation_id"], c["reply_count"]) == (c["id"], c["id"], 1)


def test_ids_sort_by_time_across_the_start_of_snowflakes(ada):
    times = ["2006-03-21 20:50:14", "2010-11-04 01:42:54", "2010-11-04 01:42:56"]
    times += ["2010-11-04 01:52:54", "2010-11-04 01:52:55", "2024-01-01 00:00:00"]
    bring(ada, archive(*(tweet(99 - n, at, at) for n, at in enumerate(times))))
    assert texts(ada) == times
    assert Snowflake.from_int(int(timeline(ada)[-1]["id"])).unix_ms == 1704067200000


def test_replies_come_above_their_parents_whatever_the_dates_say(ada):
    content = archive(
        tweet(1, "grandchild", "2007-01-01 00:00:00", reply_to=2),
        tweet(2, "child", "2008-01-01 00:00:00", reply_to=3),
        tweet(3, "root", "2020-01-01 00:00:00"),
        tweet(4, "itself", reply_to=4),
        tweet(5, "loop", reply_to=6),
        tweet(6, "loop", reply_to=5),
    )
    bring(ada, content)
    replies = [t for t in timeline(ada) if t["reply_to"]]
    assert [t["text"] for t in replies] == ["loop", "child", "grandchild"]
    assert all(int(t["id"]) > int(t["reply_to"]) for t in replies)


@pytest.mark.parametrize("created_ms", [1_200_000_000_000, 1_600_000_000_000, None])
def test_a_hundred_thousand_ids_fit_into_one_moment_and_the_past(servers, created_ms):
    created_ms = created_ms or time.time_ns() // 1_000_000
    drawing = past_ids.PastIds([created_ms])
    ids = [drawing.draw(created_ms) for _ in range(100_000)]
    assert ids == sorted(set(ids))
    assert Snowflake.from_int(ids[-1]).unix_ms <= time.time() * 1000


def test_two_accounts_import_the_same_crowded_second_at_once(ada, bob, monkeypatch):
    monkeypatch.setattr(posts, "BATCH", 300)
    content = archive(*(tweet(n, str(n)) for n in range(2200)))

    def work(job):
        event = ImportDue(job_id=int(job["id"]))
        while event:
            event = importing.run(event)
        connection.close()

    with ThreadPoolExecutor() as pool:  # Each job has two runners, as after a lost lease.
        list(pool.map(work, [start(ada, content), start(bob, content)] * 2))
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT array_agg(text::int ORDER BY id) FROM tweets_tweet GROUP BY author_id"
        )
        assert cursor.fetchall() == [(list(range(2200)),)] * 2


def test_an_id_that_another_import_has_just_taken_is_drawn_again(ada, bob, monkeypatch):
    taken, draw = [int(bob.tweet())], past_ids.PastIds.draw
    monkeypatch.setattr(
        past_ids.PastIds, "draw", lambda *args, **kw: taken.pop() if taken else draw(*args, **kw)
    )
    bring(ada, archive(tweet(1, "mine")))
    assert (taken, texts(ada), texts(bob)) == ([], ["mine"], ["hello"])


def test_a_repeat_adds_nothing_and_revives_nothing(ada):
    first = bring(ada, THREAD)
    ada.delete(f"/v1/tweets/{timeline(ada)[1]['id']}")
    again = bring(ada, THREAD)
    assert imported(again) == {}
    assert skipped(again) == {("tweets", "already_here"): 2, ("tweets", "deleted_here"): 1}
    undo(ada, again)
    assert texts(ada) == ["one #zebra", "three"]
    undo(ada, first)
    bring(ada, THREAD)
    assert texts(ada) == ["one #zebra", "three"]


def test_undoing_removes_the_import_and_keeps_what_others_said(ada, bob):
    ada.tweet("now")
    job = bring(ada, THREAD)
    root = timeline(ada)[0]["id"]
    ada.edit(pinned_tweet_id=root)
    bob.like(root)
    answer = bob.tweet("nice", reply_to=root)
    drain()
    undo(ada, job)
    me = ada.get("/v1/users/me")
    assert (texts(ada), me["tweet_count"], me["pinned_tweet_id"]) == (["now"], 1, None)
    bob.get(f"/v1/tweets/{root}", status=404)
    assert bob.get(f"/v1/tweets/{answer}/thread")["ancestors"][0]["unavailable"]
    assert found(ada, "zebra") == []
    assert [each["type"] for each in ada.all("/v1/notifications")] == ["reply"]
    assert counters.recount([int(root)]) == 0
    assert imported(bring(ada, THREAD)) == {"tweets": 3}
    assert found(ada, "zebra") == ["one #zebra"]


def test_media_comes_along_and_a_file_that_does_not_leaves_its_link(ada, stranger):
    def showing(tweet_id, text, *shown):
        return tweet(tweet_id, f"{text} https://t.co/pic", extended_entities={"media": shown})

    content = archive(
        showing(1, "", media("b.png", ext_alt_text="Wide"), media("a.png")),
        showing(2, "lost", media("c.png")),
        showing(3, "broken", media("d.png")),
        files={
            "data/tweets_media/1-a.png": picture(8),
            "data/tweets_media/1-b.png": picture(16),
            "data/tweets_media/3-d.png": b"<html>",
        },
    )
    job = bring(ada, content)
    link = media("")["expanded_url"]
    assert texts(ada) == ["", f"lost {link}", f"broken {link}"]
    shown = timeline(ada)[0]["media"]
    assert [(m["width"], m["alt_text"]) for m in shown] == [(16, "Wide"), (8, "")]
    assert imported(job) == {"tweets": 3, "media": 2}
    assert skipped(job) == {("media", "missing"): 1, ("media", "refused"): 1}
    assert stranger.http.get(shown[0]["url"]).status_code == 200
    undo(ada, job)
    assert stranger.http.get(shown[0]["url"]).status_code == 404
