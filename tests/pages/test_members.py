"""Reading and reacting as a member, without scripts."""

import re
from html import unescape

import pytest

from accounts.models import User
from moderation.models import Report
from pages import threads
from pages.members import conversations, feeds
from tests.jobs import drain
from tests.pages.browsing import Browser
from tests.pages.reading import path_of
from timelines import horizon
from tweets.threads import reading


@pytest.fixture
def browser(ada):
    return Browser(ada)


def texts(page):
    return re.findall(r'<div class="text"><p>([^<]*)', page.text)


def link(page, text):
    return unescape(re.search(f'href="([^"]+)"[^>]*>{text}', page.text)[1])


def words(page):
    return " ".join(re.sub("<[^>]+>", "", page.text).split())


def test_home_pages_through_each_tweet_once(ada, bob, browser, monkeypatch):
    monkeypatch.setattr(feeds, "TWEETS_A_PAGE", 2)
    ada.follow(bob)
    for text in "abc":
        bob.tweet(text)
    drain()
    first = browser.open("/home")
    assert texts(first) + texts(browser.open("/home" + link(first, "Older"))) == list("cba")


@pytest.mark.parametrize("has_horizon", [True, False])
def test_the_notice_counts_only_what_home_would_newly_show(ada, bob, cy, browser, has_horizon):
    ada.follow(bob)
    for number in range(22):
        bob.tweet(str(number))
    drain()
    if has_horizon:
        horizon.publish()
    news = unescape(re.search('hx-get="([^"]+)"', browser.open("/home").text)[1])
    assert "new tweet" not in browser.open(news).text
    ada.tweet("own"), bob.tweet("to a stranger", reply_to=cy.tweet()), bob.tweet("new")
    drain()
    assert ">1 new tweet<" in browser.open(news).text


@pytest.mark.parametrize(
    ("button", "mark"), [("Like", "liked"), ("Retweet", "retweeted"), ("Bookmark", "bookmarked")]
)
def test_a_reaction_sent_twice_stays_and_can_be_undone(ada, bob, browser, button, mark):
    tweet = bob.tweet()
    before = browser.open(path_of(tweet))
    for page, expected in [(before, True), (before, True), (None, False), (before, True)]:
        browser.press(page or browser.open(path_of(tweet)), button)
        assert ada.get(f"/v1/tweets/{tweet}")[mark] == expected


def test_voting_shows_the_result(bob, browser):
    page = browser.open(path_of(bob.tweet(poll={"options": ["a", "b"], "expires_in": 600})))
    assert "Choose an answer" in browser.press(page, "Vote", status=400).text
    assert "b · your vote 100%" in words(browser.press(page, "Vote", choices=1))


def test_following_muting_and_blocking_from_a_profile(ada, bob, browser):
    def has(tie):
        return ada.get(f"/v1/users/{bob.id}/relationship")[tie]

    bob.tweet("seen")
    page = browser.press(browser.press(browser.open("/@bob"), "Follow"), "Mute the conv")
    assert has("following")
    page = browser.press(page, "Mute @bob")
    assert has("muting")
    page = browser.press(browser.open("/@bob/block"), "Block")
    assert ("You have blocked @bob" in page.text, texts(page), has("following")) == (
        True,
        [],
        False,
    )
    assert "has blocked you" in Browser(bob).open("/@ada").text
    assert texts(browser.press(page, "Unblock")) == ["seen"]


def test_a_follow_request_is_answered_from_notifications(ada, bob, browser):
    ada.edit(protected=True)
    ada.tweet("inside")
    asker = Browser(bob)
    assert "Cancel request" in asker.press(asker.open("/@ada"), "Ask to follow").text
    drain()
    browser.press(browser.open("/notifications"), "Accept")
    assert texts(asker.open("/@ada")) == ["inside"]


