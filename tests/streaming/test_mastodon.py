"""Each of Mastodon's streams has what its timeline has."""

import json

import pytest

from accounts.auth import tokens
from api.streams import places
from api.streams.admission import ENVIRON_KEY, Admission
from core.errors import Code
from tests.client import Client
from tests.jobs import drain
from tests.mastodon import entities
from tests.media.calls import upload
from tests.media.conftest import stored
from tests.streaming.conftest import Listener

__all__ = ["stored"]

STREAMING = "/api/v1/streaming"


class WebSocket(Listener):
    def __init__(self, process, client):
        super().__init__(process, None)
        self._admission = Admission(self, process.places)
        client.http.get(
            STREAMING, headers={"Upgrade": "websocket"}, **{ENVIRON_KEY: self._admission}
        )
        self.stream = self._admission.stream
        process.hub.join(self.stream)

    def send(self, messages):
        self._events += map(json.loads, messages)

    def say(self, text):
        command = self._admission.interpret(self.stream, text.encode())
        self.process.hub.subscribe(self.stream, *command)


def test_each_stream_has_its_timelines_statuses(streams, stored, person, ada, bob, cy):
    muted, blocked, locked = person(), person(), person()
    ada.follow(bob)
    ada.mute(muted)
    ada.block(blocked)
    locked.edit(protected=True)
    list_id = ada.app.post("lists", {"title": "Bob"})["id"]
    ada.app.post(f"lists/{list_id}/accounts", {"account_ids": [bob.id]})
    hide = {"title": "No", "context": ["home", "public"], "filter_action": "hide"}
    ada.app.post("/api/v2/filters", hide | {"keywords_attributes": [{"keyword": "spoiler"}]})
    opened = [
        (streams.mastodon(ada, "user"), "home", {}),
        (streams.mastodon(ada, "public"), "public", {}),
        (streams.mastodon(ada, "public/local"), "public", {"local": 1}),
        (streams.mastodon(ada, "public", only_media="true"), "public", {"only_media": 1}),
        (streams.open(ada, STREAMING, stream="public:local:media"), "public", {"only_media": 1}),
        (streams.mastodon(ada, "hashtag", tag="CAFÉ"), "tag/café", {}),
        (streams.mastodon(ada, "hashtag/local", tag="#café"), "tag/café", {}),
        (streams.mastodon(ada, "list", list=list_id), f"list/{list_id}", {}),
    ]
    remote = streams.mastodon(ada, "public/remote")
    for author in (bob, cy, muted, blocked, locked):
        author.tweet("#Café spoiler")
        author.tweet("#café", visibility="unlisted")
    bob.tweet("#tea", visibility="followers")
    bob.retweet(cy.tweet(media_ids=[upload(cy)["id"]]))
    drain()

    def outline(statuses):
        return [(each["id"], each["content"], each["filtered"]) for each in statuses]

    for stream, timeline, query in opened:
        events, expected = stream.events(), ada.app.get(f"timelines/{timeline}", **query)[::-1]
        assert expected
        assert {event.name for event in events} == {"update"}
        assert outline(event.data for event in events) == outline(expected), timeline
        assert not [fault for e in events for fault in entities.faults(e.data, entities.STATUS)]
    assert remote.heard() == []


@pytest.mark.parametrize("name", ["user", "public", "hashtag", "list"])
def test_edits_and_deletes(name, streams, ada, bob):
    ada.follow(bob)
    list_id = ada.app.post("lists", {"title": "Bob"})["id"]
    ada.app.post(f"lists/{list_id}/accounts", {"account_ids": [bob.id]})
    tweet = bob.tweet("#tea")
    stream = streams.mastodon(ada, name, tag="tea", list=list_id)
    bob.app.put(f"statuses/{tweet}", {"status": "more #tea"})
    (event,) = stream.events()
    assert (event.name, event.data) == ("status.update", ada.app.get(f"statuses/{tweet}"))
    bob.delete(f"/v1/tweets/{tweet}")
    assert stream.heard() == [("delete", tweet)]


def test_subscriptions_to_the_same_timeline_each_get_every_event(streams, ada, bob):
    socket = WebSocket(streams, ada)
    labels = [["public"], ["public:local"], ["hashtag", "tea"], ["hashtag", "Tea"]]
    for label in labels:
        socket.say(json.dumps({"type": "subscribe", "stream": label[0], "tag": label[-1]}))
    assert socket.events() == []

    def told(name):
        events = socket.events()
        return [each["stream"] for each in events if each["event"] == name]

    tweet = bob.tweet("#tea")
    assert told("update") == labels
    bob.app.put(f"statuses/{tweet}", {"status": "more #tea"})
    assert told("status.update") == labels
    bob.delete(f"/v1/tweets/{tweet}")
    assert told("delete") == labels


