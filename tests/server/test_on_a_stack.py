"""An app's server against a real stack, and its operator in Chromium."""

import uuid

import httpx
import pytest
from playwright.sync_api import sync_playwright
from standardwebhooks import Webhook

from tests.accounts.members import PASSWORD
from tests.moderation.test_in_a_browser import CHROMIUM, FLAGS, Moderator
from tests.stack.harness import Stack, wait_for

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs `chromium` on PATH")


@pytest.fixture
def stack(receiver):
    with Stack(env=receiver.environment) as running:
        yield running


@pytest.fixture
def olga(stack, tmp_path):
    account = ["--noinput", "--username=olga", "--email=olga@example.org"]
    stack.twite("createsuperuser", *account, env={"DJANGO_SUPERUSER_PASSWORD": PASSWORD})
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        olga = Moderator(browser.new_page(viewport={"width": 1280, "height": 720}), tmp_path)
        olga.page.goto(f"{stack.url}/admin")
        olga.press("Sign in", username="olga", password=PASSWORD)
        yield olga
        browser.close()


def test_a_server_is_set_up_its_webhook_mended_and_its_key_revoked(stack, receiver, olga):
    def client(token):
        headers = {"Authorization": f"Bearer {token}"}
        return httpx.Client(base_url=f"{stack.url}/v1", headers=headers, timeout=30)

    app = client(stack.twite("server_key", "<b id=x>garden").stdout.strip())

    def post(path, **body):
        return app.post(f"server/{path}", json=body).raise_for_status().json()

    # It asks for an hour's rest, so that only the button can bring the second request.
    receiver.answers["/faulty"] = lambda handler: handler.answer(503, {"Retry-After": "3600"})
    receiver.answers["/dead"] = receiver.hang
    faulty = post("webhooks", url=receiver.url("/faulty"), types=["tweet.created"])
    post("webhooks", url=receiver.url("/dead"))
    alive = post("webhooks", url=receiver.url("/alive"))
    ids = [str(uuid.uuid4()) for _ in range(2)]
    for external_id, name in zip(ids, ("ada", "bob"), strict=True):
        app.put(f"server/users/{external_id}", json={"username": name}).raise_for_status()
    assert post("follows", pairs=[ids] * 1000)["following"] == 1000  # nginx asks before reading it.
    ada = client(post(f"users/{ids[0]}/tokens")["token"])
    ada.post("tweets", json={"text": "Hello"}).raise_for_status()

    feed = app.get("server/events").json()["data"]
    types = ["user.created", "user.created", "follow.created", "tweet.created"]
    assert [event["type"] for event in feed] == types
    verify = Webhook(alive["secret"]).verify
    arrived = [verify(each.body, dict(each.headers)) for each in receiver.wait_for("/alive", 4)]
    assert sorted(arrived, key=lambda event: event["id"]) == feed

    olga.open("Webhooks")
    wait_for(lambda: olga.page.reload() and "answered 503" in olga.page.inner_text("main"))
    olga.sees("/faulty", "webhooks")
    olga.open("Webhook attempts")
    olga.sees("Delivered (201)", "attempts")
    olga.page.get_by_role("row").filter(has_text="/faulty").get_by_role("link").click()
    olga.sees("Waiting to be sent", "failed")
    receiver.answers["/faulty"] = 200
    # As a double click on a slow line does, the first press reaches the server and is not shown.
    olga.page.evaluate("""() => {
        const body = new URLSearchParams(new FormData(document.querySelector("aside form")));
        return fetch(location.href, {method: "POST", body, redirect: "manual"});
    }""")
    olga.press("Resend")
    olga.sees("Resend: done.")
    wait_for(lambda: olga.page.reload() and "Delivered (200)" in olga.page.inner_text("main"))
    olga.sees("It answered 503", "resent")
    verify = Webhook(faulty["secret"]).verify
    assert [verify(each.body, dict(each.headers)) for each in receiver.at("/faulty")] == [
        feed[-1]
    ] * 2

    olga.open("Server keys")
    olga.page.locator("[name=_selected_action]").check()
    olga.page.select_option("[name=action]", "revoke")
    olga.press("Go")
    olga.sees("It stops working at once", "revoking")
    olga.press("Confirm")
    olga.sees("Revoked", "keys")
    assert (app.get("server/events").status_code, ada.get("users/me").status_code) == (401, 401)
    olga.open("Audit log")
    olga.sees("Revoke server key", "audit")
    assert olga.page.inner_text("main").count("Resend event") == 1
    assert " ERROR " not in stack.log("web") + stack.log("worker") + stack.log("relay")
