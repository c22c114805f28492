"""An event of the tests' own, whose handlers do what each test says."""

import pytest
from django.db import transaction

import outbox
from outbox import subscriptions
from outbox.subscriptions import inline, queued


class Happened(outbox.Event, frozen=True):
    page: int = 0


class Subscriber:
    def __init__(self, table):
        self.seen = []
        self.behaviour = lambda event: None
        self._table = table
        table[Happened] = [queued("tests.handle", self.handle)]

    def handle(self, event):
        self.seen.append(event.page)
        return self.behaviour(event)

    def subscribe(self, **options):
        self._table[Happened] = [queued("tests.handle", self.handle, **options)]

    def become_inline(self):
        self._table[Happened] = [inline("tests.handle", self.handle)]

    def emit(self, *pages):
        with transaction.atomic():
            for page in pages or [0]:
                outbox.emit(Happened(page=page))


@pytest.fixture
def subscriber(servers, monkeypatch):
    table = dict(subscriptions._table())
    monkeypatch.setattr(subscriptions, "_table", lambda: table)
    return Subscriber(table)


def fail(event):
    raise ValueError("broken")
