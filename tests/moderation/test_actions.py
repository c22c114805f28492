import io
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from urllib.parse import urlsplit

import pytest
from django.core.management import call_command
from django.db import IntegrityError, connection
from django.utils import timezone

from accounts import standing
from accounts.models import User
from core.errors import Problem
from moderation import actions, cases
from moderation.models import Action, AuditEntry, Kind
from tests.jobs import drain
from tests.media.calls import statuses, upload
from tests.moderation.desk import case_of, report, told
from tests.transfer import archives


def corrections():
    call_command("recount", stdout=(out := io.StringIO()))
    return int(out.getvalue().split()[1])


def days_suspended(person):
    account = person.get("/v1/users/me/account")
    if account["state"] != "suspended":
        return 0
    until = account["suspended_until"]
    return until and round((datetime.fromisoformat(until) - timezone.now()) / timedelta(days=1))


@pytest.mark.parametrize("action", ["take_down", "suspend"])
def test_hiding_and_its_undo_hold_at_once_on_every_read_path(action, mod, ada, bob, cy):
    bob.follow(ada)
    bob.follow(cy)
    question, picture = bob.tweet(), upload(ada)
    tweet = ada.tweet("@bob zebra #zoo", media_ids=[picture["id"]], reply_to=question)
    page = urlsplit(bob.like(tweet)["url"]).path
    bob.bookmark(tweet)
    cy.retweet(tweet)
    quote = cy.tweet("look", quote_of=tweet)
    drain()
    paths = [
        *(f"/v1/timeline/{each}" for each in ("home", "public", "tag/zoo")),
        *(f"/v1/timeline/user/{each.id}" for each in (ada, cy)),
        *(f"/v1/tweets/{each}" for each in (tweet, quote, f"{question}/thread")),
        *("/v1/bookmarks", f"/v1/users/{bob.id}/likes", "/v1/notifications"),
        *(page, "/@ada", "/tags/zoo"),
        *(f"/v1/search?q=zebra&type={each}" for each in ("latest", "top")),
    ]

    def showing():
        return [path for path in paths if b"zebra" in bob.http.get(path).content]

    assert (showing(), statuses(picture)) == (paths, [200, 200])
    taken = mod.on_tweet(tweet, action, lasts="for good")
    assert (showing(), statuses(picture)) == ([], [404, 404])
    assert mod.http.get(f"/admin{urlsplit(picture['url']).path}").status_code == 200
    drain()
    mod.undo(taken)
    assert (showing(), statuses(picture)) == (paths, [200, 200])


def test_a_tweet_taken_down_before_it_is_delivered_arrives_on_undo(mod, ada, bob):
    bob.follow(ada)
    bob.home()
    tweet = ada.tweet("zebra")
    taken = mod.on_tweet(tweet, "take_down")
    drain()
    mod.undo(taken)
    assert bob.home() == bob.ids("/v1/search", q="zebra") == [tweet]


def test_a_takedown_leaves_the_counts_once_and_ends_the_pin(mod, ada, bob):
    def counts():
        shown = bob.get(f"/v1/tweets/{parent}")
        assert corrections() == 0
        return shown["reply_count"], shown["quote_count"], ada.get("/v1/users/me")["tweet_count"]

    parent = bob.tweet()
    tweet = ada.tweet(reply_to=parent, quote_of=parent)
    ada.edit(pinned_tweet_id=tweet)
    first, second = mod.on_tweet(tweet, "take_down"), mod.on_tweet(tweet, "take_down")
    assert counts() == (0, 0, 0)
    assert ada.get("/v1/users/me")["pinned_tweet_id"] is None
    ada.patch("/v1/users/me", {"pinned_tweet_id": tweet}, status=400)
    mod.undo(first)
    assert counts() == (0, 0, 0)
    mod.undo(second)
    assert counts() == (1, 1, 1)
    third = mod.on_tweet(tweet, "take_down")
    ada.delete(f"/v1/tweets/{tweet}")
    assert counts() == (0, 0, 0)
    mod.undo(third)
    assert counts() == (0, 0, 0)
    bob.get(f"/v1/tweets/{tweet}", status=404)


