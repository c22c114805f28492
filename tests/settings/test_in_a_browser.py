"""The settings in Chromium, through nginx. `--basetemp` keeps the screenshots."""

import base64
import random
import zipfile

import pytest
from django_otp.oath import totp
from PIL import Image
from playwright.sync_api import expect

from tests.accounts.members import NEW_PASSWORD, PASSWORD
from tests.media import samples
from tests.moderation.test_in_a_browser import CHROMIUM, MARKUP, Member
from tests.pages.chromium import DESKTOP, PHONE, Tab
from tests.pages.test_in_a_browser import chromium
from tests.stack.harness import Stack
from tests.transfer import archives

__all__ = ["chromium"]

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs `chromium` on PATH")

# Noise does not compress, so these bodies are large enough for nginx to ask about them.
NOISE = random.Random(0).randbytes(400 * 400 * 3)
PICTURE = samples.encode(Image.frombytes("RGB", (400, 400), NOISE), "PNG")
TWEETS = [archives.tweet(number, f"Heron {number}") for number in range(1, 31)]
ARCHIVE = archives.archive(*TWEETS, archives.tweet(40, "RT @a: b"), files={"other": NOISE})


def file(content, kind="application/zip"):
    return {"name": "chosen", "mimeType": kind, "buffer": content}


@pytest.fixture(scope="module")
def stack():
    with Stack() as running:
        yield running


@pytest.fixture
def tab_of(stack, chromium, tmp_path):
    """A new member, and a tab in which they came from an app's link to the settings."""
    tabs = []

    def make(name, **options):
        member = Member(stack, name, display_name=name.title())
        tabs.append(tab := Tab(chromium.new_context(base_url=stack.url, **options), tmp_path))
        tab.page.goto("/auth/edit")
        tab.sign_in(name, PASSWORD)
        tab.page.wait_for_url("/settings")
        return member, tab

    yield make
    for tab in tabs:
        tab.page.context.close()
    assert [fault for tab in tabs for fault in tab.faults] == []


def go(tab, topic):
    tab.page.goto("/settings")
    tab.follow(topic, tab.page.locator("main"))


def fill(tab, **typed):
    for name, value in typed.items():
        tab.page.fill(f"main [name={name}]", value)


def look(tab, text, picture):
    tab.sees(text)
    tab.check(picture)


def on_a_slow_line(tab):
    """Returns a way to press a button twice before its answer comes."""
    line = tab.page.context.new_cdp_session(tab.page)
    line.send("Network.enable")
    slow = {"offline": False, "latency": 150, "downloadThroughput": -1, "uploadThroughput": -1}
    line.send("Network.emulateNetworkConditions", slow)
    return lambda name: tab.button(name).evaluate(
        "b => { b.click(); setTimeout(() => b.click(), 100) }"
    )


def test_profile_people_and_words_on_a_dark_phone(stack, tab_of):
    ada, tab = tab_of("ada", **PHONE, color_scheme="dark")
    look(tab, "Your data", "overview")
    go(tab, "Profile and privacy")
    tab.page.set_input_files("[name=avatar]", file(PICTURE, "image/png"))
    fill(tab, display_name=MARKUP, bio="שלום\nHerons.", value_1="example.org")
    tab.page.get_by_label("Protect my account").check()
    tab.press("Save")
    look(tab, "Each field needs a name.", "profile-refused")
    fill(tab, name_1="Site")
    tab.press("Save")
    look(tab, "Your profile is saved.", "profile")
    saved = ada.http.get("users/me").json()
    assert (saved["bio"], "/media/" in saved["avatar_url"]) == ("שלום\nHerons.", True)

    for name in ("bob", "a_very_long_name_of_thirty_chr"):
        Member(stack, name, bio=MARKUP).post(f"users/{ada.id}/follow")
    go(tab, "Follow requests")
    look(tab, "@bob", "follow-requests")
    tab.press("Accept @bob")
    tab.sees("@bob now follows you.")
    for topic, verb in (("Muted", "Mute"), ("Blocked", "Block")):
        go(tab, topic)
        fill(tab, username="bob")
        tab.page.keyboard.press("Enter")
        look(tab, f"Un{verb.lower()}", topic.lower())
    go(tab, "Filters")
    tab.follow("New filter")
    fill(tab, title="Sport", keywords="goal\nbig match")
    look(tab, "What to do", "filter")
    tab.press("Save")
    look(tab, "goal, big match", "filters")


