import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

from accounts import deletion
from accounts.models import Follow
from idgen import IdUnavailable, next_id
from notifications import delivery, erasing
from notifications.models import Inbox, Notification
from notifications.rules import Action
from outbox import subscriptions
from outbox.models import Job
from tests.jobs import drain
from tests.notifications.reading import PATH, delivered, listed
from tweets.models import Tweet


def take_jobs():
    """The waiting notification jobs, as functions that a test may run as it likes."""
    jobs = Job.objects.filter(handler__startswith="notifications.").order_by("id")
    restored = [subscriptions.restore(job.handler, job.event) for job in jobs]
    jobs.delete()
    return [lambda each=each, event=event: each.handler(event) for each, event in restored]


def test_each_action_notifies_newest_first(ada, bob):
    tweet = ada.tweet()
    mention, reply = bob.tweet("hi @ADA and @ada"), bob.tweet(reply_to=tweet)
    quote = bob.tweet(quote_of=tweet)
    bob.retweet(tweet)
    bob.like(tweet)
    bob.follow(ada)
    assert delivered(ada, limit=2) == [
        ("follow", "bob", None),
        ("like", "bob", tweet),
        ("retweet", "bob", tweet),
        ("quote", "bob", quote),
        ("reply", "bob", reply),
        ("mention", "bob", mention),
    ]
    assert listed(bob) == []


def test_one_tweet_notifies_each_account_once(ada, bob, cy, person):
    dee, hers, his = person("dee"), ada.tweet(), bob.tweet()
    tweet = cy.tweet("@ada @bob @cy @dee", reply_to=hers, quote_of=his)
    assert delivered(ada) == [("reply", "cy", tweet)]
    assert listed(bob) == [("quote", "cy", tweet)]
    assert listed(dee) == [("mention", "cy", tweet)]
    both = cy.tweet(reply_to=his, quote_of=his)
    assert delivered(bob) == [("reply", "cy", both), ("quote", "cy", tweet)]


def test_your_own_actions_and_imported_tweets_notify_nobody(ada, bob):
    tweet = ada.tweet("@ada")
    ada.tweet(reply_to=tweet, quote_of=tweet)
    ada.like(tweet)
    ada.retweet(tweet)
    bob.tweet("@ada", reply_to=tweet)
    bob.retweet(tweet)
    Tweet.objects.filter(author_id=bob.id).update(imported=True)
    assert delivered(ada) == []


@pytest.mark.parametrize("action", ["like", "retweet", "follow", "request"])
def test_undoing_withdraws_and_redoing_does_not_ring_again(ada, bob, action):
    target = ada.tweet() if action in ("like", "retweet") else ada
    if action == "request":
        ada.edit(protected=True)
        action = "follow"
    do, undo = getattr(bob, action), getattr(bob, f"un{action}")
    do(target)
    assert len(delivered(ada)) == 1
    ada.post(f"{PATH}/read")
    before = ada.get(PATH)
    undo(target)
    assert delivered(ada) == []
    for _ in range(2):
        do(target)
        drain()
        assert ada.get(PATH) == before


def test_an_accepted_request_becomes_a_follow_without_ringing(ada, bob, cy):
    ada.edit(protected=True)
    bob.follow(ada)
    cy.follow(ada)
    assert delivered(ada) == [("follow_request", "cy", None), ("follow_request", "bob", None)]
    ada.post(f"{PATH}/read")
    ada.post(f"/v1/follow-requests/{bob.id}/accept")
    ada.post(f"/v1/follow-requests/{cy.id}/reject")
    assert delivered(ada) == [("follow", "bob", None)]
    assert ada.get(PATH)["unread_count"] == 0


def test_an_imported_follow_is_not_announced_by_a_later_mute(ada, bob):
    Follow.objects.create(source_id=bob.id, target_id=ada.id)
    bob.mute(ada)
    assert delivered(ada) == []


