"""A deadlock would fail these too: Postgres ends one side, and its request gets a 5xx."""

import itertools
import random
from functools import partial

from tests.client import Client
from tests.jobs import drain
from tests.races.together import together


def test_racing_follows_unfollows_and_blocks_keep_counts_equal_to_lists(person, stranger):
    people = [person() for _ in range(3)]
    posted = {each.id: each.tweet() for each in people}
    moves = [("post", "follow")] * 4 + [("delete", "follow"), ("post", "block")]
    moves += [("delete", "block")] * 3

    def meddle(actor, target, seed):
        client = Client(actor.token)
        for method, action in random.Random(seed).choices(moves, k=5):
            status = client.send(method, f"/v1/users/{target.id}/{action}").status_code
            assert status == 200 or (status, method, action) == (403, "post", "follow")
            client.get("/v1/timeline/home")

    pairs = list(itertools.permutations(people, 2)) * 2
    seeds, follows_seen = itertools.count(), 0
    for _ in range(2):
        together([partial(meddle, *pair, next(seeds)) for pair in pairs])
        drain()
        for each in people:
            path = f"/v1/users/{each.id}"
            profile = stranger.get(path)
            followers, following = (stranger.ids(f"{path}/{n}") for n in ("followers", "following"))
            assert profile["follower_count"] == len(followers)
            assert profile["following_count"] == len(following)
            assert not {*each.ids("/v1/blocks")} & {*followers, *following}
            assert set(each.home()) == {posted[author] for author in (each.id, *following)}
            follows_seen += len(following)
        for actor, target in itertools.permutations(people, 2):
            actor.unblock(target)
    assert follows_seen


def test_twenty_parallel_retweeters_count_twenty(ada, person):
    tweet, fans = ada.tweet(), [person() for _ in range(20)]
    for action, expected in [("retweet", fans), ("unretweet", [])]:
        together([partial(getattr(fan, action), tweet) for fan in fans])
        drain()
        assert ada.get(f"/v1/tweets/{tweet}")["retweet_count"] == len(expected)
        assert sorted(ada.ids(f"/v1/tweets/{tweet}/retweets")) == [fan.id for fan in expected]


def test_one_account_retweeting_and_liking_in_parallel_counts_once(ada, bob):
    tweet = ada.tweet()
    paths = [f"/v1/tweets/{tweet}/{action}" for action in ("retweet", "like")] * 5
    together([partial(Client(bob.token).post, path) for path in paths])
    drain()
    shown = ada.get(f"/v1/tweets/{tweet}")
    assert (shown["retweet_count"], shown["like_count"]) == (1, 1)


def test_crossed_replies_and_quotes_do_not_deadlock(ada, bob, person, monkeypatch):
    monkeypatch.setattr("tweets.store.counters.SHARDS", 1)
    one, other = ada.tweet(), bob.tweet()
    crossed = [{"reply_to": one, "quote_of": other}, {"reply_to": other, "quote_of": one}] * 5
    together([partial(person().tweet, **links) for links in crossed])
    drain()
    for tweet in (one, other):
        shown = ada.get(f"/v1/tweets/{tweet}")
        assert (shown["reply_count"], shown["quote_count"]) == (5, 5)


def test_ten_parallel_posts_with_one_idempotency_key_make_one_tweet(ada):
    def post():
        key = {"Idempotency-Key": "once"}
        return Client(ada.token).post("/v1/tweets", {"text": "hi"}, headers=key, status=201)["id"]

    (tweet,) = set(together([post] * 10))
    drain()
    assert ada.home() == [tweet]
    assert ada.get("/v1/users/me")["tweet_count"] == 1
