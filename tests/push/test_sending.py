import time

import pytest
from django.db.models.functions import Now

from accounts import standing
from accounts.models import Token
from api.mastodon.notifications import NAMES
from notifications.events import Notified
from outbox.models import Delivery, Job
from push import messages, sending
from tests.jobs import drain
from tests.push.devices import ROUTE
from tests.receiver import deliver, retry_now


@pytest.mark.parametrize(("standard", "encoding"), [(True, "aes128gcm"), (False, "aesgcm")])
def test_a_push_is_encrypted_signed_and_shaped_as_mastodons(
    ada, bob, phone, receiver, standard, encoding
):
    server_key = phone.subscribe(standard=standard)["server_key"]
    bob.tweet("@ada 1 < 2 & café 🍵")
    deliver()
    (received,), (listed,) = receiver.received, phone.get("notifications")
    opened = phone.device.open(received)
    assert opened["message"] == {
        "access_token": phone.token,
        "preferred_locale": "en",
        "notification_id": int(listed["id"]),
        "notification_type": "mention",
        "icon": listed["account"]["avatar_static"],
        "title": "bob mentioned you",
        "body": "@ada 1 < 2 & café 🍵",
    }
    assert received.headers["Content-Encoding"] == encoding
    assert int(received.headers["TTL"]) == pytest.approx(48 * 3600, abs=60)
    assert opened["key"] == server_key.rstrip("=")
    assert opened["claims"]["aud"] == receiver.url("")
    assert opened["claims"]["sub"] == "mailto:noreply@127.0.0.1"
    assert 3600 < opened["claims"]["exp"] - time.time() < 24 * 3600


def test_alerts_are_the_types_of_the_mastodon_api():
    assert {kind: alert for kind, (alert, _) in messages.ALERTS.items()}.items() <= NAMES.items()


def test_each_device_gets_the_alerts_that_it_chose(ada, bob, phone, new_phone):
    phone.subscribe()
    (tablet := new_phone("/tablet")).subscribe(alerts=["favourite"])
    tweet = ada.tweet()
    bob.follow(ada), bob.like(tweet), bob.retweet(tweet)
    bob.tweet(reply_to=tweet), bob.tweet(quote_of=tweet)
    assert phone.pushed("notification_type") == [
        "follow",
        "favourite",
        "reblog",
        "mention",
        "quote",
    ]
    assert tablet.pushed() == ["bob liked your post"]


@pytest.mark.parametrize(
    ("policy", "names"),
    [("all", ["bob", "cy"]), ("followed", ["bob"]), ("follower", ["cy"]), ("none", [])],
)
def test_the_policy_says_whose_actions_are_pushed(ada, bob, cy, phone, policy, names):
    ada.follow(bob), cy.follow(ada)
    phone.subscribe(alerts=["mention"], policy=policy)
    bob.tweet("@ada"), cy.tweet("@ada")
    assert phone.pushed() == [f"{name} mentioned you" for name in names]


def test_what_the_notification_policy_sets_aside_is_not_pushed(ada, bob, cy, phone):
    phone.subscribe()
    phone.patch("/api/v2/notifications/policy", {"for_not_following": "filter"})
    ada.follow(cy)
    bob.tweet("@ada"), cy.tweet("@ada")
    assert phone.pushed() == ["cy mentioned you"]


def add_filter(person, action):
    body = {"title": "Spoilers", "keywords": [{"keyword": "butler"}], "action": action}
    person.post("/v1/filters", body)


def test_a_warning_takes_the_place_of_the_text(ada, bob, phone):
    phone.subscribe()
    add_filter(ada, "warn")
    bob.tweet("@ada the butler did it"), bob.tweet("@ada she dies", content_warning="Act five")
    bob.tweet("@ada " + "x" * 200)
    assert phone.pushed("body") == ["Filtered: Spoilers", "Act five", f"@ada {'x' * 134}…"]


CHANGES = {
    "nothing": lambda ada, bob, phone, tweet: None,
    "delete": lambda ada, bob, phone, tweet: bob.delete(f"/v1/tweets/{tweet}"),
    "block": lambda ada, bob, phone, tweet: ada.block(bob),
    "blocked": lambda ada, bob, phone, tweet: bob.block(ada),
    "mute": lambda ada, bob, phone, tweet: ada.mute(bob),
    "muted thread": lambda ada, bob, phone, tweet: ada.post(f"/v1/tweets/{tweet}/mute"),
    "filter": lambda ada, bob, phone, tweet: add_filter(ada, "hide"),
    "protected": lambda ada, bob, phone, tweet: bob.edit(protected=True),
    "cleared": lambda ada, bob, phone, tweet: phone.post("notifications/clear"),
    "alert off": lambda ada, bob, phone, tweet: phone.put(ROUTE, {}),
    "signed out": lambda ada, bob, phone, tweet: phone.http.delete("/v1/tokens/current"),
    "token expired": lambda ada, bob, phone, tweet: Token.objects.update(expires_at=Now()),
    "author suspended": lambda ada, bob, phone, tweet: standing.suspend(int(bob.id)),
    "reader suspended": lambda ada, bob, phone, tweet: standing.suspend(int(ada.id)),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_push_that_waited_goes_by_the_present_state(ada, bob, phone, receiver, change):
    phone.subscribe()
    receiver.answers[phone.path] = 503
    tweet = bob.tweet("@ada the butler did it")
    assert len(phone.pushed()) == 1
    CHANGES[change](ada, bob, phone, tweet)
    receiver.answers.clear()
    retry_now()
    assert len(receiver.received) == (2 if change == "nothing" else 1)
    assert not Delivery.objects.exists()


@pytest.mark.parametrize(
    ("answer", "is_retried", "subscription"),
    [(404, False, 404), (410, False, 404), (403, False, 200), (429, True, 200), (500, True, 200)],
)
def test_the_push_services_answer_decides_what_follows(
    ada, bob, phone, receiver, answer, is_retried, subscription
):
    phone.subscribe()
    receiver.answers[phone.path] = answer
    bob.follow(ada)
    deliver()
    assert Delivery.objects.exists() == is_retried
    phone.get(ROUTE, status=subscription)


def test_a_job_that_runs_twice_pushes_once(ada, bob, phone):
    phone.subscribe()
    bob.follow(ada)
    (notification_id,) = phone.pushed("notification_id")
    sending.queue(Notified(recipient_id=int(ada.id), notification_id=notification_id))
    assert len(phone.pushed()) == 1


def test_after_a_change_of_secret_key_pushes_go_without_the_token(ada, bob, phone, settings):
    phone.subscribe()
    settings.SECRET_KEY = "another"
    bob.follow(ada)
    assert phone.pushed("access_token") == [""]


def test_an_account_without_a_subscription_causes_no_job(ada, bob, phone):
    def jobs_for(action):
        first = Job.objects.create(handler="", event={}, parked_at="2000-01-01T00:00Z").id
        action(), drain()
        return Job.objects.create(handler="", event={}, parked_at="2000-01-01T00:00Z").id - first

    phone.subscribe(alerts=[])
    assert jobs_for(lambda: ada.follow(bob)) == jobs_for(lambda: bob.follow(ada)) - 1
