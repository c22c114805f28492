import pytest

from accounts.preferences import lists
from tests.jobs import drain
from tests.timelines.history import past
from timelines import windows


def make(owner, *members, **fields):
    list_id = owner.post("/v1/lists", {"title": "Friends", **fields}, status=201)["id"]
    for member in members:
        owner.post(f"/v1/lists/{list_id}/members/{member.id}")
    return list_id


def shown(owner, list_id):
    """The timeline, on which both APIs must agree, paged either way."""
    ids, path = owner.ids(f"/v1/timeline/list/{list_id}", limit=3), f"timelines/list/{list_id}"
    assert ids == owner.app.down(path, limit=3) == owner.app.up(path, limit=3)
    return ids


def test_a_list_is_paged_past_its_members_windows_and_polled(ada, bob, cy, person, monkeypatch):
    monkeypatch.setattr(windows, "CAP", 3)
    older = past([bob, cy] * 5)
    list_id = make(ada)
    assert shown(ada, list_id) == []
    for member in (bob, cy, cy):
        found = ada.post(f"/v1/lists/{list_id}/members/{member.id}")
    assert found["member_count"] == 2
    assert shown(ada, list_id) == older
    since = ada.get(f"/v1/timeline/list/{list_id}")["poll_cursor"]
    new, _ = cy.tweet(), person().tweet()
    assert ada.ids(f"/v1/timeline/list/{list_id}", since=since) == [new]
    ada.delete(f"/v1/lists/{list_id}/members/{bob.id}")
    assert shown(ada, list_id) == [new, *older[::2]]
    cy.edit(protected=True)
    assert shown(ada, list_id) == []
    ada.delete(f"/v1/lists/{list_id}")
    ada.get(f"/v1/timeline/list/{list_id}", status=404)


@pytest.mark.parametrize(
    ("policy", "also"), [("none", []), ("list", ["member"]), ("followed", ["followed"])]
)
def test_the_replies_policy_says_which_replies_show(ada, bob, cy, person, policy, also):
    ada.follow(followed := person())
    answered = {"me": ada, "itself": bob, "member": cy, "followed": followed, "other": person()}
    replies = {bob.tweet(reply_to=who.tweet()): name for name, who in answered.items()}
    list_id = make(ada, bob, cy)
    ada.app.put(f"lists/{list_id}", {"replies_policy": policy})
    assert {replies[i] for i in shown(ada, list_id) if i in replies} == {"me", "itself", *also}


def test_an_exclusive_list_takes_its_members_out_of_home(ada, bob):
    ada.follow(bob)
    own, theirs = ada.tweet(), bob.tweet()
    drain()
    list_id = make(ada, ada, bob, exclusive=True)
    assert (ada.home(), shown(ada, list_id)) == ([own], [theirs, own])
    ada.patch(f"/v1/lists/{list_id}", {"exclusive": False})
    assert ada.home() == [theirs, own]


def test_apps_add_only_the_followed_and_ending_a_follow_removes_them(ada, bob, cy):
    made = ada.app.post("lists", {"title": "Friends"})
    assert (made["replies_policy"], made["exclusive"]) == ("list", False)
    path, both = f"lists/{made['id']}/accounts", {"account_ids": [bob.id, cy.id]}
    ada.follow(bob)
    ada.app.post(path, both, status=404)
    assert ada.app.ids(path) == []
    cy.edit(protected=True), ada.follow(cy)
    ada.app.post(path, both), ada.app.post(path, both, status=422)
    assert ada.app.ids(path, limit=0) == [cy.id, bob.id]
    assert ada.app.get(f"accounts/{bob.id}/lists") == ada.app.get("lists") == [made]
    bob.tweet()
    assert shown(ada, made["id"])
    bob.block(ada), bob.unblock(ada), cy.post(f"/v1/follow-requests/{ada.id}/reject")
    assert ada.app.ids(path) == shown(ada, made["id"]) == []


def test_limits_and_bad_input(ada, bob, cy, monkeypatch):
    monkeypatch.setattr(lists, "MAX_LISTS", 1)
    monkeypatch.setattr(lists, "MAX_MEMBERS", 1)
    for bad in ({}, {"title": "\u200b"}, {"title": "x" * 257}, {"title": "x", "replies_policy": 1}):
        ada.app.post("lists", bad, status=422), ada.post("/v1/lists", bad, status=400)
    list_id = make(ada, bob)
    assert "at most 1 lists" in ada.post("/v1/lists", {"title": "x"}, status=400)["detail"]
    assert "at most 1 " in ada.post(f"/v1/lists/{list_id}/members/{cy.id}", status=400)["detail"]
    assert [each["member_count"] for each in ada.all("/v1/lists")] == [1]