def test_a_deeply_nested_message_is_refused(streams, ada):
    socket = WebSocket(streams, ada)
    socket.say('{"other": ' + "[" * 4000)
    assert ([each["status"] for each in socket.events()], socket.ending) == ([400], None)


def test_a_subscription_that_fails_ends_only_its_own_stream(streams, ada, bob):
    socket, other = WebSocket(streams, bob), streams.open(ada)
    streams.hub.subscribe(socket.stream, ("public",), lambda: 1 / 0)
    tweet = ada.tweet()
    assert (other.heard(), socket.ending) == ([("tweet", tweet)], Code.UNAVAILABLE)


def test_a_private_mention_is_a_conversation_and_a_notification(streams, ada, bob, cy):
    cy.follow(bob)
    drain()
    user, notified, direct = (
        streams.mastodon(ada, n) for n in ("user", "user/notification", "direct")
    )
    own, others = (
        streams.mastodon(bob, "direct"),
        [streams.mastodon(cy, n) for n in ("user", "direct")],
    )
    bob.tweet("@ada psst", visibility="mentioned")
    drain()
    for stream, reader, name in [
        (user, ada, "notification"),
        (notified, ada, "notification"),
        (direct, ada, "conversation"),
        (own, bob, "conversation"),
    ]:
        (event,) = stream.events()
        assert (event.name, [event.data]) == (name, reader.app.get(f"{name}s"))
    assert [stream.heard() for stream in others] == [[], []]
    ada.block(bob)
    bob.tweet("@ada again", visibility="mentioned")
    assert direct.heard() == []


def test_the_user_stream_is_told_of_new_filters_and_no_other_preference(streams, ada):
    user, public = streams.mastodon(ada, "user"), streams.mastodon(ada, "public")
    ada.post("/v1/tags/tea/follow")
    assert user.heard() == []
    ada.app.post("/api/v2/filters", {"title": "No", "context": ["home"]})
    assert (user.heard(), public.heard()) == ([("filters_changed", "undefined")], [])


def test_refusals_name_their_cause(streams, stranger, ada, bob):
    theirs = bob.app.post("lists", {"title": "Mine"})["id"]
    narrow = Client(tokens.issue(int(ada.id), scopes=["read:notifications"]))
    for client, path, status, words in [
        (stranger, "public", 401, "Bearer"),
        (Client(f"{ada.token[:-2]}??"), "user", 401, "unknown"),
        (narrow, "user", 403, "read:statuses"),
        (ada, "", 400, "Unknown stream type"),
        (ada, "gossip", 400, "Unknown stream type"),
        (ada, "hashtag", 400, "`tag`"),
        (ada, "hashtag?tag=12", 422, "A hashtag is"),
        (ada, "list", 400, "`list`"),
        (ada, "list?list=first", 404, "no such list"),
        (ada, f"list?list={theirs}", 404, "no such list"),
    ]:
        admission, response = streams.ask(client, f"{STREAMING}/{path}")
        assert (response.status_code, admission.stream) == (status, None), path
        assert words in response.json()["error"]
    assert streams.mastodon(narrow, "user/notification").is_started
    assert streams.places.taken == 1


def test_places_are_limited_by_account_by_address_and_in_all(
    streams, ada, bob, cy, monkeypatch, settings
):
    monkeypatch.setattr(places, "FOR_AN_ACCOUNT", 2)
    monkeypatch.setattr(places, "FOR_AN_ADDRESS", 3)
    streams.places.most = 4

    def outcome(client):
        _, response = streams.ask(client, "/v1/stream")
        return response.status_code, response.status_code != 200 and response.json()["detail"][:11]

    ok = (200, False)
    assert [outcome(each) for each in (ada, ada, ada, bob, cy)] == [
        *(ok, ok, (429, "One account")),
        *(ok, (429, "One address")),
    ]
    streams.places.give_back((int(ada.id), "127.0.0.1"))
    assert outcome(ada) == ok
    settings.RATE_LIMITS = False
    assert [outcome(ada), outcome(ada)] == [ok, (503, "This server")]
