import pytest
from django.contrib.staticfiles import finders

from accounts import limits, standing
from core.ratelimit.rates import RateLimit
from pages import profiles, tags, threads
from tests.jobs import drain
from tests.media.calls import upload
from tests.pages.reading import Page, path_of

MARKUP = "\"><script>x</script><i id='y"


def test_a_tweet_links_its_entities_and_previews_its_picture(ada, bob, settings):
    picture, text = upload(ada, alt_text="A finch"), "@bob #birds example.org/a?b=1&c=2"
    page = Page(path_of(ada.tweet(text, media_ids=[picture["id"]])))
    links = {a["href"].removeprefix(settings.BASE_URL).split("//")[-1] for a in page.all("a")}
    assert {"/@ada", "/@bob", "/tags/birds", "example.org/a?b=1&c=2"} < links
    preview = [page.meta[f"og:{name}"] for name in ("title", "description", "image", "image:alt")]
    assert preview == ["ada (@ada)", text, picture["preview_url"], "A finch"]


def test_a_warning_folds_text_media_and_quote_and_keeps_them_out_of_the_preview(ada, bob):
    picture = upload(ada, alt_text="secret three")
    fields = {"quote_of": bob.tweet("secret two"), "media_ids": [picture["id"]]}
    page = Page(path_of(ada.tweet("secret one", content_warning="Spoiler", **fields)))
    assert page.meta["og:description"] == "Content warning: Spoiler"
    for hidden in ("secret one", "secret two", "secret three", picture["preview_url"]):
        assert (hidden in page.html, hidden in page.open) == (True, False)


def test_sensitive_media_is_folded_and_not_previewed(ada):
    picture = upload(ada)
    page = Page(path_of(ada.tweet("look", sensitive=True, media_ids=[picture["id"]])))
    assert page.meta["og:description"] == "look"
    assert (picture["preview_url"] in page.html, picture["preview_url"] in page.open) == (
        True,
        False,
    )


def test_what_people_write_stays_text_on_every_page(ada):
    ada.edit(display_name=MARKUP, bio=MARKUP)
    media = [upload(ada, alt_text=MARKUP)["id"]]
    plain = ada.tweet(f"#tag {MARKUP}", media_ids=media)
    warned = ada.tweet(f"#tag {MARKUP}", content_warning=MARKUP, quote_of=plain)
    drain()
    for path in (path_of(plain), path_of(warned), "/@ada", "/tags/tag"):
        page = Page(path)
        assert "&lt;script&gt;" in page.html
        assert page.all("script") == page.all("i") == []
        assert "default-src 'none'" in page.response["Content-Security-Policy"]
    assert Page("/@ada").meta["og:description"] == MARKUP


@pytest.mark.parametrize("how", ["deleted", "protected", "suspended"])
def test_a_hidden_tweet_is_on_no_page_and_looks_absent(ada, bob, how):
    root = bob.tweet("root")
    secret = ada.tweet("#tag secret", reply_to=root)
    reply = bob.tweet("#tag reply", reply_to=secret, quote_of=secret)
    bob.retweet(secret)
    ada.edit(pinned_tweet_id=secret)
    drain()
    paths = [path_of(root), path_of(reply), "/@bob", "/tags/tag"]
    assert all("secret" in Page(path).html for path in [*paths, "/@ada"])
    if how == "deleted":
        ada.delete(f"/v1/tweets/{secret}")
    elif how == "protected":
        ada.edit(protected=True)
    else:
        standing.suspend(int(ada.id))
    for page in map(Page, paths):
        assert ("secret" in page.html, "is unavailable" in page.html) == (False, True)
    assert "secret" not in Page("/@ada", 404 if how == "suspended" else 200).html
    assert Page(path_of(secret), 404).html == Page("/t/1", 404).html


