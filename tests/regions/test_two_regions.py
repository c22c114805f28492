"""Both regions as real stacks. tests/scale/test_regions.py has the drill, media and promotion."""

import itertools
import os
import signal
import time
from contextlib import closing, contextmanager

import httpx
import pytest
from mastodon import Mastodon

from accounts.models import Delivery
from tests.pages.browsing import Forms
from tests.regions.sites import Regions
from tests.scale.site import UNLIMITED, Member
from tests.stack.harness import wait_for
from tests.streaming.sse import Follower

pytestmark = pytest.mark.alone

HOME = "/v1/timeline/home"
_numbers = itertools.count()


@pytest.fixture(scope="module")
def both():
    with Regions(UNLIMITED | {"TWITE_CELEBRITY_THRESHOLD": "3"}) as regions:
        regions.server_key = regions.first.twite("server_key", "moderation").stdout.strip()
        yield regions


@pytest.fixture
def regions(both):
    both.await_link()
    return both


@pytest.fixture
def author(regions):
    """In the first region."""
    return Member(regions.first.url, f"author{next(_numbers)}")


@pytest.fixture
def reader(regions, author):
    """In the second, with a warm home."""
    return follower(regions, author)


def follower(regions, author):
    member = Member(regions.second.url, f"reader{next(_numbers)}")
    member.post(f"/v1/users/{author.id}/follow")
    member.ids(HOME)
    return member


@contextmanager
def replay_paused(regions):
    regions.replica.ask("SELECT pg_wal_replay_pause()")
    try:
        wait_for(lambda: regions.replica.ask("SELECT pg_get_wal_replay_pause_state() = 'paused'"))
        yield
    finally:
        regions.replica.ask("SELECT pg_wal_replay_resume()")


def test_warm_and_cold_homes_cross_no_link(regions, author, reader):
    tweets = [author.tweet(text) for text in ("one", "two")]
    reader.comes_to_see(HOME, tweets)
    regions.drain()
    regions.http.sent.clear(), regions.sql.sent.clear()
    mastodon = Mastodon(access_token=reader.token, api_base_url=regions.second.url)
    for _ in range(2):
        assert reader.ids(HOME) == tweets[::-1]
        assert [each.id for each in mastodon.timeline_home()] == tweets[::-1]
        windows = regions.far.cache.keys("*home:*")
        assert any(key.endswith(reader.id.encode()) for key in windows)
        regions.far.cache.delete(*regions.far.cache.keys(f"{regions.generation()}:*"))
    assert not regions.http.sent
    assert b"tweets_" not in regions.sql.sent
    assert b"accounts_" not in regions.sql.sent


def test_your_own_writes_show_at_once(regions, author, reader):
    for round in range(5):
        tweet = reader.tweet(f"mine {round}")
        assert reader.ids(HOME)[0] == tweet
        reader.post(f"/v1/tweets/{tweet}/like")
        assert reader.get(HOME)["data"][0]["liked"]
        reader.send("PATCH", "/v1/users/me", json={"bio": f"bio {round}"}).raise_for_status()
        assert reader.get("/v1/users/me")["bio"] == f"bio {round}"
        marker = {"home": {"last_read_id": tweet}}  # This write has no event.
        reader.post("/api/v1/markers", marker)
        assert (
            reader.get("/api/v1/markers", **{"timeline[]": "home"})["home"]["last_read_id"] == tweet
        )
    assert b"GET /v1/timeline" not in regions.http.sent


def test_your_own_write_shows_although_the_replica_has_stopped(regions, reader):
    with replay_paused(regions):
        tweet = reader.tweet("mine")
        assert reader.ids(HOME) == [tweet]


def test_others_tweets_come_by_fan_out_and_from_a_new_celebrity(regions, author, reader):
    tweets = [author.tweet("pushed")]
    reader.comes_to_see(HOME, tweets)
    for _ in range(2):
        follower(regions, author)
    delivery = "SELECT delivery FROM accounts_user WHERE id = %(id)s"
    wait_for(lambda: regions.near.sql(delivery, id=author.id) == [(Delivery.CELEBRITY,)])
    generation = regions.generation()
    reader.comes_to_see(HOME, [*tweets, author.tweet("merged")])
    assert regions.generation() == generation


def _delete(regions, author, reader, tweet):
    author.send("DELETE", f"/v1/tweets/{tweet}").raise_for_status()


def _block(regions, author, reader, tweet):
    author.post(f"/v1/users/{reader.id}/block")


def _suspend(regions, author, reader, tweet):
    headers = {"Authorization": f"Bearer {regions.server_key}"}
    action = {"kind": "suspend", "user_id": author.id, "reason": "spam"}
    url = f"{regions.first.url}/v1/server/actions"
    httpx.post(url, headers=headers, json=action, trust_env=False).raise_for_status()


def _revoke(regions, author, reader, tweet):
    reader.send("DELETE", "/v1/tokens/current", via=regions.first.url).raise_for_status()


@contextmanager
def _follower_frozen(regions):
    with regions.far.frozen(regions.far.processes("relay")):
        yield


