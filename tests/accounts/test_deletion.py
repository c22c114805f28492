from django.utils import timezone

from accounts import deletion
from accounts.cache import viewer_of
from accounts.graph import counts
from accounts.models import Block, Follow, FollowRequest, Mute, Token, User
from outbox import running
from tests.accounts.members import PASSWORD, sign_in, sign_up
from tests.jobs import drain, pending
from tweets import erasure, likes, posting
from tweets.drafts import Draft
from tweets.models import LIVE, Bookmark, IdempotencyKey, Like, Tweet
from tweets.store import counters

COUNTS = ("like_count", "retweet_count", "reply_count", "quote_count")


def leave(person):
    person.delete("/v1/users/me", {"password": PASSWORD}, status=204)


def test_a_deleted_account_is_hidden_before_any_worker_runs(dee, bob):
    bob.follow(dee)
    tweet = dee.tweet()
    assert bob.home() == [tweet]
    leave(dee)
    assert bob.home() == bob.ids(f"/v1/users/{bob.id}/following") == []
    bob.get(f"/v1/tweets/{tweet}", status=404)
    bob.get("/v1/users/by/dee", status=404)
    bob.follow(dee, status=404)
    bob.block(dee, status=404)
    dee.get("/v1/users/me", status=401)
    sign_in("dee", status=401)


def test_its_address_is_free_and_its_name_is_not(dee):
    leave(dee)
    assert sign_up("dee", status=409)["code"] == "username_taken"
    sign_up("dee2", email="dee@example.org")


def test_workers_erase_it_in_batches_and_correct_other_people_s_counts(dee, person, monkeypatch):
    for name in ("EDGES_A_BATCH", "FOLLOWS_A_BATCH"):
        monkeypatch.setattr(deletion, name, 2)
    for name in ("BATCH", "BULK_BATCH"):
        monkeypatch.setattr(erasure, name, 2)
    friends = [person() for _ in range(3)]
    tweets = [friend.tweet() for friend in friends]
    for friend, tweet in zip(friends, tweets, strict=True):
        friend.follow(dee), dee.follow(friend), friend.mute(dee), dee.mute(friend)
        dee.like(tweet), dee.retweet(tweet), dee.bookmark(tweet)
        dee.tweet("secret", reply_to=tweet, quote_of=tweet)
    friends[0].follow(friends[1]), friends[0].like(tweets[1])
    dee.post("/v1/tweets", {"text": "secret"}, headers={"Idempotency-Key": "k"})
    dee.follow(person(protected=True)), dee.block(person()), person().block(dee)
    dee.edit(bio="secret", display_name="secret")
    dee.post("/v1/users/me/otp", {"password": PASSWORD})
    drain()

    def shown():
        users = [friends[2].get(f"/v1/users/{friend.id}") for friend in friends]
        posts = [friends[2].get(f"/v1/tweets/{tweet}") for tweet in tweets]
        return (
            [(user["follower_count"], user["following_count"]) for user in users],
            [[post[count] for count in COUNTS] for post in posts],
        )

    assert shown() == ([(1, 2), (2, 1), (1, 1)], [[1, 1, 1, 1], [2, 1, 1, 1], [1, 1, 1, 1]])
    leave(dee)
    running.run(pending())
    assert Tweet.objects.filter(LIVE, author_id=dee.id).count() == 7 - 2
    drain()
    assert shown() == ([(0, 1), (1, 0), (0, 0)], [[0, 0, 0, 0], [1, 0, 0, 0], [0, 0, 0, 0]])
    assert viewer_of(int(friends[2].id)).following == frozenset()
    for kind in (Follow, FollowRequest, Block, Mute):
        assert not kind.objects.filter(source_id=dee.id) | kind.objects.filter(target_id=dee.id)
    for kind in (Like, Bookmark, IdempotencyKey, Token):
        assert not kind.objects.filter(user_id=dee.id)
    left = str([*User.objects.filter(id=dee.id).values(), *Tweet.objects.values()])
    assert not [word for word in ("secret", "example.org", "argon2") if word in left]
    assert not User.objects.get(id=dee.id).totpdevice_set.exists()
    everyone = list(User.objects.values_list("id", flat=True))
    assert counts.recount_follows(everyone) == counters.recount_authors(everyone) == 0


def test_the_sweep_erases_what_requests_in_flight_wrote_afterwards(dee, bob):
    tweet = bob.tweet()
    let_in_earlier = viewer_of(int(dee.id))
    leave(dee)
    drain()
    likes.like(let_in_earlier, int(tweet))
    late = posting.post(let_in_earlier, Draft(text="late", reply_to=int(tweet)))
    bob.get(f"/v1/tweets/{late}", status=404)
    User.objects.exclude(sweep_at=None).update(sweep_at=timezone.now())
    deletion.sweep()
    drain()
    assert [bob.get(f"/v1/tweets/{tweet}")[count] for count in COUNTS] == [0, 0, 0, 0]
    assert Tweet.objects.get(id=late).text == ""
    deletion.sweep()
    assert pending() == []
