"""What happened is told once, however often a request is repeated."""

import pytest

from notifications.events import Notified
from outbox import subscriptions
from outbox.models import Job
from tests.jobs import drain


@pytest.mark.parametrize("is_protected", [False, True])
@pytest.mark.parametrize("action", ["follow", "block", "mute"])
def test_a_repeated_change_of_the_graph_queues_nothing(ada, person, action, is_protected):
    other = person(protected=is_protected)
    for request in (getattr(ada, action), getattr(ada, f"un{action}")):
        request(other)
        assert Job.objects.exists()
        drain()
        request(other)
        assert not Job.objects.exists()


def test_a_notification_is_announced_once_and_an_unwelcome_one_never(ada, bob, cy, monkeypatch):
    told = []
    listener = subscriptions.queued("tests.told", lambda event: told.append(event))
    monkeypatch.setitem(subscriptions._table(), Notified, [listener])
    tweet = ada.tweet()
    ada.mute(cy)
    for request in (bob.like, bob.like, bob.unlike, bob.like, cy.like):
        request(tweet)
        drain()
    (shown,) = ada.ids("/v1/notifications")
    assert told == [Notified(recipient_id=int(ada.id), notification_id=int(shown))]
