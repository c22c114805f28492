from datetime import timedelta

import pytest
from django.db.models import F

from tweets import idempotency
from tweets.models import IdempotencyKey, Tweet


def show(client, tweet):
    return client.get(f"/v1/tweets/{tweet}")


def test_a_tweet_is_normalized_and_its_entities_found(ada, bob):
    tweet = show(bob, ada.tweet("cafe\u0301 @BOB @nobody #tag $ABC example.com"))
    assert tweet["text"] == "café @BOB @nobody #tag $ABC example.com"
    assert tweet["entities"] == {
        "mentions": [{"text": "BOB", "start": 5, "end": 9, "user_id": bob.id}],
        "hashtags": [{"text": "tag", "start": 18, "end": 22}],
        "cashtags": [{"text": "ABC", "start": 23, "end": 27}],
        "urls": [{"text": "example.com", "start": 28, "end": 39, "url": "https://example.com"}],
    }


def test_a_long_tweet_is_told_by_how_much(ada):
    ada.tweet("語" * 140)
    assert "is 4 over" in ada.post("/v1/tweets", {"text": "語" * 142}, status=400)["detail"]


def test_replies_join_their_conversation(ada, bob):
    root = ada.tweet()
    reply = bob.tweet(reply_to=root)
    last = show(ada, ada.tweet(reply_to=reply))
    assert (last["reply_to"], last["reply_to_user_id"]) == (reply, bob.id)
    assert last["conversation_id"] == root
    assert show(ada, root)["reply_count"] == 1


def test_a_quote_shows_one_level(ada, bob):
    first = ada.tweet("one")
    second = bob.tweet("two", quote_of=first)
    quoted = show(ada, ada.tweet(quote_of=second))["quote_of"]
    assert (quoted["text"], quoted["quote_of"]) == ("two", {"id": first})
    assert ada.ids(f"/v1/tweets/{first}/quotes") == [second]


def test_a_content_warning_and_the_sensitive_flag_are_kept(ada):
    tweet = show(ada, ada.tweet(content_warning=" spoilers ", sensitive=True))
    assert (tweet["content_warning"], tweet["sensitive"]) == ("spoilers", True)


def test_deleting_erases_the_text_and_corrects_counts(ada, bob):
    root = ada.tweet()
    tweet = bob.tweet("secret #tag", reply_to=root, quote_of=root, content_warning="secret")
    assert ada.delete(f"/v1/tweets/{tweet}", status=403)["code"] == "not_owner"
    for _ in range(2):
        bob.delete(f"/v1/tweets/{tweet}", status=204)
    bob.get(f"/v1/tweets/{tweet}", status=404)
    row = Tweet.objects.get(id=tweet)
    assert (row.text, row.content_warning, row.entities) == ("", "", None)
    assert (show(ada, root)["reply_count"], show(ada, root)["quote_count"]) == (0, 0)
    assert bob.get("/v1/users/me")["tweet_count"] == 0


def test_only_ones_own_tweet_is_pinned_and_deleting_unpins_it(ada, bob):
    tweet = ada.tweet()
    bob.patch("/v1/users/me", {"pinned_tweet_id": tweet}, status=400)
    assert ada.edit(pinned_tweet_id=tweet)["pinned_tweet_id"] == tweet
    ada.delete(f"/v1/tweets/{tweet}")
    assert bob.get(f"/v1/users/{ada.id}")["pinned_tweet_id"] is None


class TestIdempotencyKey:
    @pytest.fixture
    def send(self, ada):
        def send(text="once", by=ada, **options):
            return by.post(
                "/v1/tweets", {"text": text}, headers={"Idempotency-Key": "k"}, **options
            )

        return send

    def test_the_same_body_gives_the_same_tweet_to_one_user(self, send, bob):
        assert send()["id"] == send()["id"] != send(by=bob)["id"]
        assert Tweet.objects.count() == 2

    def test_another_body_is_a_conflict(self, send):
        send()
        assert "another body" in send("twice", status=409)["detail"]

    def test_a_deleted_tweet_is_a_conflict(self, send, ada):
        ada.delete(f"/v1/tweets/{send()['id']}")
        assert "deleted" in send(status=409)["detail"]

    def test_a_key_lasts_a_day(self, send):
        first = send()["id"]
        IdempotencyKey.objects.update(created_at=F("created_at") - timedelta(hours=23, minutes=59))
        idempotency.purge_expired()
        assert send()["id"] == first
        IdempotencyKey.objects.update(created_at=F("created_at") - timedelta(minutes=2))
        assert send()["id"] != first
