"""What is set in the admin shows on the pages, in mail and in both APIs."""

import io
import itertools
import re
from datetime import timedelta

import django.test
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from PIL import Image

from community.models import Announcement, Rule
from community.site import cache, colours
from moderation.models import AuditEntry
from tests.accounts.members import sign_up
from tests.media import samples
from tests.moderation.desk import report
from tests.pages.reading import Page
from tests.stack.harness import wait_for

NAME = "Tom & Ann's <Herons>"
SETTINGS = {
    "name": NAME,
    "description": "For those who stand in rivers.",
    "accent": "#0A5",
    "contact_email": "keepers@example.org",
    "about": "# Us\r\n\r\nSince **1904**.",
    "terms": "No nets.",
    "privacy_policy": "We count birds, not you.",
}
SVG = b'<?xml version="1.0"?><svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"/>'


def file(content):
    made = io.BytesIO(content)
    made.name = "logo"
    return made


def rules(client):
    return [rule["text"] for rule in client.get("/v1/site")["rules"]]


def verbs():
    return list(AuditEntry.objects.order_by("id").values_list("verb", flat=True))


def test_a_new_site_has_defaults_and_every_address_works(stranger, anyone):
    site = stranger.get("/v1/site")
    assert (site["name"], site["rules"], site["contact_email"]) == ("Twite", [], None)
    assert (site["signup"], site["limits"]["tweet_length"]) == ("open", 280)
    assert "has not published terms" in Page("/terms").html
    assert "What is stored" in Page("/privacy-policy").html
    assert "What is stored" in anyone.get("instance/privacy_policy")["content"]
    anyone.get("instance/terms_of_service", status=404)


def test_the_settings_show_at_once_in_both_apis_and_on_the_pages(root, stranger, anyone):
    Page("/")
    assert "Saved." in root.submit("settings/", **SETTINGS)
    site, old, new = (
        stranger.get("/v1/site"),
        anyone.get("instance"),
        anyone.get("/api/v2/instance"),
    )
    node = stranger.http.get("/nodeinfo/2.0").json()["metadata"]
    assert site["name"] == old["title"] == new["title"] == node["nodeName"] == NAME
    assert site["description"] == old["short_description"] == new["description"]
    assert site["contact_email"] == old["email"] == new["contact"]["email"] == "keepers@example.org"
    assert site["accent_color"] == "#00aa55"
    for route, path, html in [
        ("extended_description", "/about", "<h2>Us</h2>\n<p>Since <strong>1904</strong>.</p>"),
        ("terms_of_service", "/terms", "<p>No nets.</p>"),
        ("privacy_policy", "/privacy-policy", "<p>We count birds, not you.</p>"),
    ]:
        assert anyone.get(f"instance/{route}")["content"].strip() == html
        assert html in Page(path).html
    for page in (Page("/"), Page("/auth/sign_in"), Page("/nowhere", 404)):
        assert "Tom &amp; Ann&#x27;s &lt;Herons&gt;</title>" in page.html
        assert "/site/accent/00aa55.css" in page.html
    assert Page("/").meta["og:site_name"] == NAME


def test_mail_has_the_name_and_replies_go_to_the_contact(root, smtp):
    root.submit("settings/", **SETTINGS | {"name": f"{NAME}\u2028é"})
    sign_up("eve")
    (letter,) = smtp.collect()
    assert letter["Subject"].strip() == f"Confirm your address on {NAME} é"
    assert letter["From"].addresses[0].display_name == f"{NAME} é"
    assert letter["Reply-To"] == "keepers@example.org"
    assert "keepers@example.org" in letter.get_content()


def test_each_change_is_audited_once_and_a_refusal_changes_nothing(root, stranger):
    assert "such as #1565c0" in root.submit("settings/", **SETTINGS | {"accent": "red;}"})
    assert (stranger.get("/v1/site")["terms_url"], verbs()) == (None, [])
    for _ in range(2):
        root.submit("settings/", name="Herons", terms="No nets.")
    root.submit("settings/", name="Herons")
    assert verbs() == ["Change name", "Change document", "Remove document"]
    assert "From the default to “Herons”" in root.read("audit-log/")


def test_only_a_superuser_changes_the_settings_and_rules(mod, root):
    root.submit("rules/add/", text="Be kind.")
    for path in ("settings/", "rules/", "rules/add/", f"rules/{Rule.objects.get().id}/"):
        assert mod.http.post(f"/admin/{path}", {"name": "x", "text": "x"}).status_code == 403


def test_markdown_can_neither_run_nor_load_anything(root):
    text = "<script>x</script> [a](javascript:x) ![b](https://x.example/b.png) [c](/about)"
    root.submit("settings/", terms=text)
    page = Page("/terms")
    assert page.all("script") == []
    assert [each for each in page.all("img") if "x.example" in each["src"]] == []
    assert [each for each in page.all("a") if each["href"].startswith("javascript")] == []
    assert '<a href="http://127.0.0.1:8000/about">c</a>' in page.html


def test_a_warm_read_of_the_site_runs_no_query(root):
    root.submit("settings/", **SETTINGS)
    with CaptureQueriesContext(connection) as made:
        assert cache.current().name == NAME
    assert len(made) == 0


