"""Today's code on the data folder, and on the backup, that a release has filled."""

from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.stack.harness import ROOT, Stack
from tests.stack.observe import own_processes, sql
from tests.upgrade import answers, offers
from tests.upgrade.community import IDEMPOTENT, Community, without_relay
from tests.upgrade.members import PASSWORD, Member

# The base URL keeps links alike on every port. With this threshold, Ada is a celebrity.
SETTINGS = {
    "TWITE_BASE_URL": "http://twite.test",
    "TWITE_RATE_LIMITS": "off",
    "TWITE_CELEBRITY_THRESHOLD": "2",
}


@dataclass
class Stored:
    data_dir: Path
    backup: Path
    community: Community
    offers: dict
    answers: dict
    poll_cursor: str


@pytest.fixture(scope="module")
def stored(release, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    with Stack(command=release.command, env=SETTINGS, data_dir=folder / "data") as stack:
        release.assert_runs(*own_processes(stack))
        community = Community(stack)
        poll_cursor = community.eve.get("/v1/timeline/home")["poll_cursor"]
        with without_relay(stack):
            community.queue_jobs()
            recorded, offered = answers.record(community), offers.of(stack, release.root)
            stack.twite("backup", folder / "backup")
            database = stack.status()["database_url"]
            assert sql(database, "SELECT count(DISTINCT handler) FROM outbox_job") >= 14
            if release.number == 1:  # It left these behind.
                assert all(rows_about(community.gone, database))
    return Stored(stack.data_dir, folder / "backup", community, offered, recorded, poll_cursor)


@pytest.fixture(scope="module", params=["folder", "backup"])
def stack(request, stored):
    """Today's stack, once it has run the jobs that it found."""
    stack = Stack(env=SETTINGS, data_dir=stored.data_dir if request.param == "folder" else None)
    if request.param == "backup":
        stack.twite("restore", stored.backup)
    with stack:
        stored.community.move_to(stack.url)
        stack.drain()
        yield stack


@pytest.fixture
def community(stored, stack):
    return stored.community


def test_every_answer_is_the_same(stored, community):
    links = [link for (_, link), answer in stored.answers.items() if answer["status"] == 200]
    for part in ("cursor=", "max_id=", ".mp4", "/download"):
        assert any(part in link for link in links), part
    assert list(answers.changes(community, stored.answers)) == []


def test_every_released_name_is_offered(stored, stack):
    offered = offers.of(stack, ROOT)
    assert all(stored.offers.values())
    assert [name for kind in offers.KINDS for name in stored.offers[kind] - offered[kind]] == []


def test_the_queued_jobs_have_done_their_work(stored, stack, community):
    dee, eve, late = community.dee, community.eve, community.late_tweet
    assert sql(stack.status()["database_url"], "SELECT array_agg(handler) FROM outbox_job") is None
    assert eve.ids("/v1/timeline/home", since=stored.poll_cursor) == [late]
    assert eve.ids("/v1/search", q="zeppelin") == [late]
    assert notified(eve) == ["follow", "mention", "moderation"]
    assert notified(dee) == ["follow", "like"]
    assert eve.get(f"/v1/media/{community.late_video}")["state"] == "ready"
    assert community.mona.get(f"/v1/imports/{community.late_import}")["imported"]["tweets"] == 1
    assert "eve" in dee.send("GET", f"/v1/exports/{community.late_export}/download").text
    assert community.mona.get("/v1/users/me")["following_count"] == 0  # The leaver is erased.
    assert "/reset-password?key=" in stack.log("worker")


def notified(member):
    return sorted(each["type"] for each in member.all("/v1/notifications"))


def test_deleted_accounts_have_no_notifications_or_inbox_left(stack, community):
    for member in (community.gone, community.leaver):
        assert rows_about(member, stack.status()["database_url"]) == [0, 0]


def rows_about(member, database):
    return [
        sql(database, f"SELECT count(*) FROM {rows}")
        for rows in (
            f"notifications_notification WHERE {member.id} IN (recipient_id, actor_id)",
            f"notifications_inbox WHERE user_id = {member.id}",
        )
    ]


def test_passwords_apps_and_idempotency_keys_still_hold(community):
    stranger = community.stranger
    assert stranger.post("/v1/tokens", {"username": "dee", "password": PASSWORD})["token"]
    assert stranger.post("/oauth/token", community.grant)["scope"] == "read"
    assert community.app.send("POST", "/v1/tweets", {"text": "read only"}).status_code == 403
    assert community.ada.post("/v1/tweets", **IDEMPOTENT)["id"] == community.tweets["once"]


def test_moderators_find_their_work_and_the_block_list_still_refuses(community):
    for page, words in {"reports": "pest", "appeals": "Why?", "actions": "Too much spam."}.items():
        assert words in community.mona.send("GET", f"/admin/{page}/").raise_for_status().text
    for text in ("you cretin", "see https://spam.example/offer"):
        assert community.dee.send("POST", "/v1/tweets", {"text": text}).status_code == 400


def test_a_released_export_can_be_imported(stack, community):
    export = community.ada.send("GET", f"/v1/exports/{community.export}/download").content
    heir = Member.join(stack.url, "heir")
    job = heir.post("/v1/imports", files={"file": export})
    stack.drain()
    assert heir.get(f"/v1/imports/{job['id']}")["state"] == "done"
    assert tweets_of(heir) == tweets_of(community.ada)


def tweets_of(member):
    return [
        (tweet["text"], tweet["created_at"], [each["alt_text"] for each in tweet["media"]])
        for tweet in member.all(f"/v1/timeline/user/{member.id}")
    ]
