"""Members' paths in Chromium, through nginx, in the demo community."""

import os
import re

import httpx
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tests.media import samples
from tests.moderation.test_in_a_browser import CHROMIUM, FLAGS, MARKUP
from tests.pages.chromium import DESKTOP, PHONE, Tab
from tests.stack.harness import Stack

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs `chromium` on PATH")

HEBREW = "שלום @demo_cat, מה שלומך?"


@pytest.fixture(scope="module")
def stack():
    with Stack("--demo", env={"TWITE_CELEBRITY_THRESHOLD": "30"}) as running:
        running.password = re.search(r"Their password: (\w+)", running.output)[1]
        yield running


@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


@pytest.fixture
def tab_of(stack, chromium, tmp_path):
    """Signs a demo account in, at the address that the demo prints."""
    tabs = []

    def make(name, **options):
        tabs.append(tab := Tab(chromium.new_context(base_url=stack.url, **options), tmp_path))
        tab.page.goto(re.search(r"Sign in as \w+ at (\S+)", stack.output)[1])
        tab.sign_in(name, stack.password)
        tab.page.wait_for_url("/home")
        return tab

    yield make
    for tab in tabs:
        tab.page.context.close()
    assert [fault for tab in tabs for fault in tab.faults] == []


@pytest.fixture(scope="module")
def ferry(stack):
    """Someone else, in an app."""
    with httpx.Client(base_url=f"{stack.url}/v1", timeout=30) as http:
        proof = {"username": "demo_ferry", "password": stack.password}
        http.headers["Authorization"] = f"Bearer {http.post('tokens', json=proof).json()['token']}"
        yield lambda path, **body: http.post(path, json=body).raise_for_status().json()


def photo(name="noise.jpg"):
    """Too large for nginx to pass on without asking."""
    content = samples.encode(Image.frombytes("RGB", (600, 400), os.urandom(720_000)), "JPEG")
    assert len(content) > 100_000
    return {"name": name, "mimeType": "image/jpeg", "buffer": content}


def attach(page, files):
    with page.expect_file_chooser() as chooser:
        page.locator("summary", has_text="Media").press("Enter")
    chooser.value.set_files(files)


def test_writing_reacting_editing_and_deleting(tab_of):
    tab = tab_of("demo_garden", **DESKTOP)
    page = tab.page
    tab.check("home")
    page.get_by_label("Your tweet").fill("猫 https://example.org/" + "a" * 300 + "\n👨‍👩‍👧")
    expect(page.locator("#room")).to_have_text("251 left")
    page.get_by_label("Your tweet").fill("Beans are up")
    attach(page, [photo(), photo(), photo() | {"buffer": b"words"}])
    tab.sees("noise.jpg: By its content, this is not")
    tab.press("Remove 1")
    expect(page.locator(".attachment")).to_have_count(1)
    page.get_by_label("Description 1").fill("Seedlings in a row")
    page.get_by_label("Who can see it").select_option("Unlisted")
    tab.check("composing")
    tab.button("Post").dblclick()
    tab.sees("Your tweet is posted.")
    expect(page.locator("article", has_text="Beans are up")).to_have_count(1)
    expect(page.get_by_alt_text("Seedlings in a row")).to_be_visible()
    expect(page.get_by_label("Your tweet")).to_have_value("")

    rye = tab.tweet("Tomorrow: rye")
    for name in ("Bookmark", "Retweet"):
        tab.button(name, rye).click()
        expect(tab.button(name, rye)).to_have_attribute("aria-pressed", "true")
        tab.button(name, rye).dispatch_event("click", {"detail": 2})  # A slow double click.
    like = tab.button("Like", tab.tweet("Beans are up"))
    like.press("Enter")
    expect(like).to_have_attribute("aria-pressed", "true")
    expect(like).to_be_focused()

    tab.choose("Beans are up", "Edit")
    page.get_by_label("Your tweet").fill("Peas are up")
    page.get_by_label("Your tweet").press("Control+Enter")
    tab.follow("Edited")
    tab.sees("Beans are up")
    tab.check("history")
    tab.follow("Home")
    tab.choose("Peas are up", "Delete")
    tab.check("deleting")
    tab.button("Delete").dblclick()
    tab.sees("Your tweet is deleted.")
    tab.follow("Bookmarks")
    tab.tweet("Tomorrow: rye").locator(".text p").click(position={"x": 5, "y": 5})
    expect(page.get_by_label("Your reply")).to_have_value("@demo_bakery ")
    tab.choose("Tomorrow: rye", "Report")
    page.get_by_label("Spam").check()
    tab.check("reporting")
    tab.press("Send the report")
    tab.sees("The moderators have your report.")


