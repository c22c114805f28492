from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.models import Follow
from tests.jobs import drain
from tests.transfer import archives

POLICY = "/api/v2/notifications/policy"
REQUESTS = "notifications/requests"
LONG_AGO = timezone.now() - timedelta(days=31)


def senders(who, **query):
    drain()
    return {each["account"]["username"] for each in who.app.get("notifications", **query)}


@pytest.mark.parametrize("choice", ["accept", "filter", "drop"])
@pytest.mark.parametrize(
    ("setting", "caught"),
    [
        ("for_not_following", {"fan", "new", "limited", "private"}),
        ("for_not_followers", {"friend", "new", "limited", "private"}),
        ("for_new_accounts", {"new"}),
        ("for_private_mentions", {"private"}),
        ("for_limited_accounts", {"limited"}),
    ],
)
def test_each_setting_catches_whom_it_names(ada, person, setting, caught, choice):
    people = {
        name: person(name, created_at=LONG_AGO, limited=name == "limited")
        for name in ("friend", "fan", "limited", "private")
    } | {"new": person("new")}
    ada.follow(people["friend"])
    Follow.objects.create(source_id=people["fan"].id, target_id=ada.id, created_at=LONG_AGO)
    assert (
        ada.app.patch(POLICY, {"for_limited_accounts": "accept", setting: choice})[setting]
        == choice
    )
    for name, each in people.items():
        each.tweet("@ada", visibility="mentioned" if name == "private" else "public")
    assert senders(ada) == set(people) - (set() if choice == "accept" else caught)
    assert senders(ada, include_filtered=True) == set(people) - (
        caught if choice == "drop" else set()
    )
    waiting = {each["account"]["username"] for each in ada.app.get(REQUESTS)}
    assert waiting == (caught if choice == "filter" else set())
    assert ada.get("/v1/notifications")["unread_count"] == len(senders(ada))


def test_a_request_is_accepted_for_good_or_dismissed(ada, bob, cy):
    ada.app.patch(POLICY, {"for_not_following": "hide"}, status=422)
    assert ada.app.put("notifications/policy", {"filter_not_following": True})[
        "filter_not_following"
    ]
    tweet = ada.tweet()
    said = bob.tweet("@ada hi")
    bob.like(tweet), cy.like(tweet), drain(), cy.unlike(tweet), drain()
    assert ada.app.ids(REQUESTS) == [bob.id]
    cy.like(tweet)
    assert senders(ada) == set()
    summary = ada.app.get(POLICY)["summary"]
    assert summary == {"pending_requests_count": 2, "pending_notifications_count": 3}
    request = ada.app.get(f"{REQUESTS}/{bob.id}")
    assert (request["notifications_count"], request["last_status"]["id"]) == ("2", said)
    (
        ada.app.post(f"{REQUESTS}/{bob.id}/accept"),
        ada.app.post(f"{REQUESTS}/dismiss", {"id": [cy.id]}),
    )
    assert (ada.app.get(REQUESTS), senders(ada, include_filtered=True)) == ([], {"bob"})
    bob.tweet("@ada again"), cy.tweet("@ada again"), drain()
    assert (len(ada.app.get("notifications")), ada.app.ids(REQUESTS)) == (3, [cy.id])


def test_the_policy_moves_with_an_export(ada, bob):
    chosen = ada.app.patch(POLICY, {"for_new_accounts": "drop"})
    archives.bring(bob, archives.take(ada))
    assert bob.app.get(POLICY) == chosen
