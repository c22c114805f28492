"""Order, paging and visibility in search and the tag and public timelines."""

from dataclasses import replace

import pytest

from accounts import users
from search import ranking
from tests.jobs import drain
from tweets import paging
from tweets.store import candidates

LISTS = {
    "latest": ("/v1/search", {"q": "tea"}),
    "top": ("/v1/search", {"q": "tea", "type": "top"}),
    "tag": ("/v1/timeline/tag/tea", {}),
    "public": ("/v1/timeline/public", {}),
}
every_list = pytest.mark.parametrize(("path", "query"), LISTS.values(), ids=LISTS)


def change_budget(monkeypatch, **changes):
    monkeypatch.setattr(paging, "DISCOVERY_BUDGET", replace(paging.DISCOVERY_BUDGET, **changes))


@every_list
def test_what_is_hidden_leaves_at_once_with_no_worker(path, query, person, ada, stranger):
    names = ["plain", "deleter", "blocker", "muted", "protected", "limited", "suspended"]
    people = {name: person(name) for name in names}
    tweets = {name: each.tweet("#tea") for name, each in people.items()}
    tweets["quote"] = people["plain"].tweet("#tea", quote_of=tweets["muted"])
    drain()

    def seen_by(viewer):
        ids = viewer.ids(path, **query)
        return {name for name, tweet in tweets.items() if tweet in ids}

    assert seen_by(ada) == set(tweets)
    people["deleter"].delete(f"/v1/tweets/{tweets['deleter']}")
    people["blocker"].block(ada)
    ada.mute(people["muted"])
    people["plain"].follow(people["protected"])
    people["plain"].follow(people["limited"])
    people["protected"].edit(protected=True)
    users.update(int(people["limited"].id), limited=True)
    users.update(int(people["suspended"].id), state="suspended")
    everyone = {"plain", "blocker", "muted", "quote"}
    assert seen_by(ada) == {"plain"}
    assert seen_by(stranger) == everyone
    assert seen_by(people["limited"]) == everyone | {"limited"}
    for allowed in ("plain", "protected"):
        assert seen_by(people[allowed]) - everyone == (set() if "public" in path else {"protected"})


@every_list
def test_a_run_of_hidden_tweets_gives_a_short_page_and_a_cursor(
    path, query, ada, bob, cy, monkeypatch
):
    change_budget(monkeypatch, spare=1, refill_size=1)
    wanted = cy.tweet("#tea")
    for _ in range(9):
        bob.tweet("#tea")
    ada.mute(bob)
    drain()
    first = ada.get(path, limit=1, **query)
    assert first["data"] == []
    assert first["next_cursor"]
    assert ada.ids(path, limit=1, **query) == [wanted]


@every_list
def test_a_cursor_from_another_list_is_refused(path, query, ada):
    ada.tweet(), ada.tweet()
    cursor = ada.get(f"/v1/timeline/user/{ada.id}", limit=1)["next_cursor"]
    assert ada.get(path, cursor=cursor, status=400, **query)["code"] == "invalid_cursor"


def test_pages_of_any_size_make_the_same_list(find, ada, monkeypatch):
    change_budget(monkeypatch, spare=1)
    tweets = [ada.tweet("tea" if n % 3 else "coffee") for n in range(12)]
    wanted = [tweet for n, tweet in enumerate(tweets) if n % 3][::-1]
    for limit in (1, 3, 8, 100):
        assert find("tea", limit=limit) == find("tea", limit=limit, type="top") == wanted


def test_top_ranks_each_pool_of_matches_by_engagement(ada, bob, cy, monkeypatch):
    old_liked, old, retweeted, liked, plain, answered, new = (ada.tweet("tea") for _ in range(7))
    bob.retweet(retweeted)
    bob.tweet("yes", reply_to=answered)
    for fan, tweet in [(bob, liked), (bob, old_liked), (cy, old_liked), (ada, old_liked)]:
        fan.like(tweet)
    drain()
    newest = [retweeted, answered, liked, new, plain]
    assert ada.ids("/v1/search", q="tea", type="top") == [old_liked, *newest, old]
    monkeypatch.setattr(ranking, "POOL", 5)
    for limit in (1, 2, 20):
        assert ada.ids("/v1/search", q="tea", type="top", limit=limit) == [*newest, old_liked, old]


def test_new_tweets_do_not_disturb_the_paging_of_top(ada, bob, monkeypatch):
    monkeypatch.setattr(ranking, "POOL", 3)
    change_budget(monkeypatch, spare=0)
    tweets = [ada.tweet("tea") for _ in range(5)]
    bob.like(tweets[2])
    drain()
    seen = []
    for page in ada.pages("/v1/search", q="tea", type="top", limit=1):
        seen += [tweet["id"] for tweet in page["data"]]
        ada.tweet("tea")
        drain()
    assert seen == [tweets[n] for n in (2, 4, 3, 1, 0)]


def test_a_tag_timeline_has_the_tag_in_any_spelling(engine, ada, stranger, imported):
    old = imported(ada, 7, "2009-01-01", "#cafe")
    new = ada.tweet("at the #Café")
    ada.tweet("cafe #cafes")
    drain()
    for tag in ("cafe", "CAFÉ", "%23cafe"):
        assert stranger.ids(f"/v1/timeline/tag/{tag}", limit=1) == [new, old]


@pytest.mark.parametrize("tag", ["123", "two words", "a%00", "%23", "a'b", "x" * 501])
def test_what_cannot_be_a_hashtag_is_refused(tag, stranger):
    assert "tag" in stranger.get(f"/v1/timeline/tag/{tag}", status=400)["errors"]


@pytest.mark.parametrize("stride", [1, 2, 100])
def test_the_public_timeline_has_no_retweets_or_imports_and_needs_no_worker(
    stride, ada, bob, stranger, imported, monkeypatch
):
    monkeypatch.setattr(candidates, "STRIDE", stride)
    imported(ada, 7, "2009-01-01", "old")
    first = ada.tweet()
    imported(ada, int(first) + 1, "2020-01-01", "old")
    bob.retweet(first)
    reply = bob.tweet(reply_to=first)
    assert stranger.ids("/v1/timeline/public", limit=1) == [reply, first]
