"""Suggestions and the directory."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts import standing, users
from community.models import StaffPick

UPDATE = "accounts/update_credentials"


def suggested(client):
    found = client.get("/v1/suggestions")["data"]
    return [(each["username"], each["source"], each["followed_by_count"]) for each in found]


def listed(client, **query):
    return [each["username"] for each in client.all("/v1/directory", **query)]


def test_staff_picks_come_first_and_then_the_most_followed_by_ones_follows(
    ada, bob, cy, person, mod
):
    one, both, _ = person("one"), person("both"), person("picked")
    ada.follow(bob), ada.follow(cy), bob.follow(cy), bob.follow(ada)
    bob.follow(both), cy.follow(both), cy.follow(one)
    mod.submit("staff-picks/add/", username="@Picked")
    expected = [("picked", "staff", 0), ("both", "follows", 2), ("one", "follows", 1)]
    assert suggested(ada) == expected
    found = ada.app.get("/api/v2/suggestions", limit=2)
    assert [each["sources"] for each in found] == [["featured"], ["friends_of_friends"]]
    assert ada.app.ids("suggestions", offset=1) == [both.id, one.id]
    mod.bulk("staff-picks", "remove", [StaffPick.objects.get().id])
    assert suggested(ada) == expected[1:]


HIDING = {
    "blocked": lambda viewer, other: viewer.block(other),
    "blocking": lambda viewer, other: other.block(viewer),
    "muted": lambda viewer, other: viewer.mute(other),
    "limited": lambda viewer, other: users.update(int(other.id), limited=True),
    "suspended": lambda viewer, other: standing.suspend(int(other.id)),
    "undiscoverable": lambda viewer, other: other.edit(discoverable=False),
}
KNOWN = {
    "followed": lambda viewer, other: viewer.follow(other),
    "asked": lambda viewer, other: (other.edit(protected=True), viewer.follow(other)),
    "dismissed": lambda viewer, other: viewer.delete(f"/v1/suggestions/{other.id}"),
    "dismissed in an app": lambda viewer, other: viewer.app.delete(f"suggestions/{other.id}"),
}


@pytest.mark.parametrize("why", HIDING | KNOWN)
def test_who_is_not_offered(ada, bob, cy, person, why):
    picked = person("picked")
    StaffPick.objects.create(user_id=picked.id)
    ada.follow(bob), bob.follow(cy), cy.edit(in_directory=True)
    assert len(suggested(ada)) == 2
    for other in (cy, picked):
        (HIDING | KNOWN)[why](ada, other)
    assert suggested(ada) == []
    assert listed(ada) == ([] if why in HIDING else ["cy"])
    assert ada.app.ids("directory") == ([] if why in HIDING else [cy.id])


def test_the_follows_of_a_suspended_or_unfollowed_account_are_not_revealed(ada, bob, cy):
    bob.follow(cy), bob.edit(protected=True), ada.follow(bob)
    assert suggested(ada) == []
    bob.post(f"/v1/follow-requests/{ada.id}/accept")
    assert suggested(ada) == [("cy", "follows", 1)]
    standing.suspend(int(bob.id))
    assert suggested(ada) == []


def test_more_follows_take_no_more_queries(ada, bob, person):
    def queries():
        suggested(ada)
        with CaptureQueriesContext(connection) as made:
            suggested(ada)
        return len(made)

    ada.follow(bob), bob.follow(person())
    few = queries()
    for _ in range(5):
        ada.follow(friend := person()), friend.follow(person())
    assert queries() == few


def test_a_pick_must_be_an_account_that_can_be_suggested(person, mod):
    person("shy", discoverable=False)
    assert "No account has this name" in mod.submit("staff-picks/add/", username="nobody")
    assert "asked not to be found" in mod.submit("staff-picks/add/", username="shy")
    assert not StaffPick.objects.exists()


def test_the_directory_has_only_those_who_ask(ada, bob, cy, stranger, anyone):
    assert listed(stranger) == anyone.get("directory") == []
    ada.edit(in_directory=True), bob.app.patch(UPDATE, {"discoverable": True})
    cy.edit(bio="Here.", discoverable=True), cy.app.patch(UPDATE, {"note": "Still here."})
    assert listed(stranger, limit=1) == ["bob", "ada"]
    assert [each.get("/v1/users/me/account")["in_directory"] for each in (ada, cy)] == [True, False]
    ada.edit(in_directory=False), bob.app.patch(UPDATE, {"discoverable": False})
    bob.edit(discoverable=True)
    assert listed(stranger) == []


def test_apps_order_the_directory_by_public_activity_or_by_age(ada, bob, cy, person, anyone):
    for each in (ada, bob, cy):
        each.edit(in_directory=True)
    ada.tweet(), bob.tweet("@ada", visibility="mentioned"), person().tweet()
    assert anyone.ids("directory") == [ada.id, cy.id, bob.id]
    assert anyone.ids("directory", order="new", offset=1, limit=1) == [bob.id]
    assert anyone.ids("directory", offset=10**18) == []
    anyone.get("directory", order="best", status=422)
