import pytest

from accounts import cache
from accounts.graph import edges

NONE = dict.fromkeys(["following", "requested", "followed_by", "blocking", "muting"], False)
NONE |= {"muting_notifications": False, "mute_expires_at": None, "note": ""}
NONE |= {"retweets": False, "notify": False, "languages": []}
FOLLOWING = NONE | {"following": True, "retweets": True}


def counts(person):
    me = person.get("/v1/users/me")
    return me["follower_count"], me["following_count"]


def between(one, other):
    return {k for k, v in one.get(f"/v1/users/{other.id}/relationship").items() if v}


def test_following_and_unfollowing_twice_count_once(ada, bob):
    assert ada.follow(bob) == ada.follow(bob) == FOLLOWING
    assert (counts(ada), counts(bob), between(bob, ada)) == ((0, 1), (1, 0), {"followed_by"})
    assert ada.unfollow(bob) == ada.unfollow(bob) == NONE
    assert counts(ada) == counts(bob) == (0, 0)


def test_a_block_ends_follows_both_ways_and_bars_new_ones(ada, bob):
    ada.follow(bob)
    bob.follow(ada)
    assert ada.block(bob) == ada.block(bob) == NONE | {"blocking": True}
    assert counts(ada) == counts(bob) == (0, 0)
    assert bob.follow(ada, status=403)["code"] == ada.follow(bob, status=403)["code"] == "blocked"
    assert (ada.ids("/v1/blocks"), bob.ids("/v1/blocks")) == ([bob.id], [])
    assert ada.unblock(bob) == NONE
    assert bob.follow(ada)["following"]


def test_a_mute_keeps_the_follow_and_is_not_told(ada, bob):
    ada.follow(bob)
    assert ada.mute(bob) == FOLLOWING | {"muting": True, "muting_notifications": True}
    assert (ada.ids("/v1/mutes"), between(bob, ada)) == ([bob.id], {"followed_by"})
    ada.unmute(bob)
    assert ada.ids("/v1/mutes") == []


def test_a_protected_account_chooses_its_followers(ada, bob, cy):
    ada.edit(protected=True)
    assert bob.follow(ada) == cy.follow(ada) == NONE | {"requested": True, "retweets": True}
    assert (ada.ids("/v1/follow-requests"), counts(ada)) == ([cy.id, bob.id], (0, 0))
    assert ada.post(f"/v1/follow-requests/{bob.id}/accept")["followed_by"]
    assert not ada.post(f"/v1/follow-requests/{cy.id}/reject")["followed_by"]
    assert (between(bob, ada), between(cy, ada)) == ({"following", "retweets"}, set())
    assert (ada.ids("/v1/follow-requests"), counts(ada)) == ([], (1, 0))
    assert bob.follow(ada) == FOLLOWING


@pytest.mark.parametrize("end", [lambda a, b: b.unfollow(a), lambda a, b: a.block(b)])
def test_a_request_that_has_ended_cannot_be_accepted(ada, bob, end):
    ada.edit(protected=True)
    bob.follow(ada)
    end(ada, bob)
    ada.post(f"/v1/follow-requests/{bob.id}/accept", status=404)
    assert counts(ada) == (0, 0)


@pytest.mark.parametrize("action", ["follow", "block", "mute"])
def test_oneself_and_nobody_are_no_targets(ada, action):
    assert ada.post(f"/v1/users/{ada.id}/{action}", status=400)["code"] == "self_target"
    assert ada.post(f"/v1/users/1/{action}", status=404)["code"] == "not_found"


def test_blocks_hold_past_those_that_the_cache_keeps(ada, bob, person, monkeypatch):
    monkeypatch.setattr(cache, "BLOCKS_KEPT", 2)
    others = [person() for _ in range(6)]
    for other in others[:3]:
        other.block(ada)
    for other in others[3:]:
        ada.block(other)
    for other in others:
        ada.get(f"/v1/tweets/{other.tweet()}", status=404)
    ada.get(f"/v1/tweets/{bob.tweet()}", status=200)
    assert len(cache.viewer_of(int(ada.id)).blocks) == 2


def test_mutes_have_a_limit(ada, bob, cy, monkeypatch):
    monkeypatch.setattr(edges, "MUTE_LIMIT", 1)
    assert ada.mute(bob) == ada.mute(bob)
    assert ada.mute(cy, status=403)["code"] == "mute_limit"
    assert ada.ids("/v1/mutes") == [bob.id]