def test_a_logo_is_kept_small_and_served_until_it_is_removed(root, stranger, anyone, stored):
    large = samples.encode(Image.new("RGBA", (2000, 1000), (200, 0, 0, 100)), "PNG")
    root.submit("settings/", logo=file(large))
    root.submit("settings/", name="Herons")
    url = stranger.get("/v1/site")["logo_url"]
    assert anyone.get("instance")["thumbnail"] == url
    served = Image.open(io.BytesIO(stranger.http.get(url).content))
    assert (served.size, served.mode) == ((680, 340), "RGBA")
    assert "this is not a" in root.submit("settings/", logo=file(b"<html></html>"))
    root.submit("settings/", remove_logo="on")
    assert {stranger.http.get(each).status_code for each in (url, "/site/logo/%00")} == {404}


def test_an_svg_logo_is_sandboxed_and_kept_from_apps(root, stranger, anyone):
    root.submit("settings/", logo=file(SVG))
    served = stranger.http.get(url := stranger.get("/v1/site")["logo_url"])
    assert (served.content, served["Content-Type"]) == (SVG, "image/svg+xml")
    assert "sandbox" in served["Content-Security-Policy"]
    assert anyone.get("instance")["thumbnail"] != url


def test_contrast_is_measured_as_wcag_does():
    assert colours.contrast("#000000", "#ffffff") == pytest.approx(21)
    assert colours.contrast("#767676", "#ffffff") == pytest.approx(4.54, abs=0.01)


def test_every_accent_gives_readable_links_and_buttons(servers):
    client = django.test.Client()
    for parts in itertools.product(["00", "77", "bb", "ff"], repeat=3):
        sheet = client.get(f"/site/accent/{''.join(parts)}.css").text
        found = re.findall(r"--accent: (\S+); --on-accent: (\S+); --link: (\S+);", sheet)
        for (fill, ink, link), panel in zip(found, ["#f3f6f9", "#1c232a"], strict=True):
            assert min(colours.contrast(fill, ink), colours.contrast(link, panel)) >= 4.5
    assert "--accent: #0b57a4; --on-accent: #ffffff; --link: #0b57a4" in (
        client.get("/site/accent/0b57a4.css").text
    )


def test_rules_are_added_moved_and_removed(root, stranger, anyone):
    for text in ("One.", "Two.", "Two."):
        root.submit("rules/add/", text=text, hint="Why.")
    root.submit("rules/add/", text="Zero.", position=1)
    two = Rule.objects.get(text="Two.")
    root.submit(f"rules/{two.id}/", text="Half.", position=2)
    assert rules(stranger) == ["Zero.", "Half.", "One."]
    shown = anyone.get("instance/rules")
    assert shown == anyone.get("instance")["rules"] == anyone.get("/api/v2/instance")["rules"]
    assert (shown[1]["id"], shown[2]["hint"]) == (str(two.id), "Why.")
    root.bulk("rules", "remove", [two.id])
    assert "1. Zero. 2. One." in root.read("rules/")
    assert "Half." not in Page("/about").html
    assert verbs() == [*["Add rule"] * 3, "Change rule", "Remove rule"]


def test_a_report_cites_rules_in_the_words_that_they_had(root, ada, bob, cy):
    root.submit("rules/add/", text="Be kind."), root.submit("rules/add/", text="No nets.")
    kind, nets = (rule["id"] for rule in ada.get("/v1/site")["rules"])
    assert "rule_ids" in report(ada, user_id=bob.id, rule_ids=["999999"], status=400)["errors"]
    filed = report(ada, user_id=bob.id, rule_ids=[kind, kind])
    assert (filed["rule_ids"], report(ada, user_id=bob.id)["rule_ids"]) == ([kind], [])
    in_app = cy.app.post("reports", {"account_id": bob.id, "rule_ids": [int(nets)]})
    assert (in_app["category"], in_app["rule_ids"]) == ("violation", [nets])
    root.bulk("rules", "remove", [kind, nets])
    page = root.read(f"accounts/{bob.id}/")
    assert "Be kind." in page
    assert "No nets." in page


def test_an_announcement_shows_until_it_ends_and_each_member_dismisses_it(mod, ada, bob, stranger):
    for _ in range(2):
        mod.submit("announcements/add/", text="Back at *noon*.")
    (shown,) = ada.app.get("announcements")
    assert (shown["content"].strip(), shown["read"]) == ("<p>Back at <em>noon</em>.</p>", False)
    assert "<em>noon</em>" in Page("/").html
    for _ in range(2):
        ada.app.post(f"announcements/{shown['id']}/dismiss")
    assert ada.app.get("announcements", with_dismissed="false") == []
    read = [each.get("/v1/site")["announcements"][0]["read"] for each in (ada, bob, stranger)]
    assert read == [True, False, False]
    assert "has passed" in mod.submit(
        f"announcements/{shown['id']}/", text="x", ends_at="2020-01-01"
    )
    soon = timezone.now() + timedelta(seconds=1)
    mod.submit(f"announcements/{shown['id']}/", text="Back soon.", ends_at=soon.isoformat())
    assert Announcement.objects.get().ends_at == soon
    wait_for(lambda: bob.get("/v1/site")["announcements"] == [])
    bob.post(f"/v1/announcements/{shown['id']}/dismiss", status=404)
