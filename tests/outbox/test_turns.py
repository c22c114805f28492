"""Which jobs a post makes, and in what order the relay lets fan-outs go."""

from datetime import timedelta

import pytest
from django.db.models.functions import Now

from accounts.models import User
from outbox import relay, running
from outbox.models import Job
from outbox.subscriptions import EVENTS, FANOUT
from tests import jobs
from tweets.store.rows import LARGE_FAN_OUT


@pytest.fixture
def popular(ada):
    User.objects.filter(id=ada.id).update(follower_count=LARGE_FAN_OUT)
    return ada


def fan_out_of(author):
    author.tweet()
    return Job.objects.filter(queue=FANOUT.name).latest("id").id


def test_large_fan_outs_take_turns_and_small_ones_pass_them(popular, bob):
    first, second, small = fan_out_of(popular), fan_out_of(popular), fan_out_of(bob)
    just_due = Job.objects.filter(id=second)
    Job.objects.filter(id=first).update(due_at=Now() - timedelta(seconds=0.1))
    just_due.update(due_at=Now())
    assert relay.lease(FANOUT) == [[small], [first]]
    just_due.update(due_at=Now())
    assert relay.lease(FANOUT) == []
    running.run([first])
    just_due.update(due_at=Now())
    assert relay.lease(FANOUT) == [[second]]


def test_a_large_fan_out_that_was_lost_does_not_hold_up_the_next(popular):
    lost = fan_out_of(popular)
    assert relay.lease(FANOUT) == [[lost]]
    second = fan_out_of(popular)
    Job.objects.filter(id=second).update(due_at=Now() - timedelta(seconds=0.6))
    assert relay.lease(FANOUT) == [[second]]


def test_the_other_jobs_of_a_popular_author_go_in_one_batch(popular):
    jobs.drain()
    popular.tweet()
    popular.tweet()
    assert [len(batch) for batch in relay.lease(EVENTS)] == [2]


def test_only_a_tweet_that_addresses_somebody_gets_a_job_for_notifications(ada, bob):
    notifying = Job.objects.filter(handler="notifications.handlers.tweet_posted")
    ada.tweet("#tea with @nobody")
    assert not notifying.exists()
    ada.tweet("tea with @bob")
    assert notifying.count() == 1
