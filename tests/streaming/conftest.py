"""Streams in this process: the real views and hub, a round at a time, without sockets."""

import time
from datetime import timedelta

import pytest

from api.streams.admission import ENVIRON_KEY, Admission
from api.streams.places import Places
from streaming import changes, hub, tail
from tests.mastodon.conftest import person
from tests.streaming.sse import Parser

__all__ = ["person"]


class Listener:
    """Stands where the connection would."""

    has_unsent = False

    def __init__(self, process, last_id):
        self.process, self.parser = process, Parser(last_id)
        self.is_started, self.ending, self._events = False, None, []

    def start(self):
        self.is_started = True

    def send(self, messages):
        self._events += self.parser.feed(b"".join(messages))

    def end(self, reason):
        self.ending = reason.code

    def events(self):
        """Those since the last call."""
        self.process.catch_up()
        events, self._events = self._events, []
        return events

    def heard(self):
        return [event.about for event in self.events()]

    def close(self):
        """Returns the id to resume from."""
        self.process.hub.leave(self.stream)
        return self.parser.last_id


class Process:
    def __init__(self):
        self.hub, self.places = hub.Hub(lambda function: function()), Places()

    def catch_up(self):
        while self.hub.step():
            pass

    def ask(self, client, path, last_id=None, **query):
        admission = Admission(Listener(self, last_id), self.places)
        headers = {"Last-Event-ID": last_id} if last_id else {}
        return admission, client.http.get(path, query, headers=headers, **{ENVIRON_KEY: admission})

    def open(self, client, path="/v1/stream", last_id=None, *, is_stalled=False, **query):
        admission, response = self.ask(client, path, last_id, **query)
        assert response.status_code == 200, response.content
        listener = admission.peer
        listener.stream, listener.has_unsent = admission.stream, is_stalled
        self.hub.join(admission.stream)
        self.catch_up()
        assert listener.is_started
        return listener

    def mastodon(self, client, name, **query):
        return self.open(client, f"/api/v1/streaming/{name}", **query)


@pytest.fixture
def streams(servers, monkeypatch):
    monkeypatch.setattr(hub, "QUIET_TICK_SECONDS", 0)
    monkeypatch.setattr(tail, "HORIZON_SECONDS", 0)
    return Process()


@pytest.fixture
def settle(streams, monkeypatch):
    """Brings the horizon up to the present, as two seconds would."""
    for module in (changes, tail):
        monkeypatch.setattr(module, "MARGIN", timedelta(milliseconds=1))

    def settle(process=streams):
        time.sleep(0.005)
        process.catch_up()

    return settle
