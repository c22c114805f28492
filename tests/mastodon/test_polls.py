"""Polls, on both APIs."""

from datetime import timedelta
from functools import partial

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from accounts import deletion
from blocklist import terms
from moderation.models import Evidence
from notifications import polls as notices
from tests.jobs import drain
from tests.races.together import together
from tests.transfer import archives
from tweets.models import PollEnding, PollTally, PollVote, Tweet
from tweets.polls import lifetime

POLL = {"options": ["tea", "<coffee>", "water"], "expires_in": 600}


def vote(who, tweet, *choices, status=200):
    return who.post(f"/v1/tweets/{tweet}/vote", {"choices": choices}, status=status)


def counts(who, tweet):
    poll = who.get(f"/v1/tweets/{tweet}")["poll"]
    return [option["vote_count"] for option in poll["options"]], poll["voter_count"]


@pytest.fixture
def end_polls(monkeypatch):
    def end():
        PollEnding.objects.update(due_at=timezone.now() - timedelta(seconds=1))
        later = timezone.now() + timedelta(hours=1)
        monkeypatch.setattr(
            "tweets.polls.definition.timezone", type("", (), {"now": lambda: later})
        )
        lifetime.end_due()
        drain()

    return end


def test_each_person_votes_once_and_sees_only_their_own_vote(ada, bob, cy):
    tweet = ada.tweet(poll=POLL)
    bob.retweet(tweet)
    assert vote(bob, tweet, 1)["poll"]["own_votes"] == [1]
    assert vote(bob, tweet, 1)["poll"]["voter_count"] == 1
    assert "already" in vote(bob, tweet, 0, status=409)["detail"]
    for who, choices in ((cy, (0, 1)), (cy, (3,)), (cy, ()), (ada, (0,))):
        assert "choices" in vote(who, tweet, *choices, status=400)["errors"]
    vote(cy, ada.tweet(), 0, status=404)
    assert bob.get("/v1/timeline/home")["data"][0]["retweet_of"]["poll"]["own_votes"] == [1]
    assert cy.get(f"/v1/tweets/{tweet}")["poll"]["own_votes"] == []
    assert counts(cy, tweet) == ([0, 1, 0], 1)
    page = cy.http.get(cy.get(f"/v1/tweets/{tweet}")["url"]).text
    assert all(part in page for part in ("&lt;coffee&gt;", "100%", "1 voter "))
    with CaptureQueriesContext(connection) as queries:
        bob.get("/v1/timeline/home")
    assert not [each for each in queries if "poll" in each["sql"]]


def test_an_app_posts_a_poll_and_votes(ada, bob):
    form = {"poll[options][]": ["a", "b", "c"], "poll[expires_in]": 300, "poll[multiple]": "true"}
    poll = ada.app.post("statuses", {"status": "?", **form}, encoding="form")["poll"]
    path = f"polls/{poll['id']}"
    assert (poll["voted"], bob.app.get(path)["voted"]) == (True, False)
    voted = bob.app.post(f"{path}/votes", {"choices": [2, "0"]})
    assert (voted["own_votes"], voted["votes_count"], voted["voters_count"]) == ([0, 2], 2, 1)
    for again in ([0, 2], [1], ["-1"]):
        bob.app.post(f"{path}/votes", {"choices": again}, status=422)


def test_the_advertised_limits_are_the_true_ones(ada):
    terms.term("word", "zebra").save()
    limits = ada.app.get("/api/v2/instance")["configuration"]["polls"]
    most, longest = limits["max_options"], limits["max_characters_per_option"]
    for good, bad in (
        ({"options": list("abcdefgh")[:most]}, {"options": list("abcdefgh")[: most + 1]}),
        ({"options": ["a", "👩‍💻" * longest]}, {"options": ["a", "b" * (longest + 1)]}),
        ({"expires_in": limits["min_expiration"]}, {"expires_in": limits["min_expiration"] - 1}),
        ({"expires_in": limits["max_expiration"]}, {"expires_in": limits["max_expiration"] + 1}),
        ({}, {"options": ["a"]}),
        ({}, {"options": ["a", " a"]}),
        ({}, {"options": ["a", "\u200b"]}),
        ({}, {"options": ["a", "a zebra"]}),
    ):
        ada.app.toot(poll=POLL | good)
        assert "poll" in ada.app.toot(poll=POLL | bad, expect=422)["details"]
        ada.post("/v1/tweets", {"text": "?", "poll": POLL | bad}, status=400)


def test_racing_votes_count_once_each(ada, person):
    tweet, voters = ada.tweet(poll=POLL), [person() for _ in range(4)]
    path = f"/v1/tweets/{tweet}/vote"
    answers = together(
        [partial(each.send, "post", path, {"choices": [n]}) for each in voters for n in (0, 1)]
    )
    assert sorted(answer.status_code for answer in answers) == [200] * 4 + [409] * 4
    by_option, voter_count = counts(ada, tweet)
    assert sum(by_option) == voter_count == 4


def test_the_end_shows_totals_and_tells_everyone_once(ada, person, end_polls, monkeypatch):
    monkeypatch.setattr(notices, "BATCH", 2)
    tweet = ada.tweet(poll=POLL | {"hide_totals": True})
    *voters, late = (person() for _ in range(4))
    for each in voters:
        vote(each, tweet, 2)
    assert counts(ada, tweet) == ([None] * 3, 3)
    lifetime.end_due(), drain()
    assert ada.app.get("notifications") == []
    end_polls(), end_polls()
    assert counts(ada, tweet) == ([0, 0, 3], 3)
    assert "ended" in vote(late, tweet, 0, status=409)["detail"]
    for each in (ada, *voters):
        (notice,) = each.app.get("notifications")
        assert (notice["type"], notice["status"]["poll"]["expired"]) == ("poll", True)
    assert late.app.get("notifications") == []


def test_deleting_a_voter_or_the_tweet_leaves_only_the_evidence(ada, bob, cy):
    tweet = ada.tweet(poll=POLL)
    vote(bob, tweet, 0), vote(cy, tweet, 1)
    cy.post("/v1/reports", {"tweet_id": tweet, "reason": "spam"})
    deletion.delete(int(bob.id)), drain()
    assert counts(ada, tweet) == ([0, 1, 0], 1)
    ada.delete(f"/v1/tweets/{tweet}"), drain()
    assert Tweet.objects.get().poll is None
    assert not any(model.objects.exists() for model in (PollVote, PollTally, PollEnding))
    assert Evidence.objects.get().content["poll"] == POLL["options"]


def test_an_imported_poll_keeps_its_totals_and_has_ended(ada, bob, cy):
    vote(cy, ada.tweet(poll=POLL), 1)
    archives.bring(bob, archives.take(ada))
    (moved,) = archives.timeline(bob)
    assert (counts(bob, moved["id"]), moved["poll"]["expired"]) == (([0, 1, 0], 1), True)
    vote(cy, moved["id"], 0, status=409)


def test_a_filter_matches_the_options(ada, bob):
    tweet = ada.tweet(poll=POLL)
    body = {"title": "Drinks", "context": ["home"], "keywords_attributes": [{"keyword": "water"}]}
    bob.app.post("/api/v2/filters", body)
    (match,) = bob.app.get(f"statuses/{tweet}")["filtered"]
    assert match["keyword_matches"] == ["water"]
