from dataclasses import replace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.cache import viewer_of
from accounts.models import User
from core.errors import Problem
from core.paging.bounds import Bounds
from idgen import next_id
from notifications import inbox
from notifications.models import Inbox, Notification, Type
from tests.jobs import drain
from tests.notifications.reading import PATH, delivered, listed, moderate

HIDINGS = {
    "muted": lambda me, actor: me.mute(actor),
    "blocked": lambda me, actor: me.block(actor),
    "blocking": lambda me, actor: actor.block(me),
    "inactive": lambda me, actor: moderate(actor, state="suspended"),
    "limited": lambda me, actor: moderate(actor, limited=True),
}


def engage(actor, me):
    tweet = me.tweet()
    actor.like(tweet)
    actor.retweet(tweet)
    actor.tweet(reply_to=tweet)
    actor.follow(me)


def followed_by_many(who, count, **fields):
    """Writes the notifications alone, and returns their ids, newest first."""
    ids = [next_id() for _ in range(count)]
    User.objects.bulk_create(User(id=i, username=f"u{i}", **fields) for i in ids)
    Notification.objects.bulk_create(
        Notification(id=i, recipient_id=who.id, actor_id=i, type=Type.FOLLOW) for i in ids
    )
    Inbox.objects.update_or_create(user_id=who.id, defaults={"newest_id": ids[-1]})
    return ids[::-1]


@pytest.mark.parametrize("how", HIDINGS)
def test_hiding_an_actor_holds_on_the_next_request(ada, bob, how):
    engage(bob, ada)
    assert len(delivered(ada)) == 4
    HIDINGS[how](ada, bob)
    assert listed(ada) == []


def test_unmuting_brings_back_the_old_but_not_what_came_meanwhile(ada, bob):
    before = bob.tweet("@ada")
    drain()
    ada.mute(bob)
    engage(bob, ada)
    drain()
    ada.unmute(bob)
    bob.follow(ada)
    assert delivered(ada) == [("mention", "bob", before)]


def test_a_limited_account_notifies_its_followers(ada, bob):
    moderate(bob, limited=True)
    ada.follow(bob)
    engage(bob, ada)
    assert len(delivered(ada)) == 4


def test_of_a_protected_stranger_you_learn_only_that_they_follow_you(ada, bob):
    engage(bob, ada)
    drain()
    bob.edit(protected=True)
    bob.tweet("@ada")
    assert delivered(ada) == [("follow", "bob", None)]


def test_types_filter_the_list_and_the_count(ada, bob):
    engage(bob, ada)
    assert [n[0] for n in delivered(ada, types="like, follow", limit=1)] == ["follow", "like"]
    assert [n[0] for n in listed(ada, types=["reply", "like", "like"])] == ["reply", "like"]
    assert listed(ada, types="quote") == []
    assert len(listed(ada, types="")) == 4


def test_bad_requests_are_refused(ada, stranger):
    assert "follow_request" in ada.get(PATH, types="like,\0", status=400)["errors"]["types"][0]
    assert ada.get(PATH, cursor="abc", status=400)["code"] == "invalid_cursor"
    assert "up_to" in ada.post(f"{PATH}/read", {"up_to": 5}, status=400)["errors"]
    stranger.get(PATH, status=401)
    stranger.post(f"{PATH}/read", status=401)


def test_marking_read_neither_goes_back_nor_runs_ahead(ada, bob, cy):
    assert ada.post(f"{PATH}/read") == {"unread_count": 0}
    bob.follow(ada)
    ada.follow(bob)
    drain()
    assert ada.post(f"{PATH}/read", {"up_to": "0"}) == {"unread_count": 1}
    assert ada.post(f"{PATH}/read", {"up_to": str(2**63 - 1)}) == {"unread_count": 0}
    assert ada.post(f"{PATH}/read", {"up_to": "1"}) == {"unread_count": 0}
    cy.follow(ada)
    drain()
    assert [n["read"] for n in ada.all(PATH)] == [False, True]
    assert bob.get(PATH)["unread_count"] == 1


def test_unread_are_counted_up_to_a_thousand_in_a_fixed_number_of_queries(ada):
    ids = followed_by_many(ada, 1100)
    ada.get(PATH)
    with CaptureQueriesContext(connection) as queries:
        assert ada.get(PATH)["unread_count"] == 1000
    assert len(queries) == 4
    assert ada.post(f"{PATH}/read", {"up_to": str(ids[999])}) == {"unread_count": 999}


def test_a_long_run_of_hidden_ones_gives_short_pages_that_lead_on(ada, monkeypatch):
    monkeypatch.setattr(inbox, "BUDGET", replace(inbox.BUDGET, refill_size=5))
    (wanted,) = followed_by_many(ada, 1)
    followed_by_many(ada, 70, state="suspended")
    assert [[int(n["id"]) for n in page["data"]] for page in ada.pages(PATH)] == [[], [wanted]]


def test_id_bounds_page_both_ways(ada):
    ids = followed_by_many(ada, 6)

    def between(types=inbox.ALL_TYPES, **bounds):
        found = inbox.page(viewer_of(int(ada.id)), Bounds(limit=2, **bounds), types)
        return [each.id for each in found.items], found.next

    assert between(below=ids[0]) == (ids[1:3], ids[2])
    assert between(above=ids[5]) == (ids[:2], ids[1])
    assert between(above=ids[5], from_oldest=True) == ([ids[4], ids[3]], ids[3])
    assert between(above=ids[3], below=ids[1]) == ([ids[2]], None)
    assert between(types=inbox.ALL_TYPES - {Type.FOLLOW}) == between(types=()) == ([], None)


def test_only_its_recipient_gets_or_dismisses_one_and_it_stays_away(ada, bob):
    me, other = viewer_of(int(ada.id)), viewer_of(int(bob.id))
    bob.follow(ada)
    drain()
    (notification_id,) = map(int, ada.ids(PATH))
    for action in (inbox.get, inbox.dismiss):
        with pytest.raises(Problem, match="no such notification"):
            action(other, notification_id)
    assert inbox.get(me, notification_id).actor.username == "bob"
    inbox.dismiss(me, notification_id)
    for action in (bob.unfollow, bob.follow):
        action(ada)
        assert delivered(ada) == []


def test_clearing_leaves_only_what_comes_after(ada, bob, cy):
    engage(bob, ada)
    drain()
    inbox.clear(viewer_of(int(ada.id)))
    bob.follow(ada)
    cy.follow(ada)
    assert delivered(ada) == [("follow", "cy", None)]
