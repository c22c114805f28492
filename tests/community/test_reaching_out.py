"""RSS, oEmbed, robots.txt, and the addresses that apps open."""

import re
from urllib.robotparser import RobotFileParser
from xml.etree import ElementTree

import django.test
import pytest

from accounts import invites
from tests.jobs import drain
from tests.media.calls import upload
from tests.pages.reading import Page, path_of

BASE = "http://127.0.0.1:8000"


def items(path):
    response = Page(path).response
    assert response["Content-Type"] == "application/rss+xml; charset=utf-8"
    found = ElementTree.fromstring(response.content).iter("item")
    return [{part.tag: part.text for part in item} for item in found]


def test_a_profiles_feed_has_its_own_public_tweets(ada, bob):
    other = bob.tweet("Theirs")
    first = ada.tweet("1 < 2 & <b>so</b> on #maths")
    ada.tweet("And more", reply_to=first), ada.tweet("@bob No", reply_to=other), ada.retweet(other)
    for audience in ("unlisted", "followers", "mentioned"):
        ada.tweet("Quiet", visibility=audience)
    newer, older = items("/@ADA.rss")
    assert (newer["title"], older["title"]) == ("And more", "1 < 2 & <b>so</b> on #maths")
    assert older["link"] == older["guid"] == BASE + path_of(first)
    assert older["description"].startswith("<p>1 &lt; 2 &amp; &lt;b&gt;so&lt;/b&gt; on <a ")
    assert {"rel": "alternate", "type": "application/rss+xml"}.items() <= next(
        link for link in Page("/@ada").all("link") if link["href"] == f"{BASE}/@ada.rss"
    ).items()
    ada.edit(protected=True)
    Page("/@ada.rss", 404), Page("/@nobody.rss", 404)


def test_a_feed_leaves_out_what_a_warning_covers(ada):
    ada.tweet("The butler", content_warning="Spoiler", media_ids=[upload(ada)["id"]])
    ada.tweet("Look", sensitive=True, media_ids=[upload(ada)["id"]])
    ada.tweet("", media_ids=[upload(ada, alt_text='A "heron"')["id"]])
    plain, sensitive, warned = items("/@ada.rss")
    assert 'alt="A &quot;heron&quot;"' in plain["description"]
    assert "<img" not in sensitive["description"] + warned["description"]
    assert "butler" not in str(warned)


def test_a_tags_feed_is_well_formed_and_a_delete_changes_its_etag(ada, bob, stranger):
    bob.tweet("#Thé", visibility="unlisted")
    tweet = ada.tweet("#Thé\x1b", poll={"options": ["a\x08", "b"], "expires_in": 600})
    drain()
    assert [each["title"] for each in items("/tags/th%C3%A9.rss")] == ["#Thé"]
    held = {"If-None-Match": stranger.http.get("/tags/thé.rss")["ETag"]}
    assert stranger.http.get("/tags/thé.rss", headers=held).status_code == 304
    ada.delete(f"/v1/tweets/{tweet}")
    assert stranger.http.get("/tags/thé.rss", headers=held).status_code == 200


def test_oembed_is_found_from_the_page_and_frames_the_tweet(ada, stranger):
    tweet = ada.tweet("Hello, other sites")
    links = Page(path_of(tweet)).all("link")
    (url,) = (each["href"] for each in links if each.get("type") == "application/json+oembed")
    found = stranger.http.get(f"{url}&maxwidth=300&maxheight=120").json()
    assert (found["type"], found["width"], found["height"]) == ("rich", 300, 120)
    assert (found["author_url"], found["provider_name"]) == (f"{BASE}/@ada", "Twite")
    framed = Page(source := re.search(r'src="([^"]+)"', found["html"])[1])
    assert framed.texts == ["Hello, other sites"]
    assert "frame-ancestors *" in framed.response["Content-Security-Policy"]
    assert "X-Frame-Options" not in framed.response
    assert stranger.http.get(f"{url}&format=xml").status_code == 501
    ada.delete(f"/v1/tweets/{tweet}")
    assert "unavailable" in Page(source, 404).html
    assert stranger.http.get(url).status_code == 404


def test_oembed_gives_only_what_a_visitor_may_see(ada):
    hidden = ada.tweet(visibility="followers")
    public = ada.tweet()
    ada.app.get("/api/oembed", url=f"{BASE}/@ada/{public}")
    for url in (BASE + path_of(hidden), f"https://elsewhere.example{path_of(public)}", "x"):
        ada.app.get("/api/oembed", url=url, status=404)


def test_robots_may_read_what_is_public_and_no_more(servers):
    robots = RobotFileParser()
    robots.parse(Page("/robots.txt").html.splitlines())
    for path in ("/", "/@ada", "/@ada.rss", "/t/1", "/tags/tea", "/about", "/api/oembed"):
        assert robots.can_fetch("any", path)
    for path in ("/admin/", "/v1/tweets", "/invite/x", "/reset-password?key=x", "/search?q=x"):
        assert not robots.can_fetch("any", path)


def test_an_invites_link_fills_the_code_in_or_says_that_it_is_spent(servers, settings):
    settings.SIGNUP = "invite"
    invite, code = invites.create()
    assert f'value="{code}"' in django.test.Client().get(f"/invite/{code}", follow=True).text
    invites.revoke(invite.id)
    assert "used up or expired" in Page(f"/invite/{code}", 403).html
    settings.SIGNUP = "open"
    assert django.test.Client().get(f"/invite/{code}")["Location"] == "/auth/sign_up"


@pytest.mark.parametrize("method", ["GET", "HEAD", "POST"])
@pytest.mark.parametrize("path", ["/nowhere", "/a/b/", "/admin/nowhere/", "/v1/x", "/oauth/x"])
def test_an_unknown_address_gives_a_browser_a_page(servers, method, path):
    client = django.test.Client()
    page = client.generic(method, path, headers={"Accept": "text/html,*/*;q=0.8"})
    is_api = path.startswith("/v1/")
    assert (page.status_code, page["Content-Type"].startswith("text/html")) == (404, not is_api)
    assert "json" in client.generic(method, path, headers={"Accept": "*/*"})["Content-Type"]
