"""Posting, editing and deleting, without scripts."""

import re

import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError, connection

from accounts import limits
from accounts.auth import browsers
from attachments.models import Attachment
from core.ratelimit.rates import RateLimit
from tests.accounts.members import PASSWORD, member
from tests.media import samples
from tests.media.conftest import stored
from tests.outages import cache_server
from tests.pages.browsing import Browser
from tests.pages.reading import path_of
from tweets import posting

__all__ = ["stored"]


@pytest.fixture
def browser(ada):
    return Browser(ada)


def picture():
    return SimpleUploadedFile("a.jpg", samples.photo())


def tweets_of(person):
    return person.all(f"/v1/timeline/user/{person.id}")


def draft_on(browser, page):
    return browser.filled(page, "Post")[1]["text"][0]


def test_every_part_of_the_form_reaches_the_tweet(ada, browser):
    page = browser.press(browser.open("/home"), "Attach", text="Which?", files=picture())
    assert tweets_of(ada) == []
    (alt,) = re.findall(r'name="(alt_\d+)"', page.text)
    poll = {"option_1": "a", "option_3": "b", "multiple": "on"}
    words = {"content_warning": "Food", "sensitive": "on", "visibility": "followers"}
    browser.press(page, "Post", **poll, **words, **{alt: "Two\r\nlines"})
    (tweet,) = tweets_of(ada)
    assert [tweet[name] for name in ("text", *words)] == ["Which?", "Food", True, "followers"]
    assert [each["text"] for each in tweet["poll"]["options"]] == ["a", "b"]
    assert (tweet["poll"]["multiple"], tweet["media"][0]["alt_text"]) == (True, "Two\nlines")


def test_the_count_is_the_one_that_posting_goes_by(ada, browser):
    full = "猫\r\n" * 85 + "https://example.org/" + "a" * 99 + " x"
    page = browser.open("/compose")
    _, fields = browser.filled(page, "Post")
    for text, said in [(full, "0 left"), (full + "x", "1 over"), ("x" * 9000, "8720 over")]:
        assert said in browser.post("/compose/length", fields | {"text": text}).text
    assert "1 over the limit" in browser.press(page, "Post", text=full + "x", status=400).text
    browser.press(page, "Post", text=full)
    assert len(tweets_of(ada)) == 1


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ({"option_1": "alone"}, "2 to 4 options"),
        ({"content_warning": "w" * 101}, "at most 100"),
        ({"visibility": "all"}, "valid choice"),
        ({"expires_in": "1"}, "valid choice"),
    ],
)
def test_a_refusal_keeps_the_words_and_the_picture(browser, typed, reason):
    sent = {"text": "</textarea> mine", "files": picture(), **typed}
    page = browser.press(browser.open("/compose"), "Post", **sent, status=400)
    assert reason in page.text
    assert draft_on(browser, page) == "</textarea> mine"
    assert browser.filled(page, "Post")[1]["media_ids"] == [str(Attachment.objects.get().id)]


def test_a_fifth_picture_is_left_out_and_said_to_be(browser):
    page = browser.press(
        browser.open("/compose"), "Post", files=[picture() for _ in range(5)], status=400
    )
    assert "a.jpg was left out" in page.text
    page = browser.press(page, "Remove")
    assert len(browser.filled(page, "Post")[1]["media_ids"]) == 3


def test_a_reply_to_a_tweet_that_has_gone_keeps_the_words(browser, bob):
    parent = bob.tweet()
    page = browser.open(path_of(parent))
    bob.delete(f"/v1/tweets/{parent}")
    page = browser.press(page, "Reply", text="too late", status=404)
    assert browser.filled(page, "Reply")[1]["text"] == ["too late"]


def test_posts_share_the_rate_limit_of_the_apis(ada, browser, settings, monkeypatch):
    settings.ACTION_LIMITS = True
    monkeypatch.setattr(limits.POSTING, "_new", RateLimit("posts", limit=1, seconds=3600))
    ada.tweet()
    page = browser.press(browser.open("/home"), "Post", text="one more", status=429)
    assert ("Try again in" in page.text, draft_on(browser, page)) == (True, "one more")


def test_a_post_whose_answer_an_outage_took_is_not_made_twice(ada, browser, monkeypatch):
    post = posting.post

    def stored_and_lost(*args, **options):
        post(*args, **options)
        raise OperationalError("the connection is lost")

    with monkeypatch.context() as patch:
        patch.setattr(posting, "post", stored_and_lost)
        page = browser.press(browser.open("/home"), "Post", text="once", status=503)
    browser.press(page, "Post")
    assert [each["text"] for each in tweets_of(ada)] == ["once"]


