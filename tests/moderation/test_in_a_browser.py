"""A moderator's whole path, in Chromium, on a real stack. `--basetemp` keeps the screenshots."""

import base64
import re
import shutil

import httpx
import pytest
from django_otp.oath import totp
from PIL import Image, ImageDraw
from playwright.sync_api import expect, sync_playwright

from tests.accounts.members import PASSWORD
from tests.media import samples
from tests.stack.harness import Stack, wait_for

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "chrome"])), None)
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
MARKUP = "<b id=x>\"'><img src=x onerror=alert(1)>"
SPAM = "Forget herons. 5,000 real followers for $5, today only: followers.example"

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs `chromium` on PATH")


def advertisement():
    picture = Image.new("RGB", (480, 200), "#5b2a86")
    ImageDraw.Draw(picture).text((240, 100), "5,000 FOLLOWERS", "gold", anchor="mm", font_size=48)
    return samples.encode(picture, "PNG")


class Member:
    def __init__(self, stack, name, **profile):
        self.http = httpx.Client(base_url=f"{stack.url}/v1", timeout=30)
        body = {"username": name, "email": f"{name}@example.org", "password": PASSWORD}
        joined = self.post("users", **body)
        self.id = joined["user"]["id"]
        self.http.headers["Authorization"] = f"Bearer {joined['token']}"
        self.http.patch("users/me", json=profile).raise_for_status()

    def post(self, path, **body):
        return self.http.post(path, json=body).raise_for_status().json()

    def status(self, path):
        return self.http.get(path).status_code


class Moderator:
    def __init__(self, page, folder):
        self.page, self._folder = page, folder

    def open(self, screen):
        self.page.get_by_role("navigation").get_by_role("link", name=screen, exact=True).click()

    def follow(self, text):
        self.page.locator("#content").get_by_role("link", name=text).first.click()

    def press(self, button, **fields):
        for name, value in fields.items():
            self.page.fill(f"[name={name}]", value)
        self.page.get_by_role("button", name=button, exact=True).click()

    def choose(self, decision):
        self.page.get_by_role("radio", name=re.compile(f"^{decision}")).check()

    def sees(self, text, picture=None):
        expect(self.page.locator("main")).to_contain_text(text, timeout=20_000)
        self.page.wait_for_load_state()
        assert self.page.locator("#x, img[src=x]").count() == 0
        assert self.page.evaluate("[...document.images].every(each => each.naturalWidth > 0)")
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        if picture:
            self.page.screenshot(path=self._folder / f"{picture}.png", full_page=True)


@pytest.fixture
def stack():
    with Stack(env={"TWITE_STAFF_OTP": "required"}) as running:
        yield running


@pytest.fixture
def mona(stack, tmp_path):
    Member(stack, "mona")
    stack.twite("moderator", "mona")
    faults = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda said: said.type == "error" and faults.append(said.text))
        yield Moderator(page, tmp_path)
        browser.close()
    assert faults == []


def test_a_moderator_works_through_reports_and_an_appeal(stack, mona):
    ada, bob = Member(stack, "ada", display_name="Ada"), Member(stack, "bob", display_name="Bob")
    spammer = Member(stack, "growfast", display_name="Grow Fast", bio="Followers while you wait.")
    prankster = Member(stack, "prankster", display_name=MARKUP, bio=MARKUP)
    question = ada.post("tweets", text="A heron on the weir again. Is it nesting?")["id"]
    picture = spammer.http.post("media", files={"file": advertisement()}).json()
    spam = spammer.post("tweets", text=SPAM, reply_to=question, media_ids=[picture["id"]])["id"]
    bob.post("tweets", text="Not this again.", reply_to=spam)
    ada.post("reports", tweet_id=spam, reason="spam", comment="It answers all my tweets like this.")
    bob.post("reports", tweet_id=spam, reason="spam")
    prank = prankster.post("tweets", text=MARKUP + "W" * 200, content_warning=MARKUP)["id"]
    ada.post("reports", tweet_id=prank, reason="other", comment=MARKUP)
    bob.post("reports", user_id=prankster.id, reason="abuse")

    mona.page.goto(f"{stack.url}/admin")
    mona.sees("Sign in", "sign-in")
    mona.press("Sign in", username="mona", password=PASSWORD)
    mona.sees("requires two-factor sign-in")
    mona.press("Continue", password=PASSWORD)
    mona.sees("Scan this", "two-factor")
    secret = base64.b32decode(mona.page.inner_text(".secret"))
    mona.press("Turn on", otp=f"{totp(secret):06}")
    mona.sees("recovery codes", "recovery-codes")
    mona.follow("I have saved them")
    mona.sees("3 Open reports")
    wait_for(lambda: mona.page.reload() and "4 in 24 hours" in mona.page.inner_text("main"))
    mona.sees("Fan-out lag", "front")

    mona.follow("Open reports")
    mona.sees(MARKUP, "queue")
    mona.follow("Forget herons")
    mona.choose("Take down")
    mona.page.fill("[name=reason]", "Advertising in other people's threads.")
    mona.sees("Is it nesting?", "report")
    mona.press("Confirm")
    mona.sees("Take down: done.")
    assert ada.status(f"tweets/{spam}") == httpx.get(picture["url"]).status_code == 404

    prankster.http.delete(f"tweets/{prank}")
    mona.follow("WWW")
    mona.sees("Deleted by its author", "deleted")
    expect(mona.page.locator("#evidence")).to_contain_text(MARKUP)
    mona.open("Reports")
    mona.page.check("#action-toggle")
    mona.page.select_option("[name=action]", "suspend")
    mona.press("Go")
    mona.sees("Length of suspension", "bulk")
    mona.sees("W" * 200)
    mona.press("Confirm", reason=MARKUP)
    mona.sees("No report is waiting.")
    assert prankster.status("timeline/home") == 403

    (notice,) = prankster.http.get("notices").json()["data"]
    prankster.post("appeals", action_id=notice["action_id"], text=MARKUP)
    mona.open("Appeals")
    mona.follow("onerror")
    mona.choose("Grant")
    mona.sees(MARKUP, "appeal")
    mona.press("Confirm", reason="No harm done.")
    mona.sees("No appeal is waiting.")
    assert prankster.status("timeline/home") == 200

    mona.open("Block lists")
    mona.follow("Block words or domains")
    mona.page.select_option("[name=kind]", "domain")
    mona.press("Save", terms="followers.example")
    mona.sees("Added 1 to the list.", "block-lists")
    assert spammer.http.post("tweets", json={"text": SPAM}).status_code == 400

    mona.open("Actions")
    mona.sees(MARKUP)
    mona.follow("Take down")
    mona.page.set_viewport_size({"width": 390, "height": 800})
    mona.page.emulate_media(color_scheme="dark")
    mona.sees("Taken down", "phone")
    mona.press("Confirm", reason="Taken down in error.")
    mona.sees("Undo: done.")
    assert ada.status(f"tweets/{spam}") == 200
    for width in (360, 1280):
        mona.page.set_viewport_size({"width": width, "height": 720})
        for screen in ("Accounts", "Actions", "Audit log"):
            mona.open(screen)
            mona.sees(MARKUP, f"{screen.lower()}-{width}")
            is_whole = "list => list.scrollWidth <= list.clientWidth"
            assert mona.page.locator(".results").evaluate(is_whole), screen
    mona.press("Sign out")
    mona.sees("Sign in")