def test_links_in_a_bio_are_links(ada):
    ada.edit(bio="See example.org/a and #birds <b>")
    page = Browser().open("/@ada").text
    assert re.search(r'href="https?://example.org/a".*/tags/birds.*&lt;b&gt;', page)


def test_notifications_are_grouped_counted_and_marked_read(ada, bob, cy, browser):
    tweet = ada.tweet("secret", content_warning="Spoiler")
    bob.like(tweet), cy.like(tweet), drain(), bob.tweet("@ada hello"), drain()
    browser.open("/notifications?only=mentions")
    assert "Notifications3 unread" in words(browser.open("/bookmarks"))
    page = browser.open("/notifications")
    assert re.search("(cy and bob|bob and cy) liked your tweet", words(page))
    assert ("secret" in page.text, "Spoiler" in page.text) == (False, True)
    assert ada.get("/v1/notifications")["unread_count"] == 0


def test_a_conversation_is_read_answered_and_removed(ada, bob, cy, browser):
    sender = Browser(bob)
    sender.press(sender.open("/compose?to=ada"), "Post", text="@ada psst")
    assert "Messages1 unread" in words(browser.open("/conversations"))
    path = f"/conversations/{ada.ids('/v1/conversations')[0]}"
    Browser(cy).open(path, 404)
    page = browser.press(browser.open(path), "Send", text="@bob yes")
    assert re.search("@ada psst.*@bob yes", words(page))
    assert "unread" not in words(page)
    assert bob.get("/v1/conversations")["data"][0]["last_tweet"]["visibility"] == "mentioned"
    assert "No messages yet" in browser.press(page, "Remove").text


def test_an_open_conversation_gets_each_new_message_once(ada, bob, cy, browser, monkeypatch):
    def send(*numbers):
        for number in numbers:
            ids.append(bob.tweet(f"m{number} @ada", visibility="mentioned", reply_to=ids[-1]))
        drain()

    def poller(page):
        return re.search(r'hx-get="(/conversations/[^"]+)"', page.text)[1]

    monkeypatch.setattr(conversations, "MESSAGES_A_PAGE", 3)
    ids = [None]
    send(1, 2, 3, 4)
    path = f"/conversations/{ada.ids('/v1/conversations')[0]}"
    page = browser.open(path)
    assert "/new?" not in browser.open(path + link(page, "Earlier")).text
    bob.delete(f"/v1/tweets/{ids[3]}"), drain()
    browser.open(poller(page), 204)
    send(5)
    Browser(cy).open(poller(page), 204)
    page = browser.open(poller(page))
    assert (texts(page), "Earlier" in page.text) == (["m5 "], False)
    assert not ada.get("/v1/conversations")["data"][0]["unread"]
    browser.open(poller(page), 204)
    send(6, 7, 8, 9)
    page = browser.open(poller(page))
    assert texts(page) == ["m7 ", "m8 ", "m9 "]
    assert texts(browser.open(link(page, "Earlier")))[-1] == "m6 "


def test_search_finds_tweets_and_people_and_explains_a_bad_query(bob, browser):
    bob.tweet("green tea")
    drain()
    for tab in ("latest", "top"):
        assert texts(browser.open(f"/search?q=tea&type={tab}")) == ["green tea"]
    assert "Follow @bob" in words(browser.open("/search?q=@bo"))
    page = browser.open("/search?q=-tea", 400)
    assert ('role="alert"' in page.text, 'value="-tea"' in page.text) == (True, True)


def test_a_followed_tag_comes_to_home(bob, browser):
    page = browser.press(browser.open("/tags/Été"), "Follow")
    bob.tweet("warm #été")
    drain()
    assert texts(browser.open("/home")) == ["warm "]
    browser.press(page, "Unfollow")
    assert texts(browser.open("/home")) == []


