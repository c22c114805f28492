import threading
from concurrent.futures import ThreadPoolExecutor

from django.db import connections

from notifications import delivery
from notifications.models import Type
from tests.jobs import drain

PATH = "/v1/notifications"


def test_a_poll_gives_what_is_new_over_all_its_pages(ada, bob):
    bob.tweet("@ada old"), drain()
    since = ada.get(PATH)["poll_cursor"]
    assert ada.get(PATH, since=since)["data"] == []
    for text in "abc":
        bob.tweet(f"@ada {text}"), drain()
    first = ada.get(PATH, since=since, limit=2)
    rest = ada.get(PATH, cursor=first["next_cursor"])
    assert [each["tweet"]["text"][-1] for each in first["data"] + rest["data"]] == list("cba")
    assert ada.get(PATH, since=first["poll_cursor"])["data"] == []
    ada.get(PATH, since=ada.get("/v1/timeline/home")["poll_cursor"], status=400)


def test_a_poll_skips_no_notification_that_commits_late(ada, bob, cy):
    written, may_commit = threading.Event(), threading.Event()

    def deliver(actor):
        try:
            with delivery.locked(int(ada.id)) as recipient:
                recipient.give(Type.FOLLOW, int(actor.id))
                written.set()
                assert actor is cy or may_commit.wait(10)
        finally:
            connections.close_all()

    with ThreadPoolExecutor(2) as pool:
        slow = pool.submit(deliver, bob)
        assert written.wait(10)
        quick = pool.submit(deliver, cy)
        during = ada.get(PATH)
        may_commit.set()
        slow.result(), quick.result()
    seen = during["data"] + ada.all(PATH, since=during["poll_cursor"])
    assert sorted(each["actor"]["username"] for each in seen) == ["bob", "cy"]