def test_on_a_phone_in_the_dark(tab_of, ferry, stack):
    tab = tab_of("demo_cat", color_scheme="dark", **PHONE)
    page = tab.page
    poll = {"options": ["Yes", MARKUP], "expires_in": 3600}
    ferry("tweets", text=f"A night sailing? {MARKUP} {'W' * 150}", poll=poll)
    ferry("tweets", text=HEBREW)
    ferry("tweets", text="@demo_cat Fish at six.", visibility="mentioned")
    stack.drain()
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.get_by_role("link", name="Messages 1 unread")).to_be_visible()
    expect(page.get_by_role("link", name="2 new tweets")).to_be_visible()
    tab.check("news")
    tab.follow("2 new tweets")
    page.get_by_role("radio", name="Yes").check()
    tab.press("Vote")
    tab.sees("100%")
    assert page.locator("#x, img[src=x]").count() == 0
    line = tab.tweet("שלום").locator(".text p")
    box, mention = line.bounding_box(), line.locator("a").bounding_box()
    assert mention["x"] > box["x"] + box["width"] / 2
    tab.tweet("שלום").locator(".menu summary").click()
    tab.check("menu")
    page.keyboard.press("Escape")

    tab.follow("Notifications")
    tab.sees("mentioned you")
    tab.check("notifications")
    tab.follow("Messages")
    tab.check("conversations")
    tab.follow("Harbour Ferry")
    page.get_by_label("Your message").press_sequentially("Coming.")
    tab.press("Send")
    expect(tab.tweet("Coming.").get_by_role("img", name="Mentioned only")).to_be_visible()
    tab.check("conversation")

    tab.follow("Search")
    page.get_by_role("searchbox").fill("@demo_fan1")
    page.keyboard.press("Enter")
    tab.press("Follow @demo_fan1")
    expect(tab.button("Unfollow @demo_fan1")).to_be_visible()
    tab.check("people")
    page.goto("/@demo_library")
    tab.check("profile")
    tab.tweet("Notice the book").locator(".permalink").click()
    tab.check("thread")
    page.get_by_role("button", name="Menu").click()
    tab.check("navigation")
    tab.follow("Lists")
    page.get_by_label("Name").fill("Boats")
    tab.button("Make the list").dblclick()
    page.get_by_label("Add someone").fill("@demo_ferry")
    tab.press("Add")
    tab.check("list")
    tab.follow("Tweets")
    tab.sees("Seals off the north pier")
    page.goto("/lists")
    expect(page.get_by_role("link", name="Boats")).to_have_count(1)


def test_messages_arrive_in_an_open_conversation_and_cost_no_draft(tab_of, ferry, stack):
    def send(text):
        body = {"text": f"@demo_moon {text}", "visibility": "mentioned", "reply_to": ids[-1]}
        ids.append(ferry("tweets", **body)["id"])

    ids = [None]
    for number in range(8):
        send(f"Sailing {number}")
    stack.drain()
    tab = tab_of("demo_moon", **PHONE)
    page, box = tab.page, tab.page.get_by_label("Your message")
    tab.follow("Messages")
    tab.follow("Harbour Ferry")
    box.press_sequentially("Half a thought")
    for text in ("Are you there?", "We are leaving."):
        send(text)
        stack.drain()
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        expect(tab.tweet(text)).to_be_in_viewport()
    expect(page.locator("article")).to_have_count(10)
    expect(page.locator("#unread-mail")).to_have_text("")
    expect(box).to_be_focused()
    expect(tab.button("Send")).to_be_in_viewport(ratio=1)
    tab.check("arrivals")
    page.reload()
    expect(box).to_have_value("@demo_ferry Half a thought")
    tab.press("Send")
    expect(tab.tweet("Half a thought")).to_be_in_viewport()
    expect(box).to_have_value("@demo_ferry ")


