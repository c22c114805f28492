"""The feed's order, under slow and racing transactions, and its end."""

import random
import threading
import time
from datetime import timedelta
from functools import partial

import pytest
from django.db import connection, transaction

from accounts.cache import viewer_of
from accounts.graph import edges
from accounts.models import Follow
from eventfeed import reading, retention
from eventfeed.models import Entry, Extent, Pending
from tests.client import Client
from tests.jobs import drain
from tests.races.together import together
from tests.server.apps import AppServer
from tweets import likes, posting
from tweets.drafts import Draft
from tweets.models import Like

EVENTS = "/v1/server/events"


def tweet_ids(events):
    return [each["data"]["tweet_id"] for each in events]


def purge():
    retention.queue_purge()
    drain()


def test_a_slow_transaction_is_not_skipped_and_holds_nobody_up(app, ada, bob):
    written, read = threading.Event(), threading.Event()

    def slow():
        with transaction.atomic():
            tweet_id = posting.post(viewer_of(int(ada.id)), Draft(text="slow"))
            written.set()
            assert read.wait(20)
        return str(tweet_id)

    def quick():
        assert written.wait(20)
        assert [bob.tweet()] == tweet_ids(app.events())
        read.set()

    assert together([slow, quick])[:1] == tweet_ids(app.events())


def test_a_reader_that_stalls_puts_no_event_behind_another_s_cursor(app, ada):
    stalled, overtaken = threading.Event(), threading.Event()
    made = [ada.tweet()]

    def stall(execute, statement, *rest):
        if statement == reading._NUMBER:
            stalled.set()
            overtaken.wait(1)  # In vain, as long as the other has to wait its turn.
        return execute(statement, *rest)

    def slow():
        with connection.execute_wrapper(stall):
            reading.number_pending()

    def quick():
        assert stalled.wait(20)
        seen = app.events()
        made.append(ada.tweet())
        overtaken.set()
        return seen

    _, seen = together([slow, quick])
    assert tweet_ids(seen + app.events()) == made


def test_racing_readers_of_racing_writers_all_get_one_whole_history(app, person, monkeypatch):
    monkeypatch.setattr(reading, "BATCH", 7)
    people = [person() for _ in range(3)]
    targets = [int(each.tweet()) for each in people[:2]]
    start = app.events() and app.cursor
    finished = []

    def write(seed):
        dice, changes = random.Random(seed), 0
        try:
            for _ in range(40):
                actor, other = (viewer_of(int(each.id)) for each in dice.sample(people, 2))
                with transaction.atomic():
                    if dice.random() < 0.5:
                        change = dice.choice([likes.like, likes.unlike])(
                            actor, dice.choice(targets)
                        )
                    else:
                        change = dice.choice([edges.follow, edges.unfollow])(actor.id, other.id)
                    time.sleep(dice.choice([0, 0, 0.005, 0.04]))
                    transaction.set_rollback(is_undone := dice.random() < 0.1)
                changes += bool(change) and not is_undone
        finally:
            finished.append(seed)
        return changes

    def poll(limit):
        client, cursor, seen = Client(app.token), start, []
        while True:
            is_last = len(finished) == 5
            page = client.get(EVENTS, cursor=cursor, limit=limit)
            seen, cursor = seen + page["data"], page["next_cursor"]
            if is_last and not page["data"]:
                return seen

    results = together(
        [partial(write, n) for n in range(5)] + [partial(poll, n) for n in (1, 3, 99)]
    )
    history = app.events()
    assert results[5:] == [history] * 3
    assert sum(each["type"].startswith("like") for each in history) == sum(results[:5]) > 10
    ids = [int(each["id"]) for each in history]
    assert ids == sorted(set(ids))
    # Replayed in order, each one changes something, and they end where the tables are.
    state = set()
    for event in history:
        (what, verb), data = event["type"].split("."), event["data"]
        edge = what, int(data["user_id"]), int(data.get("tweet_id") or data["target_id"])
        assert (edge in state) == (verb == "deleted")
        state ^= {edge}
    assert state == {("like", *row) for row in Like.objects.values_list("user", "tweet")} | {
        ("follow", *row) for row in Follow.objects.values_list("source", "target")
    }


def test_the_cursor_of_an_empty_feed_polls_and_reading_uses_nothing_up(app, ada):
    first = app.get(EVENTS)
    assert first["data"] == []
    made = [ada.tweet() for _ in range(3)]
    for _ in range(2):
        assert tweet_ids(app.get(EVENTS, cursor=first["next_cursor"], limit=2)["data"]) == made[:2]


@pytest.mark.parametrize("query", [{"cursor": "1"}, {"cursor": "\0"}, {"limit": "0"}])
def test_a_bad_query(app, query):
    assert app.get(EVENTS, status=400, **query)["errors"].keys() == query.keys()


def test_events_go_after_seven_days_and_only_a_cursor_that_missed_one_is_refused(
    app, ada, monkeypatch
):
    def tweet_aged(age):
        shift = int(age.total_seconds() * 1000) << 22
        with monkeypatch.context() as patch:
            patch.setattr(reading, "_LOCK", reading._LOCK.replace("<< 22)", f"<< 22) - {shift}"))
            made = ada.tweet()
            reading.number_pending()
        return made

    Extent.objects.update(floor=0, last=0)
    behind = app.get(EVENTS)["next_cursor"]
    tweet_aged(timedelta(days=7, minutes=1))
    app.events()
    kept = [tweet_aged(timedelta(days=7, minutes=-1)), ada.tweet()]
    purge()
    assert (Entry.objects.count(), Pending.objects.count()) == (2, 0)
    refusal = app.get(EVENTS, cursor=behind, status=410)
    assert (refusal["code"], "7 days" in refusal["detail"]) == ("cursor_expired", True)
    assert tweet_ids(app.events()) == tweet_ids(app.get(EVENTS)["data"]) == kept


def test_a_cursor_outlives_a_change_of_keys_but_not_a_time_without_any(app, ada, root):
    app.events()
    second = AppServer()
    root.bulk("server-keys", "revoke", [app.key.id])
    second.cursor = app.cursor
    assert [ada.tweet()] == tweet_ids(second.events())
    root.bulk("server-keys", "revoke", [second.key.id])
    ada.tweet("This is not recorded.")
    assert not Pending.objects.exists()
    third = AppServer()
    third.get(EVENTS, cursor=second.cursor, status=410)
    assert [ada.tweet()] == tweet_ids(third.events())


def test_a_cursor_from_after_a_restored_backup_skips_nothing_new(app, ada):
    backup = Extent.objects.get()
    ada.tweet(), ada.tweet()
    app.events()
    Entry.objects.all().delete()
    backup.save()
    assert [ada.tweet()] == tweet_ids(app.events())