@pytest.mark.parametrize(("is_cached", "button"), [(True, "Post"), (False, "Send it now")])
def test_a_draft_is_kept_while_no_query_works(ada, browser, is_cached, button):
    def refuse(*statement):
        raise OperationalError("the connection is lost")

    page = browser.open("/home")
    if not is_cached:
        cache_server().delete(*cache_server().keys("*grant*"))
    with connection.execute_wrapper(refuse):
        page = browser.press(page, "Post", text="kept", status=503)
    browser.press(page, button)
    assert [each["text"] for each in tweets_of(ada)] == ["kept"]


def test_a_draft_is_kept_through_signing_in_again(servers):
    browser = Browser(dee := member("dee"))
    page = browser.open("/home")
    browsers.sign_out_everywhere(int(dee.id))
    page = browser.press(page, "Post", text='\n"kept"', visibility="followers", status=403)
    page = browser.press(page, "Sign in", username="dee", password="wrong", status=400)
    page = browser.press(page, "Sign in", username="dee", password=PASSWORD)
    assert tweets_of(dee) == []
    browser.press(page, "Send it now")
    assert [(each["text"], each["visibility"]) for each in tweets_of(dee)] == [
        ('"kept"', "followers")
    ]


@pytest.mark.parametrize("site", ["same-origin", "cross-site"])
def test_a_stale_form_is_offered_again_only_if_it_was_ours(ada, site):
    browser = Browser(ada, headers={"Sec-Fetch-Site": site})
    page = browser.open("/home")
    del browser.cookies[settings.CSRF_COOKIE_NAME]
    page = browser.press(page, "Post", text="typed", status=403)
    assert ("typed" in page.text) == (site == "same-origin")
    if site == "same-origin":
        browser.press(page, "Send it now")
        assert len(tweets_of(ada)) == 1


def test_a_reply_starts_with_the_people_audience_and_warning_of_its_parent(ada, bob, cy, browser):
    parent = bob.tweet("@ada @cy hush", visibility="mentioned", content_warning="Plans")
    _, fields = browser.filled(browser.open(f"/compose?reply_to={parent}"), "Reply")
    started = [fields[name] for name in ("text", "visibility", "content_warning")]
    assert started == [["@bob @cy "], ["mentioned"], ["Plans"]]


def test_a_quote_and_a_reply_are_linked(ada, bob, browser):
    first = bob.tweet()
    browser.press(browser.open(f"/compose?quote_of={first}"), "Post", text="look")
    browser.press(browser.open(path_of(first)), "Reply", text="yes")
    tweet = ada.get(f"/v1/tweets/{first}")
    assert (tweet["quote_count"], tweet["reply_count"]) == (1, 1)


def test_only_its_author_edits_or_deletes_a_tweet(ada, bob, browser):
    browser.press(browser.open("/home"), "Post", text="tpyo", files=picture())
    path = path_of(tweets_of(ada)[0]["id"])
    page = browser.open(f"{path}/edit")
    (alt,) = re.findall(r'name="(alt_\d+)"', page.text)
    browser.press(page, "Save", text="typo", **{alt: "Squares"})
    assert [(t["text"], t["media"][0]["alt_text"]) for t in tweets_of(ada)] == [("typo", "Squares")]
    assert "tpyo" in Browser().open(f"{path}/history").text
    other = Browser(bob)
    _, fields = other.filled(other.open("/home"), "Post", text="mine now")
    for verb in ("edit", "delete"):
        assert other.post(f"{path}/{verb}", fields).status_code == 403
    browser.press(browser.open(f"{path}/delete?next={path}"), "Delete")
    assert tweets_of(ada) == []


def test_a_message_to_a_mistyped_name_says_that_it_reached_nobody(browser):
    page = browser.press(browser.open("/compose?to="), "Post", text="@nobody hello")
    assert "it mentions nobody else" in page.text


def test_the_pages_follow_quote_policies_and_the_default_for_media(ada, bob, browser):
    for policy, is_offered in [("public", True), ("followers", False)]:
        tweet = bob.tweet(quote_policy=policy)
        assert (f"quote_of={tweet}" in browser.open(f"/@bob/{tweet}").text) == is_offered
    ada.edit(default_sensitive=True)
    browser.press(browser.open("/home"), "Post", text="Look", files=picture())
    assert tweets_of(ada)[0]["sensitive"]
