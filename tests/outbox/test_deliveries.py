"""Deliveries, with a kind of the test's own, to the test's own server."""

from dataclasses import replace
from datetime import timedelta

import pytest
from django.db import transaction
from django.db.models.functions import Now
from django.utils import timezone

from core.outbound import client
from core.outbound.messages import Post
from outbox import deliveries
from outbox.deliveries import sender, waiting
from outbox.models import Delivery
from tests.jobs import drain, pending
from tests.receiver import deliver, retry_now
from twitter.subscriptions import SENDER


@pytest.fixture
def add(servers, receiver, monkeypatch):
    def build(delivery):
        path = delivery.subject["path"]
        if path == "/faulty":
            raise RuntimeError
        return None if path == "/dropped" else Post(receiver.url(path), b"")

    def add(path, *, count=1, receiver_id=1, host="one.example", **changes):
        with transaction.atomic():
            subjects = [{"path": path}] * count
            deliveries.add(replace(kind, **changes), receiver_id, f"https://{host}/", subjects)

    kind = deliveries.Kind("test", build, lambda _, sent: sent.is_success, timedelta(days=1), 2)
    monkeypatch.setattr(SENDER, "_kinds", {kind.name: kind})
    return add


def waits():
    due = Delivery.objects.order_by("id").values_list("due_at", flat=True)
    return [(each - timezone.now()).total_seconds() for each in due]


def test_each_delivery_is_sent_once_and_deleted(add, receiver):
    add("/a", count=60)
    add("/dropped")
    deliver()
    assert [each.path for each in receiver.received] == ["/a"] * 60
    assert not Delivery.objects.exists()


def test_a_dead_receiver_delays_no_other_and_holds_no_job(add, receiver):
    receiver.answers["/dead"] = receiver.hang
    add("/dead", count=500)
    add("/alive", count=20, receiver_id=2)
    drain()
    receiver.wait_for("/alive", 20)
    assert (len(receiver.wait_for("/dead", 2)), pending()) == (2, [])
    assert not Delivery.objects.filter(attempts__gt=0).exists()  # Nothing has timed out yet.


def test_a_dead_host_with_many_receivers_delays_no_other(add, receiver, monkeypatch):
    monkeypatch.setattr(sender, "MAX_OPEN", 6)
    monkeypatch.setattr(sender, "MAX_OPEN_TO_A_HOST", 4)
    receiver.answers["/dead"] = receiver.hang
    for receiver_id in range(10):
        add("/dead", receiver_id=receiver_id)
    add("/alive", count=5, receiver_id=10, host="other.example")
    drain()
    receiver.wait_for("/alive", 5)
    assert len(receiver.wait_for("/dead", 4)) == 4
    assert not Delivery.objects.filter(attempts__gt=0).exists()


def test_retries_back_off_and_end_in_delivery(add, receiver):
    receiver.answers["/a"] = 500
    add("/a")
    deliver()
    assert waits() == [pytest.approx(5, abs=2)]
    for age, wait in [(600, 600), (80_000, 3600)]:
        Delivery.objects.update(created_at=Now() - timedelta(seconds=age))
        retry_now()
        assert waits() == [pytest.approx(wait, abs=5)]
    del receiver.answers["/a"]
    retry_now()
    assert (len(receiver.received), waits()) == (4, [])


def test_retry_after_is_obeyed(add, receiver):
    receiver.answers["/a"] = lambda handler: handler.answer(429, {"Retry-After": "120"})
    add("/a")
    deliver()
    assert waits() == [pytest.approx(120, abs=5)]


def test_a_silent_receivers_backlog_waits_without_being_tried(add, receiver, monkeypatch):
    monkeypatch.setattr(client, "SECONDS", 0.5)
    receiver.answers["/dead"] = receiver.hang
    add("/dead", count=30)
    deliver()
    assert sorted(Delivery.objects.values_list("attempts", flat=True)) == [0] * 28 + [1] * 2
    assert min(waits()) > 0


def test_an_expired_delivery_is_deleted_unsent(add, receiver):
    add("/a", give_up_after=timedelta(0))
    retry_now()
    assert (receiver.received, waits()) == ([], [])


def test_a_fault_in_building_one_holds_up_no_other(add, receiver):
    add("/faulty")
    add("/a")
    deliver()
    assert [each.path for each in receiver.received] == ["/a"]
    assert Delivery.objects.get().attempts == 1


def test_what_is_open_when_a_worker_stops_goes_to_the_next(add, receiver):
    receiver.answers["/a"] = receiver.hang
    add("/a")
    drain()
    receiver.wait_for("/a")
    SENDER.stop(0)
    del receiver.answers["/a"]
    waiting.call_for_worker()
    deliver()
    assert (len(receiver.received), waits()) == (2, [])
