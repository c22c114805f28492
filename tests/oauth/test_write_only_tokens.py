"""The answer to a write shows a token that may not read nothing that the public cannot see."""

import pytest

from accounts.auth import tokens
from tests.api.routes.polls_and_scheduling import LATER
from tests.client import Client

ON_ANOTHERS = [
    *(("post", f"/api/v1/statuses/{{}}/{verb}") for verb in ("unfavourite", "favourite")),
    *(("post", f"/api/v1/statuses/{{}}/{verb}") for verb in ("unbookmark", "bookmark")),
    *(("post", f"/api/v1/statuses/{{}}/{verb}") for verb in ("unreblog", "unpin")),
    *(("delete", f"/v1/tweets/{{}}/{what}") for what in ("like", "retweet", "bookmark")),
    *(("post", f"/v1/tweets/{{}}/{what}") for what in ("like", "bookmark")),
]
ON_ONES_OWN = [
    ("patch", "/v1/tweets/{}"),
    ("post", "/api/v1/statuses/{}/pin"),
    ("put", "/api/v1/statuses/{}/interaction_policy"),
    ("delete", "/api/v1/statuses/{}"),
]


def reads(person, scopes, calls, tweet):
    client = Client(tokens.issue(int(person.id), scopes=scopes))
    answers = [client.send(method, path.format(tweet), {}) for method, path in calls]
    assert {answer.status_code for answer in answers} == {200}
    return {b"secret" in answer.content for answer in answers}


@pytest.mark.parametrize("scopes", [["write"], ["write", "read:statuses"]])
@pytest.mark.parametrize("hidden_by", ["lock", "audience", "quote", None])
def test_a_write_is_no_way_to_read(ada, bob, cy, scopes, hidden_by):
    bob.follow(ada), ada.follow(cy), bob.follow(cy)
    if hidden_by == "quote":
        tweet = ada.tweet(quote_of=cy.tweet("secret"))
        cy.edit(protected=True)
    else:
        tweet = ada.tweet("secret", visibility="followers" if hidden_by == "audience" else None)
        ada.edit(protected=hidden_by == "lock")
    expected = {hidden_by is None or "read:statuses" in scopes}
    assert reads(bob, scopes, ON_ANOTHERS, tweet) == expected
    assert reads(ada, scopes, ON_ONES_OWN, tweet) == expected


@pytest.mark.parametrize("path", ["/v1/tweets/{}/vote", "/api/v1/polls/{}/votes"])
def test_a_vote_is_no_way_to_read(ada, bob, path):
    poll = {"options": ["secret", "other"], "expires_in": 300}
    tweet = ada.tweet("@bob secret", visibility="mentioned", poll=poll)
    client = Client(tokens.issue(int(bob.id), scopes=["write"]))
    assert "secret" not in str(client.post(path.format(tweet), {"choices": [0]}))
    assert bob.get(f"/v1/tweets/{tweet}")["poll"]["own_votes"] == [0]


@pytest.mark.parametrize("scopes", [["write"], ["write", "read:statuses"]])
def test_rescheduling_is_no_way_to_read(ada, scopes):
    poll = {"options": ["secret", "other"], "expires_in": 300}
    made = ada.post("/v1/scheduled-tweets", {"text": "secret", "poll": poll, **LATER})
    calls = [("patch", "/v1/scheduled-tweets/{}"), ("put", "/api/v1/scheduled_statuses/{}")]
    assert reads(ada, scopes, calls, made["id"]) == {"read:statuses" in scopes}
