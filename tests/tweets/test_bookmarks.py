from tests.jobs import drain
from tweets import cache


def test_bookmarks_list_in_the_order_that_they_were_made(ada, bob):
    first, second, third = (bob.tweet() for _ in range(3))
    for tweet in (second, third, first, second):
        assert ada.bookmark(tweet)["bookmarked"]
    assert not ada.unbookmark(third)["bookmarked"]
    drain()
    assert ada.ids("/v1/bookmarks", limit=1) == [first, second]


def test_nobody_else_learns_of_a_bookmark(ada, bob, stranger):
    tweet = bob.tweet()
    before = bob.get(f"/v1/tweets/{tweet}")
    ada.bookmark(tweet)
    assert bob.get(f"/v1/tweets/{tweet}") == before
    assert bob.ids("/v1/bookmarks") == []
    stranger.get("/v1/bookmarks", status=401)


def test_a_hidden_tweet_leaves_the_list_and_can_still_be_removed(ada, bob):
    tweet = bob.tweet()
    ada.bookmark(tweet)
    bob.block(ada)
    assert ada.ids("/v1/bookmarks") == []
    ada.bookmark(tweet, status=404)
    assert ada.unbookmark(tweet)["unavailable"]
    bob.unblock(ada)
    assert ada.ids("/v1/bookmarks") == []


def test_marks_are_right_past_those_that_the_cache_keeps(ada, bob, monkeypatch):
    monkeypatch.setattr(cache, "MARKS_KEPT", 2)
    tweets = [bob.tweet() for _ in range(5)]
    for tweet in tweets[1:]:
        ada.bookmark(tweet)
        ada.like(tweet)
        ada.retweet(tweet)
    shown = ada.all(f"/v1/timeline/user/{bob.id}", limit=1)
    marks = [(t["bookmarked"], t["liked"], t["retweeted"]) for t in shown]
    assert marks == [(True, True, True)] * 4 + [(False, False, False)]