TROUBLES = {
    "no trouble": contextmanager(lambda regions: (yield)),
    "a paused replica": replay_paused,
    "a frozen follower": _follower_frozen,
    "a cut link": lambda regions: regions.link.cut(),
}


@pytest.mark.parametrize("trouble", TROUBLES)
@pytest.mark.parametrize("hide", [_delete, _block, _suspend, _revoke])
def test_what_is_hidden_in_the_first_region_is_hidden_on_the_next_request(
    regions, author, reader, hide, trouble
):
    tweet = author.tweet("soon gone")
    reader.comes_to_see(HOME, [tweet])
    hidden = [401] if hide is _revoke else [404]
    with TROUBLES[trouble](regions):
        hide(regions, author, reader, tweet)
        status = reader.send("GET", f"/v1/tweets/{tweet}").status_code
        assert status in ([503] if trouble == "a cut link" else hidden)
    regions.await_link()
    assert reader.send("GET", f"/v1/tweets/{tweet}").status_code in hidden
    assert tweet not in reader.send("GET", HOME).text


def test_with_the_link_cut_the_first_goes_on_and_the_second_refuses(regions, author, reader):
    generation = regions.generation()
    with regions.link.cut():
        tweets = [author.tweet(f"during {number}") for number in range(3)]
        author.send("DELETE", f"/v1/tweets/{tweets.pop()}").raise_for_status()
        home = reader.send("GET", HOME)
        post = reader.send("POST", "/api/v1/statuses", data={"status": "lost?"})
        token = reader.send("POST", "/oauth/token", data={"grant_type": "client_credentials"})
        page = reader.send("GET", "/about")
        for answer in (home, post, token, page, reader.send("GET", "/readyz")):
            assert (answer.status_code, answer.headers["Retry-After"]) == (503, "1")
        assert home.json()["code"] == "unavailable"
        assert "out of reach" in post.json()["error"]
        assert token.json()["error"] == "temporarily_unavailable"
        assert "Back shortly" in page.text
        assert reader.send("GET", "/healthz").is_success
        time.sleep(5)  # A request that the link holds for so long is refused when it arrives.
    regions.await_link()
    reader.comes_to_see(HOME, tweets)
    assert regions.generation() == generation


def test_a_form_that_is_offered_again_after_a_cut_acts_once(regions, reader):
    browser = httpx.Client(
        base_url=regions.second.url,
        headers={"Sec-Fetch-Site": "same-origin"},
        follow_redirects=True,
        trust_env=False,
    )

    def press(path, button, page, **typed):
        (form,) = [f for f in Forms(page.text).all if any(button in b for _, b in f["buttons"])]
        return browser.post(path, data=dict(form["fields"]) | typed)

    name = reader.get("/v1/users/me")["username"]
    sign_in = "/auth/sign_in"
    press(sign_in, "Sign in", browser.get(sign_in), username=name, password=reader.password)
    lists = browser.get("/lists")
    with regions.link.cut(regions.http):
        refusal = press("/lists", "Make", lists, title="Birds")
    assert (refusal.status_code, "may have got there" in refusal.text) == (503, True)
    wait_for(lambda: reader.get("/api/v1/lists"))
    regions.await_link()
    assert "Birds" in press("/lists", "Send it now", refusal).raise_for_status().text
    assert [each["title"] for each in reader.get("/api/v1/lists")] == ["Birds"]


def test_without_a_lease_streams_end_and_no_new_token_is_called_revoked(regions, reader):
    with Follower(regions.second, reader.token) as stream, replay_paused(regions):
        newcomer = Member(regions.second.url, f"new{next(_numbers)}")
        assert newcomer.send("GET", "/v1/stream").status_code == 503
        upload = newcomer.send("POST", "/v1/media", files={"file": bytes(2**20)})
        assert upload.status_code == 503
        assert stream.ended.wait(30)


def test_a_replica_that_lags_gets_no_lease_for_the_first_region_to_wait_for(regions):
    asked = "SELECT lease_end, expires_at > clock_timestamp() FROM outbox_region"
    try:
        regions.replica.configure(recovery_min_apply_delay="700ms")
        wait_for(lambda: not regions.near.sql(asked)[0][1])
        renewals = set()
        wait_for(lambda: renewals.update(regions.near.sql(asked)) or len(renewals) > 3)
        assert not any(is_live for _, is_live in renewals)
    finally:
        regions.replica.configure(recovery_min_apply_delay="0")


def test_a_replica_that_crashes_shows_nothing_that_it_has_yet_to_replay_again(regions, reader):
    """It reopens at its last restartpoint, within the lease. A delay stands for a long log."""
    regions.near.sql("CHECKPOINT")
    reader.tweet("So that the replica has that")
    regions.far.sql("CHECKPOINT")
    regions.await_lease()
    reader.send("DELETE", "/v1/tokens/current").raise_for_status()
    with closing(regions.far.database()) as victim:
        regions.replica.configure(recovery_min_apply_delay="2s")
        os.kill(victim.info.backend_pid, signal.SIGKILL)
    wait_for(lambda: regions.replica.log.count("ready to accept") > 1, every=0.01)
    deadline, statuses = time.monotonic() + 3, set()
    while time.monotonic() < deadline:
        statuses.add(reader.send("GET", "/v1/users/me").status_code)
    regions.replica.configure(recovery_min_apply_delay="0")
    regions.await_lease()
    assert statuses | {reader.send("GET", "/v1/users/me").status_code} == {401}


