"""`Last-Event-ID` skips nothing, and repeats nothing."""

import threading
from contextlib import contextmanager
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils import timezone

from accounts.cache import viewer_of
from core.models import OlderRelease
from core.paging import cursors
from streaming import changes, hub, position
from tests import outages
from tests.jobs import drain
from tests.streaming.conftest import Process
from tweets import posting
from tweets.drafts import Draft
from tweets.models import Revision
from tweets.store import revisions


@contextmanager
def uncommitted_tweet(author):
    """Its id is drawn now, and it commits when the block ends."""
    made, written, may_commit = [], threading.Event(), threading.Event()
    viewer = viewer_of(int(author.id))

    def post():
        with transaction.atomic():
            made.append(posting.post(viewer, Draft(text="late")))
            written.set()
            may_commit.wait(10)
        connection.close()

    thread = threading.Thread(target=post)
    thread.start()
    assert written.wait(10)
    try:
        yield str(made[0])
    finally:
        may_commit.set()
        thread.join()


def id_from(ago):
    return cursors.encode("stream", changes.id_at(timezone.now() - ago))


@pytest.mark.parametrize("is_settled", [False, True])
def test_each_id_goes_on_with_the_next_event(is_settled, request, streams, ada, bob, monkeypatch):
    monkeypatch.setattr(changes, "PAGE", 2)
    monkeypatch.setattr(changes, "_REVISIONS_A_PAGE", 2)
    settle = request.getfixturevalue("settle") if is_settled else lambda: None
    ada.follow(bob)
    own, edited, deleted = ada.tweet(), bob.tweet(), bob.tweet()
    first_id = streams.open(ada).close()

    posted = [bob.tweet() for _ in range(3)]
    bob.patch(f"/v1/tweets/{edited}", {"text": "changed"})
    bob.like(own)
    drain()
    bob.delete(f"/v1/tweets/{deleted}")
    posted += [bob.tweet() for _ in range(2)]
    settle()
    outages.cache_server().flushdb()

    events = Process().open(ada, last_id=first_id).events()
    assert [event.about for event in events] == [
        *(("tweet", each) for each in posted[:3]),
        ("edit", edited),
        ("notification", *ada.ids("/v1/notifications")),
        ("delete", deleted),
        *(("tweet", each) for each in posted[3:]),
    ]
    for at, event in enumerate(events, 1):
        rest = Process().open(ada, last_id=event.id).heard()
        assert rest == [each.about for each in events[at:]]


def test_a_replay_goes_by_present_visibility(streams, ada, bob, cy):
    ada.follow(bob)
    ada.follow(cy)
    own = ada.tweet()
    last_id = streams.open(ada).close()
    cy.tweet(), cy.like(own)
    drain()
    erased = bob.tweet("a secret")
    bob.patch(f"/v1/tweets/{erased}", {"text": "still a secret"})
    bob.delete(f"/v1/tweets/{erased}")
    cy.block(ada)
    assert streams.open(ada, last_id=last_id).heard() == [("delete", erased)]


@pytest.mark.parametrize("is_connected", [True, False])
def test_a_tweet_that_commits_after_a_newer_one_is_not_skipped(
    is_connected, streams, settle, ada, bob, cy
):
    ada.follow(bob)
    ada.follow(cy)
    stream = streams.open(ada)
    with uncommitted_tweet(bob) as late:
        settle()
        prompt = cy.tweet()
        settle()
        assert stream.heard() == [("tweet", prompt)]
        settle()
        last_id = None if is_connected else stream.close()
    settle()
    stream = stream if is_connected else Process().open(ada, last_id=last_id)
    assert stream.heard() == [("tweet", late)]