def test_security_and_deletion_on_a_slow_line(tab_of):
    cy, tab = tab_of("cy", **DESKTOP)
    press_twice = on_a_slow_line(tab)
    go(tab, "Sign-ins and apps")
    tab.page.get_by_text("What it can do").click()
    look(tab, "This one", "sign-ins")
    go(tab, "E-mail address")
    fill(tab, email="cy@example.net", password=PASSWORD)
    press_twice("Change the address")
    look(tab, "Your address is cy@example.net.", "email")
    go(tab, "Password")
    fill(tab, password=PASSWORD, new_password=NEW_PASSWORD)
    tab.check("password")
    press_twice("Change the password")
    tab.sees("Your password is changed.")
    assert cy.status("users/me") == 401

    go(tab, "Two-factor")
    fill(tab, password=NEW_PASSWORD)
    press_twice("Set it up")
    look(tab, "Scan this", "two-factor")
    key = base64.b32decode(tab.page.inner_text("#key").replace(" ", ""))
    fill(tab, otp=f"{totp(key):06}")
    press_twice("Turn it on")
    look(tab, "shown only now", "recovery-codes")
    with tab.page.expect_download() as download:
        tab.follow("Download them")
    tab.page.reload()
    codes = tab.page.locator(".codes li").all_inner_texts()
    assert download.value.path().read_text().split() == codes
    tab.follow("I have saved them")
    look(tab, "10 recovery codes left", "two-factor-on")

    go(tab, "Delete your account")
    fill(tab, password=NEW_PASSWORD)
    tab.page.get_by_label("I understand").check()
    tab.check("delete")
    press_twice("Delete @cy")
    tab.sees("Your account is deleted.")


def test_a_double_click_suspends_once_and_its_member_reads_why(stack, tab_of):
    eve, tab = tab_of("eve", **PHONE)
    tweet = eve.post("tweets", text=f"{MARKUP}\nשלום")["id"]
    _, desk = tab_of("mona", **DESKTOP)
    stack.twite("moderator", "mona")
    press_twice = on_a_slow_line(desk)
    desk.page.goto(f"/admin/tweets/{tweet}/")
    fill(desk, username="mona", password=PASSWORD)
    press_twice("Sign in")
    desk.page.get_by_role("radio", name="Suspend").check()
    fill(desk, reason="Spam.")
    press_twice("Confirm")
    expect(desk.page.locator("#history .entry")).to_have_count(1)
    assert len(eve.http.get("notices").json()["data"]) == 1

    tab.page.goto("/notices")
    tab.sign_in("eve", PASSWORD)
    look(tab, MARKUP, "notices")
    tab.press("Export or delete")
    look(tab, "Start an export", "leave")
    tab.page.goto("/auth/setup")
    look(tab, "Get a new link", "correction")


@pytest.mark.parametrize("has_scripts", [True, False])
def test_import_and_export(tab_of, has_scripts):
    member, tab = tab_of(f"dee{has_scripts:d}", **PHONE, java_script_enabled=has_scripts)
    see = (lambda *shown: look(tab, *shown)) if has_scripts else lambda text, _: tab.sees(text)
    go(tab, "Import")
    tab.page.set_input_files("[name=file]", file(NOISE))
    tab.press("Upload")
    expect(tab.page.get_by_role("alert")).to_be_visible()
    see("More choices", "import-refused")
    tab.page.set_input_files("[name=file]", file(ARCHIVE))
    tab.press("Upload")
    see("ready to import", "import-preview")
    tab.press("Import")
    see("Import: done", "import-done")
    assert member.http.get("users/me").json()["tweet_count"] == len(TWEETS)

    go(tab, "Export")
    tab.press("Start an export")
    see("kept until", "export")
    with tab.page.expect_download() as download:
        tab.page.get_by_role("link", name="Download").click()
    assert b"Heron 30" in zipfile.ZipFile(download.value.path()).read("tweets.json")