def test_a_draft_outlives_a_reload_a_lost_connection_and_the_end_of_a_sign_in(tab_of, stack):
    tab = tab_of("demo_bakery", **DESKTOP)
    page = tab.page
    tab.follow("New tweet")
    page.get_by_label("Your tweet").fill("The recipe\nis a secret")
    page.get_by_label("Who can see it").select_option("Followers")
    attach(page, photo())
    page.get_by_label("Description 1").fill("Crumbs")
    page.reload()
    expect(page.get_by_label("Description 1")).to_have_value("Crumbs")

    page.route("**/compose", lambda route: route.abort(), times=1)
    tab.press("Post")
    page.wait_for_url("chrome-error://**", wait_until="commit")
    page.goto("/compose")
    expect(page.get_by_label("Description 1")).to_have_value("Crumbs")

    page.context.clear_cookies(name="twite_member")
    page.get_by_label("Your tweet").press_sequentially("!")
    tab.press("Post")
    tab.sees("Your sign-in has ended.")
    tab.check("sign-in")
    tab.sign_in("demo_bakery", stack.password)
    tab.check("resuming")
    tab.press("Send it now")
    posted = tab.tweet("is a secret!")
    expect(posted.get_by_role("img", name="Followers only")).to_be_visible()
    expect(posted.get_by_alt_text("Crumbs")).to_be_visible()
    tab.follow("New tweet")
    expect(page.get_by_label("Your tweet")).to_have_value("")


def test_an_upload_after_the_end_of_a_sign_in_leads_back_to_the_reply(tab_of, stack):
    tab = tab_of("demo_diary", **DESKTOP)
    page = tab.page
    page.goto("/@demo_bakery")
    tab.follow("Reply", tab.tweet("Tomorrow: rye").locator(".reactions"))
    page.get_by_label("Your reply").fill("Like this one?")
    page.context.clear_cookies(name="twite_member")
    attach(page, photo() | {"buffer": samples.encode(Image.new("RGB", (9, 9)), "JPEG")})
    tab.sign_in("demo_diary", stack.password)
    expect(page.get_by_label("Your reply")).to_have_value("Like this one?")


def test_posting_a_picture_and_a_poll_without_scripts(tab_of):
    tab = tab_of("demo_library", java_script_enabled=False, **PHONE)
    page = tab.page
    page.get_by_label("Your tweet").fill("New shelves")
    page.get_by_text("Media", exact=True).click()
    page.locator("#files").set_input_files(photo())
    tab.press("Attach and describe")
    page.get_by_label("Description 1").fill("Oak")
    page.get_by_text("Poll", exact=True).click()
    page.get_by_label("Choice 1").fill("Novels")
    page.get_by_label("Choice 2").fill("Maps")
    tab.press("Post")
    posted = tab.tweet("New shelves")
    expect(posted.get_by_alt_text("Oak")).to_be_visible()
    expect(posted).to_contain_text("Maps")
    tab.press("Like", posted)
    expect(tab.button("Like", posted)).to_have_attribute("aria-pressed", "true")
    page.get_by_role("button", name="Menu").click()
    page.get_by_role("button", name="Sign out").click()
    tab.sees("You are signed out.")


def test_buttons_on_a_slow_line_and_on_none(tab_of):
    tab, held = tab_of("demo_moon", **DESKTOP), []
    page, seals = tab.page, tab.tweet("Seals off the north pier")
    buttons = [tab.button(name, seals) for name in ("Like", "Bookmark")]
    before = [each.get_attribute("aria-pressed") for each in buttons]
    page.route("**/react", lambda route: route.abort(), times=1)
    buttons[0].click()
    tab.sees("The server did not answer.")
    page.route("**/react", lambda route: held.append(route))
    for button in (*buttons, buttons[0]):
        button.press("Enter")
    page.wait_for_timeout(200)
    page.unroute("**/react")  # Which lets those that are held go on.
    for button, was in zip(buttons, before, strict=True):
        expect(button).not_to_have_attribute("aria-pressed", was)
    assert len(held) == 2

    page.context.clear_cookies(name="twite_member")
    tab.press("Like")
    page.wait_for_url("/auth/sign_in?next=%2Fhome")


def test_a_file_that_nginx_will_not_take_gets_a_page(tab_of, stack):
    tab = tab_of("demo_diary", java_script_enabled=False)
    tab.page.get_by_text("Media", exact=True).click()
    tab.page.locator("#files").set_input_files(photo())
    tab.page.context.clear_cookies(name="twite_member")
    tab.press("Post")
    tab.sign_in("demo_diary", stack.password)
    expect(tab.page.get_by_role("heading", name="New tweet")).to_be_visible()


def test_a_long_site_name_is_whole_on_a_desktop(tab_of):
    tab = tab_of("demo_cat", **DESKTOP)
    name = tab.page.locator(".brand span")
    name.evaluate("span => span.textContent = 'Harbour Town Neighbours’ Association'")
    assert name.evaluate("span => span.scrollWidth <= span.clientWidth")
    tab.check("long-name")
