"""Each way of hiding a tweet, on each way of reaching it, with the cache warm and no worker."""

import json

import pytest

from tests.jobs import drain

HIDINGS = {
    "deleted": lambda author, reader, tweet: author.delete(f"/v1/tweets/{tweet}"),
    "reader blocked": lambda author, reader, tweet: author.block(reader),
    "author blocked": lambda author, reader, tweet: reader.block(author),
    "protected": lambda author, reader, tweet: author.edit(protected=True),
}


@pytest.mark.parametrize("hide", HIDINGS.values(), ids=HIDINGS)
def test_a_hidden_tweet_is_on_no_path(ada, bob, cy, hide):
    other = cy.tweet()
    tweet = ada.tweet("the secret", quote_of=other)
    bob.follow(cy)
    bob.bookmark(tweet)
    cy.like(tweet)
    cy.retweet(tweet)
    quote = cy.tweet(quote_of=tweet)
    drain()
    paths = [
        f"/v1/tweets/{tweet}",
        f"/v1/tweets/{quote}",
        f"/v1/tweets/{other}/quotes",
        f"/v1/timeline/user/{ada.id}",
        f"/v1/timeline/user/{cy.id}",
        f"/v1/users/{cy.id}/likes",
        "/v1/timeline/home",
        "/v1/bookmarks",
    ]

    def showing():
        return [path for path in paths if "secret" in json.dumps(bob.send("get", path).json())]

    assert showing() == paths
    hide(ada, bob, tweet)
    assert showing() == []
    assert bob.get(f"/v1/tweets/{quote}")["quote_of"]["unavailable"]
    for listed in ("likes", "retweets", "quotes"):
        bob.get(f"/v1/tweets/{tweet}/{listed}", status=404)
    bob.like(tweet, status=404)
    bob.retweet(tweet, status=404)
    for link in ("reply_to", "quote_of"):
        bob.post("/v1/tweets", {"text": "hm", link: tweet}, status=404)


def test_a_follower_reads_a_protected_tweet_but_cannot_pass_it_on(ada, bob):
    bob.follow(ada)
    ada.edit(protected=True)
    tweet = ada.tweet()
    assert bob.like(tweet)["liked"]
    assert bob.retweet(tweet, status=403)["code"] == "protected"
    bob.post("/v1/tweets", {"text": "hm", "quote_of": tweet}, status=403)


def test_a_tweets_link_shows_its_text_as_text_while_it_is_public(ada, stranger):
    link = ada.post("/v1/tweets", {"text": "<script>1</script>"})["url"]
    assert "&lt;script&gt;1&lt;/script&gt;" in stranger.http.get(link).text
    ada.edit(protected=True)
    assert stranger.http.get(link).status_code == 404
