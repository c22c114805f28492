"""Scheduled tweets, on both APIs."""

from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from accounts import deletion, standing
from attachments import removal
from attachments.models import Attachment
from blocklist import terms
from tests.jobs import drain
from tests.media.calls import upload
from tests.races.together import together
from tests.transfer import archives
from tweets.models import ScheduledTweet
from tweets.scheduling import publishing, schedule

PATH = "/v1/scheduled-tweets"
POLL = {"options": ["tea", "coffee"], "expires_in": 600, "multiple": True, "hide_totals": False}


def later(**span):
    return (timezone.now() + timedelta(**span or {"hours": 1})).isoformat()


def add(who, text="later", *, status=201, headers=None, **fields):
    body = {"text": text, "scheduled_at": later(), **fields}
    return who.post(PATH, body, status=status, headers=headers)


def let_time_pass():
    days = timedelta(days=3)
    ScheduledTweet.objects.update(scheduled_at=F("scheduled_at") - days, due_at=F("due_at") - days)
    Attachment.objects.update(created_at=F("created_at") - days)
    removal.discard_expired()


def publish():
    let_time_pass(), publishing.queue_due(), drain()


def test_all_of_a_draft_is_published_with_the_defaults_of_its_day(ada, bob):
    parent, picture = bob.tweet(), upload(ada)["id"]
    ada.edit(default_visibility="followers", default_language="de")
    fields = {"reply_to": parent, "content_warning": "cw", "sensitive": True}
    add(ada, "@bob hi", media_ids=[picture], quote_of=parent, poll=POLL, **fields)
    ada.edit(default_visibility="public", default_language="en")
    ada.post("/v1/tweets", {"media_ids": [picture]}, status=400)
    publishing.queue_due(), drain()
    assert (archives.timeline(ada), bob.ids("/v1/notifications")) == ([], [])
    publish()
    (tweet,) = archives.timeline(ada)
    assert tweet == tweet | fields | {"visibility": "followers", "language": "de"}
    assert (tweet["media"][0]["id"], tweet["quote_of"]["id"]) == (picture, parent)
    assert (tweet["poll"]["multiple"], tweet["poll"]["expired"]) == (True, False)
    assert (ada.all(PATH), len(bob.ids("/v1/notifications"))) == ([], 1)


def test_two_relays_and_repeated_jobs_publish_each_once_and_in_order(ada):
    for text, hours in (("third", 3), ("first", 1), ("second", 2)):
        add(ada, text, scheduled_at=later(hours=hours))
    let_time_pass()
    together([publishing.queue_due] * 2)
    event = publishing.ScheduledTweetsDue(user_id=int(ada.id))
    together([lambda: publishing.publish_next(event)] * 2)
    publish()
    assert archives.texts(ada) == ["first", "second", "third"]


@pytest.mark.parametrize("cause", ["suspended", "zebra", "no such tweet"])
def test_one_that_cannot_be_published_is_held_with_the_reason(ada, bob, cause):
    parent = bob.tweet()
    made = add(ada, "a zebra", reply_to=parent, media_ids=[upload(ada)["id"]])
    if cause == "suspended":
        standing.suspend(int(ada.id))
    elif cause == "zebra":
        terms.term("word", "zebra").save()
    else:
        bob.block(ada)
    publish()
    standing.reinstate(int(ada.id))
    publish()
    (held,) = ada.all(PATH)
    assert (held["state"], held["media"], archives.texts(ada)) == ("held", made["media"], [])
    assert cause in held["error"]
    ada.patch(
        f"{PATH}/{made['id']}", {"text": "a horse", "reply_to": None, "scheduled_at": later()}
    )
    publish()
    assert [(t["text"], len(t["media"])) for t in archives.timeline(ada)] == [("a horse", 1)]


def test_what_could_not_be_posted_cannot_be_scheduled(ada, monkeypatch):
    for bad in (
        {"text": "x" * 281},
        {"media_ids": ["1"]},
        {"poll": POLL | {"options": ["one"]}},
        *({"scheduled_at": at} for at in (later(hours=-1), "9999-12-31T23:59:59-12:00", "soon", 1)),
    ):
        assert list(add(ada, status=400, **bad)["errors"]) == list(bad)
    refusal = ada.post("/v1/tweets", {"text": "hi", "scheduled_at": later()}, status=400)
    assert PATH in refusal["detail"]
    monkeypatch.setattr(schedule, "MAX_A_DAY", 1)
    monkeypatch.setattr(schedule, "MAX_KEPT", 2)
    moment = later()
    add(ada, scheduled_at=moment)
    assert "one day" in add(ada, scheduled_at=moment, status=400)["detail"]
    add(ada, scheduled_at=later(days=2))
    assert "the limit" in add(ada, scheduled_at=later(days=4), status=400)["detail"]
    assert ada.get("/v1/users/me")["tweet_count"] == 0


def test_a_key_schedules_once(ada):
    same = {"scheduled_at": later(), "headers": {"Idempotency-Key": "k"}}
    made = add(ada, media_ids=(media := [upload(ada)["id"]]), **same)
    assert add(ada, media_ids=media, **same) == made
    add(ada, "other", status=409, **same)
    ada.delete(f"{PATH}/{made['id']}")
    add(ada, media_ids=media, status=409, **same)
    ada.tweet(media_ids=media)
    publish()
    assert not ScheduledTweet.objects.exists()


def test_an_app_schedules_moves_and_cancels(ada):
    ada.app.toot(scheduled_at=later(minutes=4), expect=422)
    made = ada.app.toot("hi", scheduled_at=later(), visibility="private", poll=POLL)
    assert (made["params"]["visibility"], made["params"]["poll"]) == ("private", POLL)
    path = f"scheduled_statuses/{made['id']}"
    moved = ada.app.put(path, {"scheduled_at": later(days=1)})
    assert moved["scheduled_at"] > made["scheduled_at"]
    assert ada.app.get("scheduled_statuses") == [moved]
    ada.app.delete(path), publish()
    assert archives.texts(ada) == []


def test_they_are_exported_imported_as_held_and_erased(ada, bob):
    add(ada, reply_to=ada.tweet("first"), media_ids=[upload(ada)["id"]], poll=POLL)
    exported = archives.take(ada)
    job = archives.bring(bob, exported)
    archives.bring(bob, exported)
    deletion.delete(int(ada.id))
    publish()
    (first,), (held,) = archives.timeline(bob), bob.all(PATH)
    assert (held["state"], held["reply_to"], held["poll"]) == ("held", first["id"], POLL)
    assert len(held["media"]) == ScheduledTweet.objects.count() == 1
    archives.undo(bob, job)
    assert bob.all(PATH) == []