def test_a_replay_waits_for_its_reader_and_meets_the_live_events(
    streams, ada, bob, cy, monkeypatch
):
    monkeypatch.setattr(changes, "PAGE", 2)
    ada.follow(bob)
    ada.follow(cy)
    last_id = streams.open(ada).close()
    with uncommitted_tweet(cy) as late:
        posted = [bob.tweet() for _ in range(5)]
        stream = streams.open(ada, last_id=last_id, is_stalled=True)
        assert stream.heard() == []
        deliver = stream.send

        def take_a_page(messages):
            deliver(messages)
            stream.has_unsent = True

        stream.send, stream.has_unsent = take_a_page, False
        heard = stream.heard()
        assert heard == [("tweet", each) for each in posted[:2]]
    posted.append(bob.tweet())
    stream.send, stream.has_unsent = deliver, False
    assert sorted(heard + stream.heard()) == [("tweet", each) for each in (late, *posted)]


def test_a_burst_too_large_for_an_id_is_repeated_and_not_lost(streams, ada, monkeypatch):
    monkeypatch.setattr(position, "MAX_NAMED", 2)
    stream = streams.open(ada)
    posted = [ada.tweet() for _ in range(4)]
    third = stream.events()[2]
    assert streams.open(ada, last_id=third.id).heard() == [("tweet", posted[n]) for n in (0, 3)]


def test_a_heartbeat_keeps_a_quiet_streams_id_fresh(streams, settle, ada, monkeypatch):
    monkeypatch.setattr(hub, "HEARTBEAT_SECONDS", 0)
    stream = streams.open(ada)
    before = cursors.decode("stream", stream.parser.last_id)
    settle()
    assert stream.heard() == []
    assert cursors.decode("stream", stream.parser.last_id) > before


@pytest.mark.parametrize("hours", [24.01, 9000, -1])
def test_an_id_that_is_too_old_gets_a_reset_and_then_the_present(hours, streams, ada):
    ada.tweet()
    stream = streams.open(ada, last_id=id_from(timedelta(hours=hours)))
    (reset,) = stream.events()
    assert (reset.name, reset.data) == ("reset", {})
    tweet = ada.tweet()
    assert stream.heard() == streams.open(ada, last_id=reset.id).heard() == [("tweet", tweet)]


def test_an_id_of_nearly_a_day_ago_still_has_its_deletes(streams, ada):
    old, recent = ada.tweet(), ada.tweet()
    for tweet, hours in [(old, 25.1), (recent, 23.9)]:
        ada.delete(f"/v1/tweets/{tweet}")
        then = changes.id_at(timezone.now() - timedelta(hours=hours))
        Revision.objects.filter(tweet_id=tweet).update(id=then)
    revisions.purge_expired()
    assert [str(each.tweet_id) for each in Revision.objects.all()] == [recent]
    stream = streams.open(ada, last_id=id_from(timedelta(hours=23.99)))
    assert stream.heard() == [("delete", recent)]


def test_release_1_keeps_no_revisions_so_its_departure_is_a_reset(streams, ada):
    stream = streams.open(ada)
    last_id = stream.parser.last_id
    OlderRelease.objects.create(number=1, seen_at=timezone.now() - timedelta(seconds=10))
    (reset,) = stream.events()
    assert reset.name == "reset"
    assert streams.open(ada, last_id=last_id).heard() == [reset.about]
    assert streams.open(ada, last_id=reset.id).heard() == []


def test_the_id_may_be_a_parameter_and_must_be_one_of_ours(streams, ada):
    last_id = streams.open(ada).close()
    tweet = ada.tweet()
    assert streams.open(ada, last_event_id=last_id).heard() == [("tweet", tweet)]
    for wrong in (tweet, last_id[:-2], "é", ada.get("/v1/timeline/home")["poll_cursor"]):
        _, response = streams.ask(ada, "/v1/stream", wrong)
        assert (response.status_code, list(response.json()["errors"])) == (400, ["Last-Event-ID"])


def test_a_stream_goes_on_where_it_was_after_postgres_was_cut(streams, ada):
    stream, tweet = streams.open(ada), ada.tweet()
    connection.connection.close()
    with pytest.raises(Exception, match="connection is closed"):
        streams.hub.step()
    connection.close()
    assert (stream.heard(), stream.ending) == ([("tweet", tweet)], None)