def test_deleting_a_tweet_takes_all_about_it_away(ada, bob, cy, monkeypatch):
    monkeypatch.setattr(erasing, "BATCH_SIZE", 1)
    tweet = ada.tweet("@bob")
    bob.like(tweet)
    cy.retweet(tweet)
    drain()
    ada.delete(f"/v1/tweets/{tweet}")
    assert listed(ada) == listed(bob) == []
    drain()
    assert not Notification.objects.exists()


@pytest.mark.parametrize("workers", [1, 6])
def test_jobs_may_run_twice_out_of_order_and_at_once(ada, bob, cy, workers):
    tweet = ada.tweet()
    for who in (bob, cy, bob):
        for action, target in (("like", tweet), ("retweet", tweet), ("follow", ada)):
            getattr(who, action)(target)
            getattr(cy, f"un{action}")(target)
    reply = bob.tweet("@ada", reply_to=tweet)
    cy.delete(f"/v1/tweets/{cy.tweet('@ada')}")
    jobs = take_jobs() * 3
    random.Random(workers).shuffle(jobs)

    def run(share):
        try:
            for job in share:
                job()
        finally:
            connection.close()

    with ThreadPoolExecutor(workers) as pool:
        list(pool.map(run, [jobs[i::workers] for i in range(workers)]))
    assert sorted(listed(ada)) == [
        ("follow", "bob", None),
        ("like", "bob", tweet),
        ("reply", "bob", reply),
        ("retweet", "bob", tweet),
    ]


def test_what_is_delivered_late_comes_on_top_and_unread(ada, bob, cy):
    tweet = ada.tweet()
    bob.like(tweet)
    late = take_jobs()
    cy.like(tweet)
    drain()
    (seen,) = ada.ids(PATH)
    for job in late:
        job()
    assert ada.post(f"{PATH}/read", {"up_to": seen}) == {"unread_count": 1}
    assert [(n["actor"]["id"], n["read"]) for n in ada.all(PATH)] == [
        (bob.id, False),
        (cy.id, True),
    ]


def test_ids_rise_even_after_a_server_whose_clock_is_ahead(ada):
    action, ahead = Action(1, "warn", ""), next_id() + (200 << 22)
    Inbox.objects.create(user_id=ada.id, newest_id=ahead)
    assert delivery.notify_of_moderation(int(ada.id), action) > ahead
    Inbox.objects.update(newest_id=ahead + (60_000 << 22))
    with pytest.raises(IdUnavailable):
        delivery.notify_of_moderation(int(ada.id), action)


def test_a_moderation_notice_commits_with_its_action(ada):
    with transaction.atomic():
        delivery.notify_of_moderation(int(ada.id), Action(1, "warn", "Rolled back"))
        transaction.set_rollback(True)
    with transaction.atomic():
        delivery.notify_of_moderation(int(ada.id), Action(2**62 + 1, "limit", "Spam"))
    assert listed(ada) == [("moderation", None, None)]
    (notice,) = ada.all(PATH)
    assert notice["action"] == {"id": str(2**62 + 1), "kind": "limit", "reason": "Spam"}


def test_erasing_an_account_removes_all_to_and_from_it_and_no_more(ada, bob, cy, monkeypatch):
    for source, target in ((ada, bob), (ada, cy), (bob, ada), (bob, cy)):
        source.follow(target)
    jobs = take_jobs()
    for job in jobs:
        job()
    monkeypatch.setattr(erasing, "BATCH_SIZE", 1)
    deletion.delete(int(ada.id))
    drain()
    assert not Inbox.objects.filter(user_id=ada.id).exists()
    for job in jobs:
        job()
    delivery.notify_of_moderation(int(ada.id), Action(1, "warn", "Too late"))
    assert not Inbox.objects.filter(user_id=ada.id).exists()
    assert Notification.objects.count() == 1
    assert listed(cy) == [("follow", "bob", None)]