def test_replies_stand_under_what_they_answer_and_page_on(ada, monkeypatch):
    monkeypatch.setattr(threads, "REPLIES_A_PAGE", 3)
    focus = None
    for text in ("far", "near", "nearer", "focus"):
        focus = ada.tweet(text, reply_to=focus)
    first, _ = (ada.tweet(text, reply_to=focus) for text in ("a", "b"))
    ada.tweet("a2", reply_to=ada.tweet("a1", reply_to=first))
    page = Page(path_of(focus))
    assert page.texts == ["far", "near", "nearer", "focus", "a", "a1", "b"]
    assert ("<p>far" in page.open, "<p>near<" in page.open) == (False, True)
    assert (page.next().texts, page.next().next()) == (["focus", "a2"], None)


def test_a_profile_pages_through_each_tweet_once_with_the_pinned_first(ada, bob, monkeypatch):
    monkeypatch.setattr(profiles, "TWEETS_A_PAGE", 3)
    ids = [ada.tweet(str(n)) for n in range(4)]
    ada.retweet(bob.tweet("shared"))
    ada.edit(pinned_tweet_id=ids[1])
    page = Page("/@ADA/")
    assert (page.texts, page.next().texts) == (["1", "shared", "3", "2"], ["0"])
    assert "Retweeted by @ada" in page.html


def test_a_tag_pages_whatever_its_case_and_script(ada, monkeypatch):
    monkeypatch.setattr(tags, "TWEETS_A_PAGE", 2)
    for text in ("1 #été", "2 #ÉTÉ", "3 #hiver", "4 #Été"):
        ada.tweet(text)
    drain()
    page = Page("/tags/été")
    assert (page.texts, page.next().texts) == (["4 ", "2 "], ["1 "])
    assert "No tweets" in Page("/tags/none").html


def test_only_an_open_account_is_offered_to_search_engines(ada, person):
    assert "robots" not in Page("/@ada").meta
    person("shy", protected=True), person("loud", limited=True)
    assert Page("/@shy").meta["robots"] == Page("/@loud").meta["robots"] == "noindex"
    assert "are protected" in Page("/@shy").html


def test_mastodons_links_lead_to_ours(ada, settings):
    tweet = ada.tweet()
    assert Page(f"/@ada/{tweet}", 301).response["Location"] == path_of(tweet)
    assert Page("/auth/password/new", 302).response["Location"] == "/reset-password"
    assert Page(f"/@ada@{settings.BASE_URL.split('//')[1]}").texts == ["hello"]
    Page("/@ada@elsewhere.example", 404)


def test_a_broken_link_gets_a_page_that_says_so(ada, stranger):
    absent = ("/t/!", "/t/zzzzzzzzzzz", f"/t/{'z' * 5000}", "/t/%00", "/@%00", "/@nobody", "/nope")
    for path in (*absent, f"/@ada/{'9' * 19}", "/@ada/x"):
        assert "Nothing here" in Page(path, 404).html
    for path in ("/@ada?cursor=x", f"{path_of(ada.tweet())}?cursor=%00", "/tags/%00", "/tags/1"):
        assert "did not work" in Page(path, 400).html
    assert Page("/v1/nope", 404).response.json()["code"] == "not_found"


def test_the_front_page_names_the_server_and_its_files_exist(servers, settings):
    settings.BASE_URL = "https://birds.example"
    page = Page("/")
    assert ">birds.example</code>" in page.html
    files = [link["href"] for link in page.all("link") if link["rel"] != "canonical"]
    assert [bool(finders.find(file.removeprefix("/static/"))) for file in files] == [True] * 3


def test_pages_are_limited_by_address(ada, stranger, monkeypatch):
    monkeypatch.setattr(limits, "PAGES", RateLimit("pages", limit=2, seconds=60))
    Page("/"), Page("/@ada")
    assert int(Page("/tags/a", 429).response["Retry-After"]) > 0
    assert stranger.http.get("/", REMOTE_ADDR="192.0.2.1").status_code == 200
