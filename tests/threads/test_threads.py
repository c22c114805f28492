import random

import pytest

from accounts.cache import ANONYMOUS
from core.paging.cursors import encode
from core.paging.scan import Budget
from tests.threads.trees import chain, outline, plant, thread
from tweets.store import reply_tree
from tweets.threads import placeholders, reading


def test_a_thread_has_its_ancestors_and_only_its_own_descendants(ada, bob, stranger):
    root = ada.tweet()
    parent = bob.tweet(reply_to=root)
    focus = ada.tweet(reply_to=parent)
    first = bob.tweet(reply_to=focus)
    sibling = bob.tweet(reply_to=parent)
    second = bob.tweet(reply_to=focus)
    nested = ada.tweet(reply_to=first)
    page = stranger.get(thread(focus))
    assert [t["id"] for t in page["ancestors"]] == [root, parent]
    assert [t["id"] for t in page["data"]] == [first, second, nested]
    assert page["next_cursor"] is None
    assert stranger.ids(thread(root), limit=2) == [parent, focus, first, sibling, second, nested]


def test_a_lone_tweet_has_an_empty_thread(ada):
    assert ada.get(thread(ada.tweet())) == {"ancestors": [], "data": [], "next_cursor": None}


def test_a_retweet_stands_for_its_original(ada, bob):
    root = ada.tweet()
    reply = ada.tweet(reply_to=root)
    bob.retweet(root)
    (retweet,) = bob.ids(f"/v1/timeline/user/{bob.id}")
    assert bob.ids(thread(retweet)) == [reply]


@pytest.mark.parametrize("how", ["delete", "block", "protect"])
def test_a_hidden_tweet_leaves_a_placeholder_only_where_it_joins(ada, bob, cy, how):
    root = ada.tweet()
    joint, leaf = bob.tweet("secret", reply_to=root), bob.tweet("secret", reply_to=root)
    below = ada.tweet(reply_to=joint)
    assert cy.ids(thread(root)) == [joint, leaf, below]
    if how == "delete":
        bob.delete(f"/v1/tweets/{joint}")
        bob.delete(f"/v1/tweets/{leaf}")
    elif how == "block":
        bob.block(cy)
    else:
        bob.edit(protected=True)
    gone = {"id": joint, "reply_to": root, "unavailable": True}
    assert cy.all(thread(root), limit=1) == [gone, cy.get(f"/v1/tweets/{below}")]
    assert cy.get(thread(below))["ancestors"][1] == gone
    cy.get(thread(joint), status=404)


def test_a_deleted_root_is_still_an_ancestor(ada):
    plant(ada, chain(2), deleted={1})
    assert ada.get(thread(2))["ancestors"] == [{"id": "1", "reply_to": None, "unavailable": True}]


def test_a_mute_hides_nothing_in_a_thread(ada, bob):
    plant(ada, chain(2), by={2: bob})
    ada.mute(bob)
    assert outline(ada.all(thread(1))) == [2]


def test_a_reply_made_while_paging_cannot_arrive_without_its_parent(ada, bob, stranger):
    plant(ada, {2: 1, 3: 1, 4: 1}, by={2: bob})
    ada.follow(bob)
    bob.edit(protected=True)
    first = stranger.get(thread(1), limit=1)
    late = int(ada.tweet(reply_to="2"))
    second = stranger.get(thread(1), cursor=first["next_cursor"])
    assert outline(first["data"] + second["data"]) == [3, 4]
    assert outline(stranger.all(thread(1))) == [-2, 3, 4, late]


def test_the_way_up_goes_on_through_hidden_tweets(ada):
    plant(ada, chain(250), deleted=range(2, 250))
    seen, next_id = [], "250"
    while next_id:
        ancestors = ada.get(thread(next_id))["ancestors"]
        seen, next_id = outline(ancestors) + seen, ancestors[0]["reply_to"]
    # The two that are missing were asked for by id.
    assert seen == [1, *(-i for i in range(2, 250) if i not in (48, 149))]
    ada.get(thread(150), status=404)


def test_bad_requests_are_refused(ada):
    plant(ada, chain(5))
    cursor = ada.get(thread(1), limit=1)["next_cursor"]
    assert ada.get(thread(2), cursor=cursor, status=400)["code"] == "invalid_cursor"
    assert ada.get(thread("x"), status=400)["code"] == "invalid_id"
    ada.get(thread(99), status=404)
    assert ada.get(thread(1), cursor=encode("thread:1", *[2**63 - 1] * 3))["data"] == []


def test_context_gives_hundreds_of_descendants_at_once(ada):
    plant(ada, chain(700))
    context = ada.http.get("/api/v1/statuses/3/context").json()
    assert [int(status["id"]) for status in context["ancestors"]] == [1, 2]
    assert [int(status["id"]) for status in context["descendants"]] == list(range(4, 504))


@pytest.mark.parametrize("seed", range(8))
def test_pages_add_up_to_the_definition_however_tight_the_budgets(ada, person, monkeypatch, seed):
    dice = random.Random(seed)
    for name in ("SMALL_SUBTREE", "BATCH_SIZE", "CLIMB_STEPS"):
        monkeypatch.setattr(reply_tree, name, dice.randint(2, 12))
    monkeypatch.setattr(reading, "BUDGET", Budget(dice.randint(0, 5), 3, max_refills=1))
    monkeypatch.setattr(placeholders, "SHALLOW_SEARCH", 1)
    monkeypatch.setattr(placeholders, "DEEP_SEARCH", 60)
    parents = {i: dice.randint(max(1, i - dice.choice([1, 3, 60])), i - 1) for i in range(2, 61)}
    hidden = dice.sample(range(5, 61), 36)
    private = dict.fromkeys(hidden[18:], person(protected=True))
    plant(ada, parents, deleted=hidden[:18], by=private)

    def above(i):
        return [parents[i], *above(parents[i])] if i in parents else []

    joints = {up for i in parents if i not in hidden for up in above(i)}
    for focus in range(1, 5):
        below = [i for i in parents if focus in above(i)]
        expected = [-i if i in hidden else i for i in below if i not in hidden or i in joints]
        found, start, limit = [], None, dice.randint(1, 6)
        while True:
            page = reading.Reader(ANONYMOUS, focus).read(limit, start)
            assert len(page.descendants) <= limit
            for entry in page.descendants:
                found.append(
                    -entry.id if isinstance(entry, reading.Placeholder) else entry.tweet.id
                )
            if page.next is None:
                break
            start = page.next
        assert found == expected
