from decimal import Decimal
from urllib.parse import parse_qs, urlsplit

import pytest

from notifications.models import Notification
from tests.jobs import drain
from tests.mastodon.apps import links

V2 = "/api/v2/notifications"


def summary(answer):
    return [(g["type"], g["notifications_count"]) for g in answer["notification_groups"]]


@pytest.fixture
def fans(ada, person):
    """Ten like a tweet. After the third comes a mention, and at the end two follow."""
    tweet, people = ada.tweet(), [person() for _ in range(10)]
    for count, each in enumerate(people, 1):
        each.like(tweet)
        if count == 3:
            each.tweet("@ada hi")
        drain()
    people[0].follow(ada), people[1].follow(ada), drain()
    return people


def test_likes_and_follows_are_grouped(ada, fans):
    answer = ada.app.get(V2)
    assert summary(answer) == [("follow", 2), ("favourite", 10), ("mention", 1)]
    likes = answer["notification_groups"][1]
    assert likes["sample_account_ids"] == [each.id for each in fans[:1:-1]]
    assert (len(answer["accounts"]), len(answer["statuses"])) == (10, 2)
    assert {n["group_key"] for n in ada.app.get("notifications", types="favourite")} == {
        likes["group_key"]
    }
    slim = ada.app.get(V2, expand_accounts="partial_avatars")
    assert (len(slim["accounts"]), len(slim["partial_accounts"])) == (3, 7)
    assert len(summary(ada.app.get(V2, grouped_types="follow"))) == 12
    assert summary(ada.app.get(V2, account_id=fans[0].id)) == [("follow", 1), ("favourite", 1)]
    ada.mute(fans[9])
    path = f"{V2}/{likes['group_key']}"
    assert summary(ada.app.get(path)) == [("favourite", 9)]
    assert ada.app.down(f"{path}/accounts", limit=4) == [each.id for each in fans[8::-1]]
    fans[0].app.get(path, status=404), fans[0].app.post(f"{path}/dismiss")
    assert len(summary(ada.app.get(V2))) == 3
    ada.app.post(f"{path}/dismiss")
    assert summary(ada.app.get(V2)) == [("follow", 2), ("mention", 1)]
    for bad in ("x", "ungrouped-" + "9" * 19, "like-1-99999", "like-0-1"):
        ada.app.get(f"{V2}/{bad}", status=404)


@pytest.mark.parametrize(("rel", "start"), [("next", {}), ("prev", {"min_id": 0})])
def test_pages_cover_every_notification_once(ada, fans, rel, start):
    ids, covered, query = ada.app.ids("notifications"), [], {"limit": 1, **start}
    while query:
        response = ada.app.send("get", V2, **query)
        for group in response.json()["notification_groups"]:
            covered += [i for i in ids if group["page_min_id"] <= i <= group["page_max_id"]]
        query = parse_qs(urlsplit(links(response).get(rel, "")).query)
    assert sorted(covered) == sorted(ids)


def test_unread_counts_follow_the_marker(ada, fans):
    def counts(**query):
        paths = ("notifications/unread_count", f"{V2}/unread_count")
        return [ada.app.get(path, **query)["count"] for path in paths]

    assert (counts(), counts(limit=2), counts(exclude_types="follow")) == ([13, 3], [2, 2], [11, 2])
    ada.app.post("markers", {"notifications": {"last_read_id": ada.app.ids("notifications")[2]}})
    assert counts() == [2, 1]


@pytest.mark.parametrize("printed_lower", [True, False])
def test_a_marker_that_javascript_has_rounded_means_the_newest(ada, bob, printed_lower):
    def printed(number):
        return int(Decimal(repr(float(number))))

    bob.follow(ada), drain()
    drawn = Notification.objects.get().id
    nearby = (each for each in range(drawn - 10_000, drawn) if printed(each) != each)
    newest = next(each for each in nearby if (printed(each) < each) == printed_lower)
    Notification.objects.update(id=newest)
    saved = ada.app.post("markers", {"notifications": {"last_read_id": str(printed(newest))}})
    assert saved["notifications"]["last_read_id"] == ada.app.ids("notifications")[0]
    assert ada.app.get(f"{V2}/unread_count") == {"count": 0}
