"""A founder sets a site up, and a newcomer joins it: in Chromium, through nginx."""

import io
import os
import re

import pytest
from mastodon import Mastodon
from PIL import Image, ImageDraw
from playwright.sync_api import expect, sync_playwright

from tests.accounts.members import PASSWORD
from tests.moderation.test_in_a_browser import CHROMIUM, FLAGS, Member
from tests.pages.chromium import DESKTOP, PHONE, Tab
from tests.stack.harness import Stack, wait_for
from tests.stack.observe import sql

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs `chromium` on PATH")

NAME = "The Heronry"
# Far too light for text on white.
ACCENT = "#f5b800"
TERMS = "# Using the site\n\nBe **16** or older.\n\n## Nests\n\n- Never say where one is.\n- Ask."


def logo():
    """As large as a photo, so that nginx must ask before it takes it."""
    picture = Image.frombytes("L", (1800, 1800), os.urandom(1800**2)).point(lambda v: 40 + v // 4)
    picture = picture.convert("RGB")
    ImageDraw.Draw(picture).text((900, 900), "H", ACCENT, anchor="mm", font_size=1300)
    picture.save(content := io.BytesIO(), "PNG", compress_level=0)
    return {"name": "logo.png", "mimeType": "image/png", "buffer": content.getvalue()}


@pytest.fixture(scope="module")
def stack():
    with Stack() as running:
        yield running


@pytest.fixture(scope="module")
def tab_of(stack, tmp_path_factory):
    tabs, folder = [], tmp_path_factory.mktemp("site")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)

        def make(**options):
            tabs.append(Tab(browser.new_context(base_url=stack.url, **options), folder))
            return tabs[-1]

        yield make
        browser.close()
    assert [fault for tab in tabs for fault in tab.faults] == []


@pytest.fixture(scope="module")
def people(stack):
    ada = Member(stack, "ada", display_name="Ada", bio="Counts herons.", in_directory=True)
    bob = Member(stack, "bob", display_name="בוב", bio="צופה בציפורים", in_directory=True)
    Member(stack, "olga", display_name="Olga", bio="Keeps this place.")
    ada.post("tweets", text="Three on the weir this morning. #herons #river")
    bob.post("tweets", text="Mine flew off with a goldfish. #herons #river #spam")
    ada.tweet = ada.post("tweets", text="Who else is out at dawn? #spam")
    return ada, bob


@pytest.fixture(scope="module")
def founder(stack, people, tab_of):
    sql(
        stack.status()["database_url"],
        "UPDATE accounts_user SET is_staff = true, is_superuser = true WHERE username = 'olga'",
    )
    tab = tab_of(**DESKTOP)
    page = tab.page

    def submit(path, **fields):
        page.goto(f"/admin/{path}")
        for name, value in fields.items():
            page.fill(f"[name={name}]", value)
        page.locator("main [type=submit]").dblclick()
        page.wait_for_url(lambda url: not url.endswith(path))

    submit("login/", username="olga", password=PASSWORD)
    page.goto("/admin/settings/")
    page.get_by_label("Name").fill(NAME)
    page.get_by_label("Description").fill("For people who stand very still beside rivers.")
    page.get_by_label("Logo", exact=True).set_input_files(logo())
    page.get_by_label("Accent colour").fill(ACCENT)
    page.get_by_label("Contact address").fill("keepers@example.org")
    page.get_by_label("About").fill("We have watched the **weir** since 1904.")
    page.get_by_label("Terms of service").fill(TERMS)
    page.get_by_label("Ask for proof of work").check()
    tab.press("Save")
    tab.sees("Saved.")
    submit("rules/add/", text="Be kind.", hint="To people and to birds.")
    submit("rules/add/", text="No nest locations.")
    submit("announcements/add/", text="The winter count is on **Sunday**. See [the rules](/about).")
    submit("staff-picks/add/", username="olga")
    page.goto("/admin/trends/")
    tab.press("Hide #spam")
    tab.sees("It is hidden")
    return tab