def test_a_region_that_was_given_up_comes_back_by_itself_with_an_empty_cache(
    regions, author, reader
):
    gone = author.tweet("deleted meanwhile")
    reader.comes_to_see(HOME, [gone])
    with regions.link.cut():
        regions.near.sql("UPDATE outbox_region SET expires_at = now() - interval '1 minute'")
        wait_for(lambda: not regions.near.sql("SELECT FROM outbox_region"))
        author.send("DELETE", f"/v1/tweets/{gone}").raise_for_status()
        tweet = author.tweet("posted meanwhile")
        assert not regions.near.sql("SELECT FROM outbox_regionjob")
    regions.await_link()
    assert reader.ids(HOME) == [tweet]


def test_a_recount_in_the_first_region_empties_the_cache_of_the_second(regions, author, reader):
    tweet = author.tweet("miscounted")
    reader.post(f"/v1/tweets/{tweet}/like")
    assert reader.get(f"/v1/tweets/{tweet}")["like_count"] == 1
    regions.near.sql("DELETE FROM tweets_like WHERE tweet_id = %(id)s", id=tweet)
    regions.first.twite("recount")
    assert reader.get(f"/v1/tweets/{tweet}")["like_count"] == 0
    regions.await_lease()
    assert reader.get(f"/v1/tweets/{tweet}")["like_count"] == 0


@pytest.mark.parametrize("is_inline", [True, False])
def test_a_job_that_the_region_cannot_run_empties_its_cache(regions, is_inline):
    generation = regions.generation()
    regions.near.sql(
        """INSERT INTO outbox_regionjob (region, handler, event, is_inline)
           VALUES ('far', 'from.a.later.release', '{"type": "New"}', %(inline)s)""",
        inline=is_inline,
    )
    wait_for(lambda: regions.generation() != generation)
    regions.drain()
    regions.await_lease()
    assert "from.a.later.release" in regions.second.log("relay")


def test_a_request_arrives_as_it_was_sent_and_its_answer_likewise(regions, reader):
    text = "100% a&b=c ünï 🙂"
    tweet = reader.send("POST", "/api/v1/statuses", data={"status": text}).json()["id"]
    assert reader.get(f"/v1/tweets/{tweet}")["text"] == text
    empty_key = {"json": {"text": text}, "headers": {"Idempotency-Key": ""}}
    assert reader.send("POST", "/v1/tweets", **empty_key).status_code == 400
    with replay_paused(regions):
        wait_for(lambda: not regions.has_lease())
        for method, target in [
            ("GET", "/api/v2/search?q=100%+%C3%BCn%C3%AF&type=statuses"),
            ("GET", "/api/v1/timelines/home?limit=1"),
            ("HEAD", "/v1/users/me"),
            ("GET", "/tags/%C3%BC%3F%25"),
            ("GET", "//[odd"),
            ("GET", "/admin/"),
            ("DELETE", "/v1/timeline/home"),
            ("POST", "/v1/x/%2e%2e/tweets"),
        ]:
            here = reader.send(method, target)
            there = reader.send(method, target, via=regions.first.url)
            assert (here.status_code, here.text) == (there.status_code, there.text), target
            assert sorted(here.headers) == sorted(there.headers), target
            assert here.headers["X-Request-Id"] in regions.first.log("web")


def test_a_body_that_is_too_large_is_refused_without_crossing(regions, reader):
    regions.http.sent.clear()
    answer = reader.send("POST", "/v1/tweets", json={"text": "x" * 100_000})
    assert (answer.status_code, answer.json()["code"]) == (413, "too_large")
    assert not regions.http.sent


def test_commands_say_where_they_belong_and_the_doctors_what_they_see(regions):
    refused = regions.second.twite("token", "ada", check=False)
    assert "Run `twite token` in the first" in refused.stderr
    assert "still answers" in regions.second.twite("promote", "--yes", check=False).stderr
    assert "not a second region" in regions.first.twite("promote", check=False).stderr
    assert "The region far has its lease" in regions.first.twite("doctor", check=False).stdout
    report = regions.second.twite("doctor", check=False).stdout
    for finding in ("is a replica of the first", "first region knows of", "has its lease"):
        assert finding in report
    elsewhere = regions.second.twite("doctor", check=False, env={"TWITE_REGION": "unheard-of"})
    assert "The first region knows nothing" in elsewhere.stdout
    other_key = {"TWITE_SECRET_KEY": "another"}
    assert "answers 400" in regions.second.twite("doctor", check=False, env=other_key).stdout
