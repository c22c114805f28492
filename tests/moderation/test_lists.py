"""The admin's lists and front page: what they cost, and what they make of odd input."""

import html
import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from accounts.models import State, User
from moderation import blocked_terms, signups, stats
from moderation.admin.base import BaseAdmin
from moderation.models import Appeal, Case
from outbox.models import Job
from tests.jobs import drain
from tests.media.calls import upload
from tests.moderation.desk import case_of, report

LISTS = [
    *("reports/", "appeals/", "sign-ups/", "accounts/", "tweets/", "invites/", "block-lists/"),
    *("actions/", "audit-log/", "parked-jobs/"),
]


def fill(root, person, number, tweet):
    """One more row for each list, and for each part of a target's page."""
    someone = person()
    reply = someone.tweet(reply_to=tweet)
    action = root.on_tweet(reply, "warn")
    someone.post("/v1/appeals", {"action_id": action, "text": "Why?"})
    report(root.person, tweet_id=reply)
    root.on_tweet(tweet, "warn")
    report(someone, tweet_id=tweet)
    User.objects.create(username=f"waiting{number}", state=State.PENDING)
    signups.invite(root.user, uses=1, lasts=None, note="")
    blocked_terms.block(root.user, kind="word", lines=[f"word{number}"])
    Job.objects.create(event={}, parked_at=timezone.now())


def statements(desk, path):
    with CaptureQueriesContext(connection) as queries:
        desk.read(path)
    return [each["sql"] for each in queries]


def test_no_page_makes_a_query_for_each_row_or_counts_a_table(root, ada, person):
    tweet = ada.tweet(media_ids=[upload(ada)["id"]])
    fill(root, person, 0, tweet)
    pages = ["", *LISTS, f"reports/{case_of(tweet)}/", f"accounts/{ada.id}/"]
    pages += [f"tweets/{tweet}/", f"appeals/{Appeal.objects.get().id}/"]
    before = {path: len(statements(root, path)) for path in pages}
    for number in range(1, 4):
        fill(root, person, number, tweet)
    after = {path: statements(root, path) for path in pages}
    assert {path: len(each) for path, each in after.items()} == before
    assert {path: before[path] for path in LISTS} == dict.fromkeys(LISTS, 5)
    assert max(before.values()) <= 14
    counts = [sql for each in after.values() for sql in each if "COUNT(" in sql.upper()]
    assert len(counts) == 4
    assert all("LIMIT 1001" in sql for sql in counts)


@pytest.mark.parametrize("path", ["tweets/", "reports/", "tweets/?q=@ada"])
def test_paging_reaches_each_row_once(path, mod, ada, bob, monkeypatch):
    monkeypatch.setattr(BaseAdmin, "list_per_page", 2)
    for number in range(5):
        report(bob, tweet_id=ada.tweet(f"number{number}"))
    seen, url = [], f"/admin/{path}"
    while url:
        page = mod.http.get(url).text
        seen += re.findall(r'class="excerpt">number(\d)', page)
        link = re.search(r'href="([^"]+)" rel="next"', page)
        url = link and f"/admin/{path.partition('?')[0]}{html.unescape(link[1])}"
    assert sorted(seen) == list("01234")


def test_tweets_and_accounts_are_found_as_a_moderator_would_look(mod, ada, bob):
    wanted = ada.post("/v1/tweets", {"text": "a zebra"})
    bob.tweet("a heron")
    drain()
    for typed in (wanted["url"], wanted["id"], "@ADA", "zebra"):
        found = mod.read("tweets/", q=typed)
        assert ("a zebra" in found, "a heron" in found) == (True, False)
    mod.on_tweet(wanted["id"], "take_down")
    assert "a heron" not in mod.read("tweets/", state="taken down")
    mod.on_account(ada, "suspend", lasts="1 day")
    for query in ({"q": "@ada"}, {"q": ada.id}, {"standing": "suspended"}):
        found = mod.read("accounts/", **query)
        assert ("@ada" in found, "@bob" in found) == (True, False)
    assert "@bob" in mod.read("accounts/", q="bo")


def test_odd_input_is_never_a_server_error(root, ada):
    odd = ["", "\0", "-1", "9" * 30, "9" * 5000, "'%", "٣", "@", "http://[/t/" + "z" * 11]
    for path in LISTS:
        for value in odd:
            for name in ("q", "p", "o", "state"):
                assert root.http.get(f"/admin/{path}", {name: value}).status_code < 500
    for value in odd:
        root.bulk("accounts", "warn", [value], reason=value)
        root.submit(f"accounts/{ada.id}/", action=value, reason=value, lasts=value)
        root.submit("invites/add/", uses=value, days=value, note=value)
        root.submit("block-lists/add/", kind="domain", terms=value)
    for path in ("accounts/{}/", "evidence/{}/0", "media/{}"):
        assert root.http.get(f"/admin/{path.format('9' * 30)}").status_code in (302, 404)
    assert not Case.objects.exists()


def test_the_front_page_counts_each_row_once(mod, ada, bob, monkeypatch):
    monkeypatch.setattr(stats, "SETTLE_MS", -1)
    monkeypatch.setattr(stats, "ROWS_A_RUN", 2)
    for _ in range(5):
        tweet = ada.tweet()
    report(bob, tweet_id=tweet)
    Job.objects.update(created_at=timezone.now() - timedelta(seconds=90))
    for _ in range(4):
        stats.take()
    assert re.search(r"Fan-out lag 9\d\.\d s now", mod.read(""))
    drain()
    stats.take()
    page = mod.read("")
    for figure in ("1 Open reports", "Reports 1 in 14", "Sign-ups 3 in 14", "Tweets 5 in 24"):
        assert figure in page
    assert re.search(r"Fan-out lag 0\.0 s now.* Peak: 9\d\.\d s", page)