def test_undoing_and_repeating_an_import_does_not_undo_a_takedown(mod, ada):
    archive = archives.archive(archives.tweet(1, "bad"), archives.tweet(2, "good"))
    job = archives.bring(ada, archive)
    (bad,) = (each["id"] for each in archives.timeline(ada) if each["text"] == "bad")
    mod.on_tweet(bad, "take_down")
    archives.undo(ada, job)
    assert (ada.get("/v1/users/me")["tweet_count"], corrections()) == (0, 0)
    archives.bring(ada, archive)
    assert archives.texts(ada) == ["good"]


def test_the_longest_suspension_that_stands_is_the_one_that_holds(mod, ada):
    month = mod.on_account(ada, "suspend", lasts="30 days")
    day = mod.on_account(ada, "suspend", lasts="1 day")
    assert days_suspended(ada) == 30
    for_good = mod.on_account(ada, "suspend", lasts="for good")
    assert days_suspended(ada) is None
    for undone, left in [(for_good, 30), (month, 1), (day, 0)]:
        mod.undo(undone)
        assert days_suspended(ada) == left


def test_a_suspension_that_has_been_served_does_not_come_back(mod, ada):
    served = mod.on_account(ada, "suspend", lasts="1 day")
    Action.objects.filter(id=served).update(until=timezone.now())
    User.objects.filter(id=ada.id).update(suspended_until=timezone.now())
    standing.end_suspensions()
    mod.undo(mod.on_account(ada, "suspend", lasts="7 days"))
    assert days_suspended(ada) == 0


def test_undoing_a_sensitive_mark_leaves_the_authors_own(mod, ada, stranger):
    for own in (False, True):
        tweet = ada.tweet(sensitive=own)
        marked = mod.on_tweet(tweet, "mark_sensitive")
        assert stranger.get(f"/v1/tweets/{tweet}")["sensitive"]
        mod.undo(marked)
        assert stranger.get(f"/v1/tweets/{tweet}")["sensitive"] == own


def test_a_limit_holds_until_the_last_is_undone(mod, ada, bob):
    def reach():
        found = bob.ids("/v1/search", q="zebra") + bob.ids("/v1/timeline/public")
        return len(found) + len(bob.all("/v1/notifications"))

    ada.tweet("@bob zebra")
    drain()
    first, second = mod.on_account(ada, "limit"), mod.on_account(ada, "limit")
    mod.undo(second)
    assert reach() == 0
    mod.undo(first)
    assert reach() == 3


def test_a_badge_vouches_for_one_name(mod, ada):
    mod.on_account(ada, "verify")
    mod.undo(mod.on_account(ada, "verify"))
    assert ada.get("/v1/users/me")["verified"]
    ada.edit(username="countess")
    again = mod.on_account(ada, "verify")
    assert ada.get("/v1/users/me")["verified"]
    mod.undo(again)
    assert not ada.get("/v1/users/me")["verified"]


def test_an_action_needs_a_reason_and_is_told_and_logged(mod, ada):
    assert "Give a reason." in mod.submit(f"accounts/{ada.id}/", action="warn", reason=" ")
    assert "Say for how long." in mod.submit(f"accounts/{ada.id}/", action="suspend", reason="x")
    warning = mod.on_account(ada, "warn", reason="Be kind.")
    (notification,) = ada.all("/v1/notifications")
    assert notification["action"] == {"id": warning, "kind": "warn", "reason": "Be kind."}
    mod.undo(warning)
    assert "undone already" in mod.submit(f"actions/{warning}/", action="undo", reason="Again.")
    assert told(ada) == ["warn", "undo"]
    assert "mona" not in ada.send("get", "/v1/notices").text
    log = mod.read("audit-log/", q="ada")
    assert "@mona Warn @ada Be kind." in log
    assert log.count("@mona Undo: Warn @ada A mistake.") == 1


