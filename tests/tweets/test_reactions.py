from io import StringIO

from django.core.management import call_command

from accounts.models import User
from tweets.models import CounterShard


def test_liking_and_unliking_twice_count_once(ada, bob):
    tweet = ada.tweet()
    for action, expected in [(bob.like, (True, 1)), (bob.unlike, (False, 0))]:
        for _ in range(2):
            shown = action(tweet)
            assert (shown["liked"], shown["like_count"]) == expected


def test_likes_are_listed_both_ways_by_when_they_happened(ada, bob, cy):
    older, newer = ada.tweet(), ada.tweet()
    cy.like(older)
    bob.like(newer)
    bob.like(older)
    assert ada.ids(f"/v1/tweets/{older}/likes", limit=1) == [bob.id, cy.id]
    assert ada.ids(f"/v1/users/{bob.id}/likes", limit=1) == [older, newer]


def test_a_retweet_is_a_row_of_its_own(ada, bob):
    tweet = ada.tweet("mine")
    assert bob.retweet(tweet) == bob.retweet(tweet)
    (retweet,) = bob.all(f"/v1/timeline/user/{bob.id}")
    assert (retweet["author"]["id"], retweet["retweet_of"]["text"]) == (bob.id, "mine")
    assert retweet["id"] != tweet
    assert ada.ids(f"/v1/tweets/{tweet}/retweets") == [bob.id]
    bob.delete(f"/v1/tweets/{retweet['id']}")
    shown = bob.get(f"/v1/tweets/{tweet}")
    assert (shown["retweeted"], shown["retweet_count"]) == (False, 0)


def test_a_retweets_id_stands_for_its_original(ada, bob, cy):
    tweet = ada.tweet()
    bob.retweet(tweet)
    (retweet,) = bob.home()
    assert cy.like(retweet)["id"] == cy.retweet(retweet)["id"] == tweet
    answer = cy.post("/v1/tweets", {"text": "hm", "reply_to": retweet, "quote_of": retweet})
    assert answer["reply_to"] == answer["quote_of"]["id"] == tweet
    assert cy.unlike(retweet)["like_count"] == 0
    assert cy.unretweet(retweet)["retweet_count"] == 1


def test_undoing_works_on_a_tweet_that_has_become_hidden(ada, bob):
    tweet = ada.tweet()
    bob.like(tweet)
    bob.retweet(tweet)
    ada.block(bob)
    gone = {"id": tweet, "reply_to": None, "unavailable": True}
    assert bob.unlike(tweet) == bob.unretweet(tweet) == gone
    shown = ada.get(f"/v1/tweets/{tweet}")
    assert (shown["like_count"], shown["retweet_count"]) == (0, 0)


def test_likes_spread_over_several_counter_rows(ada, person):
    tweet = ada.tweet()
    for _ in range(20):
        shown = person().like(tweet)
    assert shown["like_count"] == 20
    assert CounterShard.objects.count() > 1


def test_recount_mends_every_count(ada, bob):
    tweet = ada.tweet()
    bob.follow(ada)
    bob.like(tweet)
    bob.retweet(tweet)
    bob.tweet(reply_to=tweet, quote_of=tweet)
    right = bob.get(f"/v1/tweets/{tweet}")
    CounterShard.objects.update(likes=7, retweets=7, replies=7, quotes=7)
    User.objects.update(follower_count=7, following_count=7, tweet_count=7)
    call_command("recount", stdout=(out := StringIO()))
    assert out.getvalue() == "Made 5 corrections.\n"
    assert bob.get(f"/v1/tweets/{tweet}") == right
