"""A repeated request says nothing happened, yet mends what a first that died left in the cache."""

from contextlib import contextmanager

import pytest

from accounts.models import User
from moderation import actions, cases
from moderation.models import Kind
from outbox import writing
from outbox.models import Job
from tests.jobs import drain

KEY = {"Idempotency-Key": "once"}


@contextmanager
def dying_after_the_commit(monkeypatch):
    """The write commits, and neither the request nor a worker gets as far as the cache."""
    with monkeypatch.context() as patch:
        patch.setattr(writing, "_run_inline", lambda *args: None)
        yield
    assert Job.objects.all().delete()[0]


def reply(person, tweet):
    person.post("/v1/tweets", {"text": "hm", "reply_to": tweet}, headers=KEY)


def delete_reply(person, tweet):
    person.delete(f"/v1/tweets/{person.reply_id}")


def call(name):
    return lambda person, tweet: getattr(person, name)(tweet)


def post_reply(person, tweet):
    person.reply_id = person.tweet(reply_to=tweet)


@pytest.mark.parametrize(
    ("before", "request_", "field", "expected"),
    [
        pytest.param(None, reply, "reply_count", 1, id="post"),
        pytest.param(post_reply, delete_reply, "reply_count", 0, id="delete"),
        pytest.param(None, call("like"), "liked", True, id="like"),
        pytest.param(call("like"), call("unlike"), "like_count", 0, id="unlike"),
        pytest.param(None, call("retweet"), "retweet_count", 1, id="retweet"),
        pytest.param(call("retweet"), call("unretweet"), "retweeted", False, id="unretweet"),
        pytest.param(None, call("bookmark"), "bookmarked", True, id="bookmark"),
        pytest.param(call("bookmark"), call("unbookmark"), "bookmarked", False, id="unbookmark"),
    ],
)
def test_a_repeat_queues_no_job_and_repairs_the_cache(
    ada, bob, monkeypatch, before, request_, field, expected
):
    tweet = ada.tweet()
    if before:
        before(bob, tweet)
    drain()
    bob.get(f"/v1/tweets/{tweet}")
    with dying_after_the_commit(monkeypatch):
        request_(bob, tweet)
    assert bob.get(f"/v1/tweets/{tweet}")[field] != expected

    request_(bob, tweet)
    assert list(Job.objects.values_list("handler", flat=True)) == []
    assert bob.get(f"/v1/tweets/{tweet}")[field] == expected


@pytest.mark.parametrize("kind", [Kind.TAKE_DOWN, Kind.MARK_SENSITIVE])
def test_a_second_action_on_a_tweet_only_repairs_the_cache(ada, bob, monkeypatch, kind):
    olga = User.objects.create(username="olga", is_staff=True, is_superuser=True)
    tweet = ada.tweet()
    case, path = cases.about(int(ada.id), int(tweet)), f"/v1/tweets/{tweet}"
    drain()
    stale = bob.get(path)
    with dying_after_the_commit(monkeypatch):
        actions.take(olga, case, kind, "First.")
        assert Job.objects.filter(event__type="TweetModerated").count() > 1
    assert bob.get(path) == stale

    actions.take(olga, case, kind, "Second.")
    assert not Job.objects.filter(event__type="TweetModerated").exists()
    if kind == Kind.TAKE_DOWN:
        bob.get(path, status=404)
        assert bob.get(f"/v1/users/{ada.id}")["tweet_count"] == 0
    else:
        assert bob.get(path)["sensitive"] is True
