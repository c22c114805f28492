import re
from datetime import timedelta

import django.test
from django.utils import timezone

from accounts import deletion
from moderation import evidence
from moderation.models import Case, Evidence, Report
from tests.jobs import drain
from tests.media.calls import fetch, upload
from tests.moderation.desk import case_of, report, told


def evidence_links(desk, case_id):
    page = desk.http.get(f"/admin/reports/{case_id}/").text
    return re.findall(r'<img src="(/admin/evidence/[^"]+)"', page)


def content_at(desk, url):
    return b"".join(desk.http.get(url).streaming_content)


def test_the_queue_has_a_row_for_each_target_and_the_most_reported_first(mod, ada, bob, cy):
    once, twice = ada.tweet("reported once"), ada.tweet("reported twice")
    report(bob, tweet_id=once)
    first = report(bob, tweet_id=twice, comment="Again!")
    assert report(bob, tweet_id=twice, comment="Again!") == first
    report(bob, tweet_id=twice, comment="And another thing.")
    report(cy, tweet_id=twice, reason="abuse")
    queue = mod.read("reports/")
    assert "reported twice @ada Abuse Spam 2 " in queue
    assert queue.index("reported twice") < queue.index("reported once @ada Spam 1 ")
    assert "reported once" not in mod.read("reports/", reason="abuse")
    page = mod.read(f"reports/{case_of(twice)}/")
    assert page.count("Again!") == page.count("And another thing.") == 1


def test_a_report_names_only_what_the_reporter_can_see(ada, bob, cy):
    tweet = ada.tweet()
    ada.block(bob)
    report(bob, tweet_id=tweet, status=404)
    assert report(bob, user_id=ada.id)["tweet_id"] is None
    ada.edit(protected=True)
    report(cy, tweet_id=tweet, status=404)
    report(cy, user_id="1", status=404)
    assert Report.objects.count() == 1


def test_a_retweet_stands_for_its_original(ada, bob, cy):
    tweet = ada.tweet()
    bob.retweet(tweet)
    (retweet,) = bob.home()
    filed = report(cy, tweet_id=retweet)
    assert (filed["tweet_id"], filed["user_id"]) == (tweet, ada.id)


def test_a_bad_report_is_told_the_cause(ada, bob, cy):
    tweet = ada.tweet()
    assert report(ada, tweet_id=tweet, status=400)["code"] == "self_target"
    for field, body in [
        ("user_id", {}),
        ("user_id", {"tweet_id": tweet, "user_id": cy.id}),
        ("reason", {"tweet_id": tweet, "reason": "dull"}),
        ("comment", {"tweet_id": tweet, "comment": "x" * 1001}),
    ]:
        assert list(report(bob, status=400, **body)["errors"]) == [field]


def test_reporting_has_a_rate(ada, bob):
    for _ in range(20):
        report(bob, user_id=ada.id)
    assert "20 reports" in report(bob, user_id=ada.id, status=429)["detail"]


def test_a_report_shows_its_thread_and_the_accounts_history(mod, ada, bob, cy):
    mod.on_account(ada, "warn", reason="An earlier warning.")
    question = bob.tweet("the question")
    insult = ada.tweet("the insult", reply_to=question)
    cy.tweet("the rebuke", reply_to=insult)
    report(bob, tweet_id=insult)
    page = mod.read(f"reports/{case_of(insult)}/")
    assert re.search("the question.*the insult.*the rebuke.*An earlier warning", page)


def test_evidence_outlives_the_tweet_and_the_account(mod, ada, bob):
    picture = upload(ada)
    original = b"".join(fetch(picture["url"]).streaming_content)
    tweet = ada.tweet("soon deleted", media_ids=[picture["id"]])
    report(bob, tweet_id=tweet)
    ada.delete(f"/v1/tweets/{tweet}")
    deletion.delete(int(ada.id))
    drain()
    assert "soon deleted" in mod.read("reports/")
    assert "soon deleted" in mod.read(f"reports/{case_of(tweet)}/")
    (url,) = evidence_links(mod, case_of(tweet))
    assert content_at(mod, url) == original
    assert django.test.Client().get(url).status_code == 302
    assert fetch(f"/media/{Evidence.objects.get().files[0]['name']}").status_code == 404
    mod.act(f"reports/{case_of(tweet)}/", "dismiss")
    assert "No report is waiting." in mod.read("reports/")


def test_each_version_of_a_reported_profile_is_kept_once(mod, ada, bob, cy):
    ada.edit(bio="the first bio", avatar_id=upload(ada)["id"])
    report(bob, user_id=ada.id)
    report(cy, user_id=ada.id)
    ada.edit(bio="the second bio", avatar_id=None)
    report(cy, user_id=ada.id, reason="abuse")
    ada.edit(bio="")
    drain()
    page = mod.read(f"reports/{case_of()}/")
    assert page.count("the first bio") == page.count("the second bio") == 1
    (avatar,) = evidence_links(mod, case_of())
    assert content_at(mod, avatar).startswith(b"\xff\xd8")


def test_evidence_expires_once_no_report_or_appeal_needs_it(mod, ada, bob, stored):
    def is_kept_after(days):
        kept_until = timezone.now() + evidence.KEPT_FOR - timedelta(days=days)
        Case.objects.update(evidence_expires_at=kept_until)
        evidence.expire()
        drain()
        has_files = any(name.startswith("evidence/") for name in stored())
        assert has_files == Evidence.objects.exists()
        return has_files

    tweet = ada.tweet(media_ids=[upload(ada)["id"]])
    report(bob, tweet_id=tweet)
    assert is_kept_after(181)
    action = mod.on_tweet(tweet, "take_down")
    assert is_kept_after(179)
    appeal = ada.post("/v1/appeals", {"action_id": action, "text": "Why?"})
    assert is_kept_after(181)
    mod.act(f"appeals/{appeal['id']}/", "deny")
    assert not is_kept_after(181)


def test_a_dismissal_tells_the_reporters_alone_and_undoing_it_reopens(
    mod, ada, bob, cy, monkeypatch
):
    monkeypatch.setattr("moderation.notices._BATCH", 1)
    tweet = ada.tweet("harmless")
    report(bob, tweet_id=tweet)
    report(bob, tweet_id=tweet, reason="other")
    report(cy, tweet_id=tweet)
    dismissal = mod.act(f"reports/{case_of(tweet)}/", "dismiss")
    drain()
    assert [told(each) for each in (ada, bob, cy)] == [[], ["dismiss"], ["dismiss"]]
    assert "No report is open" in mod.bulk("reports", "dismiss", [case_of(tweet)])
    ada.post("/v1/appeals", {"action_id": dismissal, "text": "?"}, status=404)
    appeal = bob.post("/v1/appeals", {"action_id": dismissal, "text": "Look again."})
    mod.act(f"appeals/{appeal['id']}/", "grant")
    assert "harmless @ada Other Spam 2 " in mod.read("reports/")
    assert (told(ada), told(bob)) == ([], ["dismiss", "undo"])
