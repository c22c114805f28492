from accounts import deletion
from tests.jobs import drain
from timelines.models import Marker


def kinds(who, **query):
    return [each["type"] for each in who.app.get("notifications", **query)]


def test_each_kind_has_mastodons_name_and_can_be_picked(ada, bob, cy):
    tweet = ada.tweet()
    for act in (
        lambda: cy.follow(ada),
        lambda: bob.like(tweet),
        lambda: bob.retweet(tweet),
        lambda: bob.tweet(reply_to=tweet),
        lambda: bob.tweet(quote_of=tweet),
        lambda: bob.tweet("@ada"),
    ):
        act()
        drain()
    found = ada.app.get("notifications")
    assert kinds(ada) == ["mention", "quote", "mention", "reblog", "favourite", "follow"]
    assert [each["status"]["id"] for each in found[3:5]] == [tweet, tweet]
    assert kinds(ada, **{"types[]": ["follow", "poll"]}) == ["follow"]
    assert kinds(ada, **{"types[]": ["poll"]}) == []
    assert kinds(ada, **{"exclude_types[]": ["mention", "quote", "follow"]}) == [
        "reblog",
        "favourite",
    ]
    assert kinds(ada, account_id=cy.id, limit=1) == ["follow"]
    every = [each["id"] for each in found]
    assert ada.app.down("notifications", limit=2) == ada.app.up("notifications", limit=2) == every
    assert ada.app.ids("notifications", since_id=every[4], limit=2) == every[:2]
    assert ada.app.ids("notifications", min_id=every[4], limit=2) == every[2:4]

    assert ada.app.get(f"notifications/{every[0]}") == found[0]
    ada.app.post(f"notifications/{every[0]}/dismiss")
    assert ada.app.ids("notifications") == every[1:]
    ada.app.post("notifications/clear")
    assert kinds(ada) == []


def test_markers_are_kept_for_each_account_and_mark_notifications_read(ada, bob):
    both = {"timeline[]": ["home", "notifications"]}
    bob.follow(ada)
    drain()
    (notification,) = ada.app.ids("notifications")
    assert ada.app.get("markers", **both) == {}
    ada.app.post("markers", {"home": {"last_read_id": "20"}})
    assert ada.get("/v1/notifications")["unread_count"] == 1
    form = {"home[last_read_id]": "10", "notifications[last_read_id]": notification}
    saved = ada.app.post("markers", form, encoding="form")
    assert (saved["home"]["last_read_id"], saved["home"]["version"]) == ("10", 2)
    assert ada.app.get("markers", **both) == saved
    assert ada.app.get("markers", **{"timeline[]": "home"}) == {"home": saved["home"]}
    assert ada.get("/v1/notifications")["unread_count"] == 0
    assert bob.app.get("markers", **both) == {}

    deletion.delete(int(ada.id))
    drain()
    assert not Marker.objects.exists()
