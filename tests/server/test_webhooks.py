"""Webhooks to the test's own server, checked with the Standard Webhooks library."""

from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone
from standardwebhooks import Webhook, WebhookVerificationError

from eventfeed.models import Entry
from integrations.models import Attempt
from integrations.webhooks import dispatch, sending
from outbox.models import Delivery
from tests.jobs import drain, pending
from tests.receiver import deliver, retry_now
from tests.server.apps import AppServer

HOOKS = "/v1/server/webhooks"


@pytest.fixture
def hook(app, receiver):
    return lambda path="/", **more: app.post(HOOKS, {"url": receiver.url(path), **more}, status=201)


def send():
    dispatch.queue()
    deliver()


def verified(webhook, requests):
    return [Webhook(webhook["secret"]).verify(each.body, dict(each.headers)) for each in requests]


def test_each_webhook_gets_the_feed_s_later_events_of_its_types(
    app, hook, receiver, ada, monkeypatch
):
    monkeypatch.setattr(dispatch, "BATCH", 2)
    ada.tweet("This is from before.")
    every, likes = hook("/all"), hook("/likes", types=["like.created"])
    made = [ada.tweet() for _ in range(4)]
    ada.like(made[0])
    send(), send()
    _, *feed = app.events()
    assert sorted(verified(every, receiver.at("/all")), key=lambda event: event["id"]) == feed
    (request,) = receiver.at("/likes")
    assert verified(likes, [request]) == feed[-1:]
    assert request.headers["webhook-id"] == feed[-1]["id"]
    assert request.headers["Content-Type"] == "application/json"
    with pytest.raises(WebhookVerificationError):
        verified(every, [request])
    dispatch.queue()
    assert pending() == []


def test_a_failure_is_retried_ever_later_for_three_days(hook, receiver, ada):
    webhook, receiver.answers["/"] = hook(), 500
    ada.tweet()
    send()
    waits = []
    for hours in (0.01, 0.1, 71.8):
        age = timedelta(hours=hours)
        Delivery.objects.update(created_at=F("created_at") - age, expires_at=F("expires_at") - age)
        retry_now()
        waits.append(Delivery.objects.get().due_at - timezone.now())
    assert timedelta(seconds=20) < waits[0] < waits[1] / 3 < waits[2] / 9
    Delivery.objects.update(expires_at=F("expires_at") - timedelta(hours=0.1))
    retry_now()
    assert not Delivery.objects.exists()
    first, *others = verified(webhook, receiver.received)
    assert others == [first] * 3
    attempts = Attempt.objects.order_by("id").values_list("number", "status")
    assert list(attempts) == [(number, 500) for number in (1, 2, 3, 4)]


@pytest.mark.parametrize("status", [302, 404, 410, 503])
def test_only_success_ends_the_retries(hook, receiver, ada, status):
    hook()
    receiver.answers["/"] = status
    ada.tweet()
    send()
    receiver.answers["/"] = 204
    retry_now(), retry_now()
    assert len(receiver.received) == 2


def test_a_dead_receiver_delays_no_other_and_no_job(hook, receiver, ada):
    receiver.answers["/dead"] = receiver.hang
    hook("/dead"), hook("/alive")
    for _ in range(20):
        ada.tweet()
    dispatch.queue()
    drain()
    receiver.wait_for("/alive", 20)
    assert pending() == []
    assert not Attempt.objects.filter(status=None).exists()  # None has had time to time out.


@pytest.mark.parametrize("how", ["by the API", "in the admin", "with its key"])
def test_a_webhook_that_is_ended_gets_not_even_its_retries(app, hook, receiver, ada, root, how):
    webhook, receiver.answers["/"] = hook(), 500
    successor = AppServer("garden")
    ada.tweet()
    send()
    if how == "by the API":
        successor.delete(f"{HOOKS}/{webhook['id']}", status=204)
    elif how == "in the admin":
        root.bulk("webhooks", "delete", [webhook["id"]])
    else:
        root.bulk("server-keys", "revoke", [app.key.id])
    ada.tweet()
    send(), retry_now()
    assert (len(receiver.received), Delivery.objects.count()) == (1, 0)
    assert successor.get(HOOKS) == {"data": []}
    assert "Nothing has been sent" in root.read("webhook-attempts/")


def test_webhooks_are_a_server_s_own_and_limited(app, hook, receiver):
    added, other = [hook(f"/{n}") for n in range(10)], AppServer("other")
    assert "at most 10" in app.post(HOOKS, {"url": receiver.url()}, status=400)["detail"]
    shown = [{name: value for name, value in each.items() if name != "secret"} for each in added]
    assert app.get(HOOKS)["data"] == shown[::-1]
    assert other.get(HOOKS)["data"] == []
    other.delete(f"{HOOKS}/{added[0]['id']}", status=404)


def test_a_bad_webhook_is_told_the_cause(app, receiver, settings):
    def refusal(**body):
        return app.post(HOOKS, body, status=400)["detail"]

    assert "https://" in refusal(url=receiver.url().replace("https", "http"))
    assert "types: [0] This must be one of" in refusal(url=receiver.url(), types=["tweet"])
    assert "types" in refusal(url=receiver.url(), types=[])
    settings.PRIVATE_TARGETS = []
    assert "TWITE_PRIVATE_TARGETS" in refusal(url=receiver.url())


def test_resending_replaces_the_retry_and_needs_the_event(hook, receiver, ada, root):
    webhook, receiver.answers["/"] = hook(), 500
    ada.tweet()
    send(), retry_now()
    ids = list(Attempt.objects.values_list("id", flat=True))
    receiver.answers["/"] = 200
    assert "done for 2 of 2" in root.bulk("webhook-attempts", "resend", ids)
    deliver(), retry_now()
    first, *others = verified(webhook, receiver.received)
    assert others == [first] * 2
    assert root.read("webhook-attempts/", result="failed", q=first["id"]).count("answered 500") == 2
    assert root.read("audit-log/").count(f"@olga Resend event {first['id']}") == 1
    Entry.objects.all().delete()
    assert "no longer kept" in root.bulk("webhook-attempts", "resend", ids)


def test_attempts_are_kept_for_seven_days(hook, ada):
    hook()
    ada.tweet(), ada.tweet()
    send()
    old, kept = Attempt.objects.all()
    Attempt.objects.filter(id=old.id).update(created_at=timezone.now() - timedelta(days=7))
    sending.queue_purge()
    drain()
    assert Attempt.objects.get() == kept
