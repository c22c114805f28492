"""On a real stack: what bulk work and lost work do to everyone else's wait."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest

from tests.drill.machine import Machine
from tests.media import samples
from tests.stack.harness import Stack, wait_for
from tests.transfer import archives

pytestmark = pytest.mark.scale

PASSWORD = "three red kites"


@pytest.fixture
def stack():
    with Stack(env={"TWITE_RATE_LIMITS": "off"}) as stack:
        yield stack


@pytest.fixture
def member(stack):
    def sign_up(name):
        http = clients.enter_context(httpx.Client(base_url=f"{stack.url}/v1/", trust_env=False))
        http.timeout = 60
        account = {"username": name, "email": f"{name}@example.com", "password": PASSWORD}
        answer = http.post("users", json=account).json()
        http.headers["Authorization"], http.id = f"Bearer {answer['token']}", answer["user"]["id"]
        return http

    with ExitStack() as clients:
        yield sign_up


def seconds_until(condition):
    began = time.monotonic()
    wait_for(condition, seconds=300)
    return time.monotonic() - began


def upload(http, video):
    """Returns a test of whether it has been converted."""
    media_id = http.post("media", files={"file": ("clip.mp4", video)}).json()["id"]
    http.post("tweets", json={"media_ids": [media_id]}).raise_for_status()
    return lambda: http.get(f"media/{media_id}").json()["url"]


def has_finished(http, path):
    return lambda: http.get(path).json()["state"] == "done"


def test_nobody_s_import_export_or_deletion_holds_others_up(stack, member):
    def come_and_go():
        archive = archives.archive(*(archives.tweet(n, f"old {n}") for n in range(1, 10_001)))
        job = leaver.post("imports", files={"file": ("archive.zip", archive)}).json()
        seconds_until(has_finished(leaver, f"imports/{job['id']}"))
        seconds_until(has_finished(leaver, f"exports/{leaver.post('exports').json()['id']}"))
        leaver.request("DELETE", "users/me", json={"password": PASSWORD}).raise_for_status()
        left = "SELECT 1 FROM tweets_tweet WHERE imported AND deleted_at IS NULL LIMIT 1"
        while machine.sql(left):
            time.sleep(1)

    def is_delivered():
        return reader.get("timeline/home").json()["data"][0]["id"] == tweet_id

    machine, clip = Machine(stack), samples.video()
    leaver, author, reader = map(member, ("leaver", "author", "reader"))
    reader.post(f"users/{author.id}/follow"), reader.post("tweets", json={"text": "first"})
    reader.get("timeline/home")
    tweets, clips = [], []
    with ThreadPoolExecutor(1) as pool:
        bulk = pool.submit(come_and_go)
        while not bulk.done():
            tweet_id = author.post("tweets", json={"text": "news"}).json()["id"]
            tweets.append(seconds_until(is_delivered))
            if len(tweets) % 15 == 1:
                clips.append(seconds_until(upload(author, clip)))
            time.sleep(0.5)
        bulk.result()
    print(f"Slowest of {len(tweets)} tweets: {max(tweets):.2f} s; of clips: {max(clips):.2f} s")
    assert not machine.sql("SELECT 1 FROM tweets_tweet WHERE imported AND deleted_at IS NULL")
    assert max(tweets) < 1
    assert max(clips) < 10


@pytest.mark.parametrize("how", ["killed", "stopped"])
def test_a_video_that_was_lost_with_its_worker_starts_again_in_15_seconds(stack, member, how):
    def has_begun(times):
        begun = "SELECT 1 FROM outbox_job WHERE queue = 'media' AND attempts >= %(times)s"
        return lambda: Machine(stack).sql(begun, times=times)

    ada = member("ada")
    is_converted = upload(ada, samples.video(frames=200, size=(1280, 720)))
    wait_for(has_begun(1))
    if how == "killed":
        machine = Machine(stack)
        machine.end(machine.processes("media"), signal.SIGKILL)
    else:
        stack.stop()
        stack.start()
    export = has_finished(ada, f"exports/{ada.post('exports').json()['id']}")
    assert seconds_until(lambda: has_begun(2)() and export()) < 15
    wait_for(is_converted, seconds=120)
