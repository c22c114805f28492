"""With real workers, Mastodon.py as the app, and a backup."""

import httpx
from mastodon import Mastodon

from tests.stack.harness import Stack

PASSWORD = "a long walk by the canal"


def sign_up(stack, name):
    account = {"username": name, "email": f"{name}@example.com", "password": PASSWORD}
    httpx.post(f"{stack.url}/v1/users", json=account).raise_for_status()
    signed_in = httpx.post(f"{stack.url}/v1/tokens", json=account | {"scopes": ["write", "push"]})
    return signed_in.json()["token"]


def app(stack, token):
    return Mastodon(access_token=token, api_base_url=stack.url)


def test_pushes_pass_a_dead_receiver_and_outlive_a_restore(device, receiver, tmp_path):
    keys = {"pubkey": device.raw("p256dh"), "auth": device.raw("auth")}
    receiver.answers["/bob"] = receiver.hang
    with Stack(env=receiver.environment) as stack:
        ada, bob, cy = (sign_up(stack, name) for name in ("ada", "bob", "cy"))
        for token, path in ((bob, "/bob"), (ada, "/ada")):
            app(stack, token).push_subscription_set(receiver.url(path), keys, mention_events=True)
        for _ in range(6):
            app(stack, cy).status_post("@bob are you there?")
        receiver.wait_for("/bob", 2)
        app(stack, cy).status_post("@ada before")
        (first,) = map(device.open, receiver.wait_for("/ada"))
        assert "failed" not in stack.log("worker")  # It has not waited for Bob's to time out.
        stack.twite("backup", tmp_path / "backup.zip")
    restored = Stack(env=receiver.environment)
    try:
        restored.twite("restore", tmp_path / "backup.zip")
        app(restored.start(), cy).status_post("@ada after")
        last = device.open(receiver.wait_for("/ada", 2)[-1])
    finally:
        restored.close()
    assert [each["message"]["body"] for each in (first, last)] == ["@ada before", "@ada after"]
    assert (last["key"], last["message"]["access_token"]) == (first["key"], ada)