@pytest.mark.parametrize(
    ("look", "options", "links"),
    [
        ("desktop", DESKTOP, {"About": "keepers@example.org", "Privacy policy": "What is stored"}),
        (
            "phone-dark",
            PHONE | {"color_scheme": "dark"},
            {"Explore more": "Staff pick", "Directory": "Counts herons."},
        ),
    ],
)
def test_a_visitor_looks_around(founder, tab_of, look, options, links):
    tab = tab_of(**options)
    tab.page.goto("/")
    assert tab.page.title() == NAME
    expect(tab.page.locator(".trends b")).to_have_text(["#herons", "#river"])
    tab.sees("Mine flew off")
    tab.check(f"front-{look}")
    for link, words in links.items():
        tab.follow(link, tab.page.locator("main"))
        tab.sees(words)
        tab.check(f"{link}-{look}")


def test_a_newcomer_joins_follows_someone_and_cites_a_rule(founder, tab_of):
    tab = tab_of(**PHONE)
    page = tab.page
    page.goto("/")
    tab.follow("Create an account")
    for label, typed in [
        ("Username", "ADA"),
        ("E-mail", "eve@example.org"),
        ("Password", PASSWORD),
    ]:
        page.get_by_label(label).fill(typed)
    page.get_by_label("I agree").check()
    tab.press("Create my account")
    tab.sees("name is taken")
    tab.check("sign-up")
    page.get_by_label("Username").fill("eve")
    page.get_by_label("Password").fill(PASSWORD)
    tab.button("Create my account").dblclick()
    tab.sees("Welcome, @eve")
    page.reload()
    tab.sees("Welcome, @eve")
    tab.check("welcome")
    tab.follow("Go to your home")
    tab.sees("Follow a few people")
    tab.check("empty-home")
    tab.press("Follow @ada")
    tab.sees("Unfollow")
    tab.button("Dismiss").dblclick()
    expect(page.locator(".announcement")).to_have_count(0)
    page.reload()
    tab.sees("Three on the weir")
    expect(page.locator(".announcement, .suggestion")).to_have_count(0)

    page.goto("/explore/suggestions")
    tab.check("suggestions")
    tab.press("Not interested in @olga")
    expect(page.locator(".suggestion")).to_have_count(0)
    tab.follow("Directory")
    tab.press("Join the directory")
    tab.sees("@eve")
    tab.check("directory")

    page.goto("/@bob/report")
    page.get_by_label("Abuse").check()
    page.get_by_label("No nest locations.").check()
    tab.check("report")
    tab.press("Send the report")
    tab.sees("The moderators have your report")
    founder.page.goto("/admin/reports/")
    founder.follow("Profile")
    founder.sees("Rule: No nest locations.")


def test_another_site_embeds_a_tweet(founder, people, stack, tab_of):
    ada, _ = people
    found = ada.http.get(f"{stack.url}/api/oembed", params={"url": ada.tweet["url"]}).json()
    tab = tab_of(**DESKTOP)
    tab.page.goto(source := re.search(r'src="([^"]+)"', found["html"])[1])
    tab.page.set_viewport_size({"width": found["width"], "height": found["height"]})
    tab.check("embed")
    assert tab.page.evaluate("document.documentElement.scrollHeight <= innerHeight")
    # The same server under another name is another origin.
    tab.page.goto(f"http://localhost:{stack.port}/robots.txt")
    tab.page.set_content(found["html"])
    expect(tab.page.frame_locator(f"[src='{source}']").locator("main")).to_contain_text("at dawn")


def test_mastodon_py_reads_it_all(founder, people, stack):
    token = people[0].http.headers["Authorization"].removeprefix("Bearer ")
    app = Mastodon(access_token=token, api_base_url=stack.url, version_check_mode="none")
    assert app.instance_v2().title == NAME
    assert [rule.text for rule in app.instance_rules()] == ["Be kind.", "No nest locations."]
    assert "weir" in app.instance_extended_description().content
    assert "Nests" in app.instance_terms_of_service().content
    app.announcement_dismiss(app.announcements()[0])
    assert app.announcements()[0].read
    wait_for(lambda: [tag.name for tag in app.trending_tags()] == ["herons", "river"])
    assert [each.account.acct for each in app.suggestions_v2()] == ["olga"]
    assert {"ada", "bob"} <= {each.acct for each in app.directory()}
