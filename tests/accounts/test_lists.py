import pytest


def names(client, owner, which, **query):
    return [user["username"] for user in client.all(f"/v1/users/{owner.id}/{which}", **query)]


def test_followers_come_by_when_they_followed(ada, person, stranger):
    fans = [person() for _ in range(5)]
    order = [fans[i] for i in (2, 0, 4, 1, 3)]
    for fan in order:
        fan.follow(ada)
    assert names(stranger, ada, "followers", limit=2) == [fan.name for fan in reversed(order)]


def test_the_set_queries(ada, bob, cy, person):
    dee = person("dee")
    for follower, followee in [(ada, bob), (bob, ada), (ada, cy), (dee, ada), (cy, dee)]:
        follower.follow(followee)
    assert names(cy, ada, "following") == ["cy", "bob"]
    assert names(cy, ada, "mutuals") == ["bob"]
    assert names(cy, ada, "not-following-back") == ["cy"]
    assert names(cy, ada, "followers-you-know") == ["dee"]
    assert names(bob, ada, "followers-you-know") == []


def test_a_list_leaves_out_those_across_a_block(ada, bob, cy):
    bob.follow(ada)
    bob.block(cy)
    assert (names(cy, ada, "followers"), names(ada, ada, "followers")) == ([], ["bob"])


@pytest.mark.parametrize(
    "which",
    ["followers", "following", "mutuals", "not-following-back", "followers-you-know", "likes"],
)
def test_a_protected_accounts_lists_are_for_its_followers(ada, bob, cy, which):
    bob.follow(ada)
    ada.edit(protected=True)
    bob.get(f"/v1/users/{ada.id}/{which}", status=200)
    cy.get(f"/v1/users/{ada.id}/{which}", status=404)


def test_a_profile_is_found_in_any_case_and_shows_edits_at_once(ada, stranger):
    assert stranger.get("/v1/users/by/ADA")["id"] == ada.id
    ada.edit(display_name="<b>Ada</b>", bio="Counts things.")
    shown = stranger.get(f"/v1/users/{ada.id}")
    assert (shown["display_name"], shown["bio"]) == ("<b>Ada</b>", "Counts things.")
    stranger.get("/v1/users/by/nobody", status=404)