def test_a_list_from_making_to_deleting(ada, bob, cy, browser):
    bob.tweet("by bob"), cy.tweet("by cy")
    page = browser.press(browser.open("/lists"), "Make", title="Two")
    (list_id,) = ada.ids("/v1/lists")
    assert "no such account" in browser.press(page, "Add", username="nobody", status=404).text
    page = browser.press(page, "Add", username="@bob")
    browser.press(browser.open("/@cy/lists"), "Save", chosen=list_id)
    browser.press(page, "Remove")
    page = browser.press(browser.open(f"/lists/{list_id}/edit"), "Save", title="One")
    assert (texts(page), "<bdi>One" in page.text) == (["by cy"], True)
    browser.press(browser.open(f"/lists/{list_id}/delete"), "Delete")
    assert ada.ids("/v1/lists") == []


def test_a_report_reaches_the_moderators(bob, browser):
    tweet, comment = bob.tweet(), "x\r\n" * 499 + "xx"
    for path in (path_of(tweet), "/@bob"):
        browser.press(browser.open(f"{path}/report"), "Send", reason="spam", comment=comment)
    assert {each.case.tweet_id for each in Report.objects.all()} == {int(tweet), None}


def test_filters_hide_or_fold_in_their_own_contexts(ada, bob, browser):
    ada.follow(bob)
    for word, action, context in [("rain", "hide", "home"), ("snow", "warn", "account")]:
        body = {"title": word, "action": action, "contexts": [context]}
        ada.post("/v1/filters", body | {"keywords": [{"keyword": word}]})
        bob.tweet(word)
    drain()
    home, profile = browser.open("/home"), browser.open("/@bob")
    assert (texts(home), "Filtered" in home.text) == (["snow"], False)
    assert (texts(profile), words(profile).count("Filtered: ")) == (["snow", "rain"], 1)


@pytest.mark.parametrize("path", ["/explore", "/tags/sky", "/search?q=sky"])
def test_public_timelines_obey_the_public_filters_and_no_others(ada, bob, browser, path):
    for word, context in [("rain", "public"), ("snow", "home")]:
        body = {"title": word, "action": "hide", "contexts": [context]}
        ada.post("/v1/filters", body | {"keywords": [{"keyword": word}]})
        bob.tweet(f"{word} #sky")
    drain()
    page = browser.open(path)
    assert (texts(page), "Filtered" in page.text) == (["snow "], False)


@pytest.mark.parametrize("is_start_deleted", [False, True])
def test_a_deep_reply_links_to_the_start_and_to_what_is_left_out(
    ada, monkeypatch, is_start_deleted
):
    monkeypatch.setattr(reading, "MAX_ANCESTORS", 4)
    ids = [None]
    for number in range(9):
        ids.append(ada.tweet(str(number), reply_to=ids[-1]))
    if is_start_deleted:
        ada.delete(f"/v1/tweets/{ids[1]}")
    visitor = Browser()
    page = visitor.open(path_of(ids[-1]))
    assert f"{4 - threads.OPEN_ANCESTORS} earlier tweets" not in page.text
    assert texts(visitor.open(link(page, "Go to the start")))[0] == str(int(is_start_deleted))
    above = visitor.open(link(page, "Go further up"))
    assert ("3" in texts(above), "Go to the start" in above.text) == (True, False)


def test_a_broken_link_gets_a_page_that_says_so(browser):
    for path in (f"/lists/{'9' * 20}", "/conversations/x", "/t/!/edit", "/compose?to=nobody"):
        assert "Nothing here" in browser.open(path, 404).text
    for path in ("/compose?reply_to=x", "/home?cursor=x", "/news?since=x"):
        assert "did not work" in browser.open(path, 400).text


def test_settings_lead_only_staff_to_the_admin(ada, browser):
    assert 'href="/admin/"' not in browser.open("/settings").text
    User.objects.filter(id=ada.id).update(is_staff=True)
    page = browser.open(link(browser.open("/settings"), "<span>Moderation"))
    assert page.wsgi_request.path == "/admin/login/"
