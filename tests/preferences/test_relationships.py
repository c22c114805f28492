from django.utils import timezone

from accounts import expiry
from accounts.models import Mute, User
from accounts.preferences import conversations
from notifications import subscribers
from outbox.models import Job
from tests.jobs import drain
from tests.media.calls import upload


def notified(reader):
    drain()
    return [(each["type"], each["tweet"]["id"]) for each in reader.all("/v1/notifications")]


def relationship(reader, other):
    return reader.app.get("accounts/relationships", id=other.id)[0]


def test_a_timed_mute_ends_on_time_with_no_worker(ada, bob, wait):
    ada.follow(bob)
    tweet = bob.tweet()
    drain()
    ends = ada.mute(bob, body={"duration": 60})["mute_expires_at"]
    assert [each["mute_expires_at"] for each in ada.app.get("mutes")] == [ends]
    assert ada.home() == ada.home() == []
    wait(61)
    assert (ada.home(), ada.ids("/v1/mutes")) == ([tweet], [])
    assert not relationship(ada, bob)["muting"]
    assert ada.app.post(f"accounts/{bob.id}/mute")["muting_notifications"]
    wait(10**6), expiry.purge_expired()
    assert ada.home() == []
    Mute.objects.update(expires_at=timezone.now()), expiry.purge_expired()
    assert not Mute.objects.exists()
    for duration in (-1, 10**12, "soon", 1.5):
        ada.mute(bob, body={"duration": duration}, status=400)
        ada.app.post(f"accounts/{bob.id}/mute", {"duration": duration}, status=422)


def test_quotes_and_grouped_notifications_go_by_a_mutes_terms(ada, bob, cy, wait):
    def seen():
        (status,) = ada.app.get(f"accounts/{ada.id}/statuses")
        (group,) = ada.app.get("/api/v2/notifications")["notification_groups"]
        return status["quote"]["state"], group["notifications_count"]

    tweet = ada.tweet(quote_of=bob.tweet())
    bob.like(tweet), cy.like(tweet), drain()
    assert seen() == ("accepted", 2)
    ada.mute(bob, body={"notifications": False})
    assert seen() == ("muted_account", 2)
    ada.mute(bob, body={"duration": 60})
    assert seen() == ("muted_account", 1)
    wait(61)
    assert seen() == ("accepted", 2)


def test_a_mute_may_let_notifications_through(ada, bob):
    ada.follow(bob)
    found = ada.app.post(f"accounts/{bob.id}/mute", {"notifications": False})
    assert (found["muting"], found["muting_notifications"]) == (True, False)
    tweet = bob.tweet("@ada")
    assert (notified(ada), ada.home()) == ([("mention", tweet)], [])
    ada.mute(bob)
    assert notified(ada) == []


def test_a_muted_conversation_notifies_of_nothing(ada, bob):
    root, other = ada.tweet(), ada.tweet()
    assert ada.app.post(f"statuses/{root}/mute")["muted"]
    reply = bob.tweet(reply_to=root)
    bob.like(root), bob.like(other)
    assert notified(ada) == [("like", other)]
    assert [reader.get(f"/v1/tweets/{reply}")["muted"] for reader in (ada, bob)] == [True, False]
    assert not ada.delete(f"/v1/tweets/{reply}/mute")["muted"]
    later = bob.tweet(reply_to=root)
    assert notified(ada) == [("reply", later), ("like", other)]


def test_the_oldest_muted_conversation_makes_room(ada, monkeypatch):
    monkeypatch.setattr(conversations, "MAX_MUTED", 2)
    paths = [f"/v1/tweets/{ada.tweet()}" for _ in range(3)]
    for path in paths:
        ada.post(f"{path}/mute")
    assert [ada.get(path)["muted"] for path in paths] == [False, True, True]


def test_a_follows_options_outlast_its_request_and_end_with_it(ada, bob, cy):
    bob.edit(protected=True)
    ada.app.post(f"accounts/{bob.id}/follow", {"reblogs": False})
    bob.post(f"/v1/follow-requests/{ada.id}/accept")
    own = bob.tweet()
    bob.retweet(cy.tweet()), drain()
    found = ada.follow(bob, body={"notify": True})
    assert (found["retweets"], found["notify"], ada.home()) == (False, True, [own])
    found = relationship(ada, bob)
    assert (found["showing_reblogs"], found["notifying"]) == (False, True)
    ada.unfollow(bob), bob.edit(protected=False)
    found = ada.follow(bob)
    assert (found["retweets"], found["notify"], len(ada.home())) == (True, False, 2)


def test_the_default_options_leave_an_account_without_preferences(ada, bob):
    ada.app.post(f"accounts/{bob.id}/follow", {"reblogs": True, "notify": False})
    bob.tweet(), ada.unfollow(bob)
    assert User.objects.get(id=ada.id).preferences_version == 0
    assert not Job.objects.filter(handler__contains="subscribers")


def test_subscribers_hear_of_each_post_once_in_batches(ada, bob, cy, person, monkeypatch):
    monkeypatch.setattr(subscribers, "SUBSCRIBERS_A_JOB", 2)
    fans = [ada, person(), person()]
    for fan in fans:
        fan.follow(bob, body={"notify": True})
    cy.follow(bob), bob.edit(protected=True)
    (asking := person()).follow(bob, body={"notify": True})
    first = bob.tweet("@ada")
    drain()
    second, others = bob.tweet(reply_to=first), cy.tweet()
    bob.tweet(reply_to=others), bob.retweet(others), bob.tweet("@cy", visibility="mentioned")
    assert notified(ada) == [("post", second), ("mention", first)]
    assert notified(fans[2]) == [("post", second), ("post", first)]
    assert [each["type"] for each in fans[1].app.get("notifications")] == ["status"] * 2
    bob.post(f"/v1/follow-requests/{asking.id}/accept")
    assert notified(asking) == []


def test_a_note_is_its_writers_alone(ada, bob):
    assert ada.app.post(f"accounts/{bob.id}/note", {"comment": "Owes £5"})["note"] == "Owes £5"
    assert ada.get(f"/v1/users/{bob.id}/relationship")["note"] == "Owes £5"
    assert relationship(bob, ada)["note"] == ""
    ada.app.post(f"accounts/{bob.id}/note", {"comment": "x" * 2001}, status=422)
    assert ada.post(f"/v1/users/{bob.id}/note", {"note": ""})["note"] == ""


def test_a_user_timeline_can_be_narrowed(ada, bob):
    other = bob.tweet()
    plain, reply = ada.tweet(), ada.tweet(reply_to=other)
    picture = ada.tweet(media_ids=[upload(ada)["id"]])
    ada.retweet(other)
    path = f"/v1/timeline/user/{ada.id}"
    retweet = ada.ids(path)[0]
    assert ada.ids(path, replies="false", limit=1) == [retweet, picture, plain]
    assert ada.ids(path, retweets="false", media="false") == [picture, reply, plain]
    assert ada.ids(path, media="true") == [picture]
    ada.get(path, media="maybe", status=400)


def test_a_follow_may_be_for_some_languages_only(ada, bob):
    path = f"accounts/{bob.id}/follow"
    assert ada.app.post(path, {"languages": ["PT", "en-GB"]})["languages"] == ["en", "pt"]
    wanted = [bob.tweet(language="pt-BR"), bob.tweet()][::-1]
    other = bob.tweet(language="fr")
    drain()
    assert ada.home() == wanted
    ada.app.post(path, {"languages": ["French"]}, status=422)
    ada.app.post(path, {"languages": []})
    assert ada.home() == [other, *wanted]
