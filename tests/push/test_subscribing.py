import base64

import pytest

from accounts import deletion
from accounts.auth import tokens
from push import subscribing
from push.models import Subscription
from tests.jobs import drain
from tests.mastodon.apps import App
from tests.push.devices import ROUTE


def alerts_on(subscription):
    return {name for name, is_on in subscription["alerts"].items() if is_on}


def test_a_subscription_is_made_read_changed_and_deleted(phone, receiver):
    phone.get(ROUTE, status=404)
    phone.put(ROUTE, {}, status=404)
    made = phone.subscribe(alerts=["mention", "admin.report", "unheard_of"])
    assert phone.get(ROUTE) == made
    assert alerts_on(made) == {"mention", "admin.report"}
    assert (made["endpoint"], made["standard"]) == (receiver.url("/phone"), False)
    for name in ("policy", "data[policy]"):
        form = {"data[alerts][follow]": "1", "data[alerts][poll]": "false", name: "followed"}
        changed = phone.put(ROUTE, form, encoding="form")
        assert (alerts_on(changed), changed["policy"]) == ({"follow"}, "followed")
    assert phone.delete(ROUTE) == phone.delete(ROUTE) == {}
    phone.get(ROUTE, status=404)


def test_the_instance_apps_and_subscriptions_give_one_key(phone):
    app = App().http.post("/api/v1/apps", {"client_name": "x", "redirect_uris": "app://back"})
    key = App().get("/api/v2/instance")["configuration"]["vapid"]["public_key"]
    assert app.json()["vapid_key"] == phone.subscribe()["server_key"] == key
    assert len(base64.urlsafe_b64decode(key)) == 65


def test_keys_may_be_in_either_base64(phone, ada, bob):
    device = phone.device
    phone.subscribe(keys={key: base64.b64encode(device.raw(key)).decode() for key in device.keys})
    bob.follow(ada)
    assert phone.pushed() == ["bob followed you"]


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"endpoint": None}, "subscription[endpoint]"),
        ({"endpoint": "http://push.example/"}, "https://"),
        ({"endpoint": "https://10.0.0.1/"}, "TWITE_PRIVATE_TARGETS"),
        ({"p256dh": "BA" + "A" * 85}, "p256dh"),
        ({"p256dh": "é"}, "p256dh"),
        ({"auth": "c2hvcnQ"}, "auth"),
        ({"policy": "friends"}, "data[policy]"),
    ],
)
def test_bad_input_is_named_and_the_last_subscription_stays(phone, changes, named):
    made = phone.subscribe()
    refused = phone.subscribe(keys=phone.device.keys | changes, **changes, status=422)
    assert named in refused["error"]
    assert phone.get(ROUTE) == made


def test_a_token_and_an_endpoint_each_have_one_subscription(phone, new_phone, receiver):
    phone.subscribe(endpoint=receiver.url("/old"))
    phone.subscribe()
    signed_in_again = new_phone(phone.path).subscribe()
    assert [each.id for each in Subscription.objects.all()] == [signed_in_again["id"]]


def test_past_the_limit_the_oldest_makes_room(new_phone, monkeypatch):
    monkeypatch.setattr(subscribing, "MAX_PER_ACCOUNT", 2)
    made = [new_phone(f"/{number}").subscribe()["id"] for number in range(3)]
    assert sorted(each.id for each in Subscription.objects.all()) == made[1:]


@pytest.mark.parametrize(
    "end",
    [
        lambda ada, phone: phone.http.delete("/v1/tokens/current"),
        lambda ada, phone: tokens.revoke_all(int(ada.id)),
        lambda ada, phone: (deletion.delete(int(ada.id)), drain()),
    ],
    ids=["signing out", "revoking all", "deleting the account"],
)
def test_it_ends_with_its_token(ada, phone, end):
    phone.subscribe()
    end(ada, phone)
    assert not Subscription.objects.exists()


def test_the_token_is_not_stored_as_it_is(phone):
    phone.subscribe()
    assert phone.token not in repr(Subscription.objects.values().get())


def test_it_takes_the_push_scope_and_no_other(ada, phone):
    assert "`push`" in App(ada.token).post(ROUTE, status=403)["error"]
    phone.http = App(tokens.issue(int(ada.id), scopes=["push"])).http
    phone.subscribe()