@pytest.mark.parametrize(
    "statement",
    ["UPDATE {} SET reason = 'x'", "DELETE FROM {}", "TRUNCATE {}"],
)
def test_not_even_sql_changes_the_audit_log(statement, mod):
    with pytest.raises(IntegrityError, match="append-only"), connection.cursor() as cursor:
        cursor.execute(statement.format(AuditEntry._meta.db_table))


def test_bulk_actions_ask_for_a_reason_and_suspend_each_account_once(mod, ada, bob, cy):
    tweets = [ada.tweet(), ada.tweet(), cy.tweet()]
    for tweet in tweets:
        report(bob, tweet_id=tweet)
    ids = [case_of(tweet) for tweet in tweets]
    asked = mod.submit("reports/", action="suspend", _selected_action=ids, index=0)
    assert "Length of suspension" in asked
    assert not Action.objects.exists()
    said = mod.bulk("reports", "suspend", ids, lasts="3 days")
    assert "done for 3 of 3" in said
    assert "No report is waiting." in said
    assert days_suspended(ada) == days_suspended(cy) == 3
    mod.bulk("actions", "undo", [each["action_id"] for each in ada.all("/v1/notices")][:1])
    assert (days_suspended(ada), days_suspended(cy)) == (0, 3)


def test_a_suspended_person_reads_the_notice_and_appeals_once(mod, ada, bob):
    tweet = ada.tweet()
    action = mod.on_tweet(tweet, "suspend", reason="Threats.", lasts="7 days")
    (notice,) = ada.all("/v1/notices")
    assert [notice[each] for each in ("action_id", "reason", "tweet_id", "appeal")] == [
        *(action, "Threats.", tweet, None)
    ]
    body = {"action_id": action, "text": "It was a quotation."}
    bob.post("/v1/appeals", body, status=404)
    appeal = ada.post("/v1/appeals", body, status=201)
    assert "It was a quotation." in mod.read("appeals/")
    mod.act(f"appeals/{appeal['id']}/", "deny", "It was not.")
    assert "decided already" in mod.bulk("appeals", "grant", [appeal["id"]])
    ada.post("/v1/appeals", body, status=409)
    answered = ada.all("/v1/notices")[0]["appeal"]
    assert (answered["state"], answered["answer"]) == ("denied", "It was not.")
    assert days_suspended(ada) == 7


def test_undoing_grants_the_appeal_and_ends_the_right_to_one(mod, ada):
    appealed, other = mod.on_account(ada, "limit"), mod.on_account(ada, "warn")
    ada.post("/v1/appeals", {"action_id": appealed, "text": "Please."})
    mod.bulk("actions", "undo", [appealed, other])
    assert ada.all("/v1/notices", limit=1)[1]["appeal"]["state"] == "granted"
    assert "No appeal is waiting." in mod.read("appeals/")
    ada.post("/v1/appeals", {"action_id": other, "text": "Please."}, status=409)


def test_moderators_who_race_leave_the_counts_right(mod, ada, bob):
    tweet = ada.tweet(reply_to=bob.tweet())
    moderator = mod.user

    def take_down_and_undo_the_oldest(_):
        try:
            actions.take(moderator, cases.about(int(ada.id), int(tweet)), Kind.TAKE_DOWN, "No.")
            actions.undo(moderator, Action.objects.earliest("id"), "Yes.")
        except Problem:
            return "refused"
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        outcomes = list(pool.map(take_down_and_undo_the_oldest, range(4)))
    assert outcomes.count("refused") == 4 - Action.objects.exclude(undone_at=None).count()
    assert (ada.get("/v1/users/me")["tweet_count"], corrections()) == (0, 0)
