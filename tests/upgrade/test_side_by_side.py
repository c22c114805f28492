"""A real process of a release, and today's code in this one, on the same servers."""

import time

import pytest

from accounts.models import User
from core import releases
from core.cache import generation
from core.errors import Code, Problem
from tests.client import Client
from tests.jobs import drain
from tests.stack.harness import wait_for
from tests.streaming.conftest import streams
from tests.upgrade.members import Member

__all__ = ["streams"]

SILENCE_SECONDS = 10  # After which the gate takes a release to be gone.


@pytest.mark.parametrize("writes", ["released", "today"])
def test_a_write_by_either_shows_in_the_others_next_read(released_web, writes, ada, bob):
    with released_web() as url:
        sides = [lambda person: Member(url, person.token), lambda person: Client(person.token)]
        writer, reader = sides if writes == "released" else sides[::-1]
        # The released process retires the cache as it arrives, and Postgres is never out of date.
        Member(url, ada.token).get("/v1/users/me")
        wait_for(lambda: Member(url).get("/readyz")["cache"] == "in use")
        cache = wait_for(lambda: generation.poll().cache)

        def read(person, path):
            response = reader(person).send("get", path)
            return response.json() if response.status_code == 200 else response.status_code

        profile = f"/v1/users/{ada.id}"
        assert read(bob, profile)["bio"] == ""
        writer(ada).patch("/v1/users/me", {"bio": "Kites"})
        assert read(bob, profile)["bio"] == "Kites"
        # A change that no service announces stays unseen, so these reads do come from the cache.
        User.objects.filter(id=ada.id).update(bio="unannounced")
        assert read(bob, profile)["bio"] == "Kites"

        first, second = (f"/v1/tweets/{ada.tweet(text)}" for text in ("first", "second"))
        assert (read(bob, first)["like_count"], read(bob, first)["liked"]) == (0, False)
        writer(bob).post(f"{first}/like")
        assert (read(bob, first)["like_count"], read(bob, first)["liked"]) == (1, True)
        writer(ada).delete(first)
        assert read(bob, first) == 404

        assert read(bob, second)["text"] == "second"
        writer(ada).post(f"/v1/users/{bob.id}/block")
        assert read(bob, second) == 404

        assert read(bob, "/v1/users/me")["id"] == bob.id
        writer(bob).delete("/v1/tokens/current")
        assert read(bob, "/v1/users/me") == 401
        assert generation.poll().cache == cache


def test_a_stream_has_a_releases_posts_and_ends_with_its_revocations(
    released_web, streams, ada, bob
):
    ada.follow(bob)
    with released_web() as url:
        stream = streams.open(ada)
        tweet = Member(url, bob.token).post("/v1/tweets", {"text": "from before"})["id"]
        assert stream.heard() == [("tweet", tweet)]
        Member(url, ada.token).delete("/v1/tokens/current")
        wait_for(lambda: stream.heard() or stream.ending, seconds=5)
        assert stream.ending is Code.INVALID_TOKEN


def test_the_gate_is_shut_while_a_release_runs_and_can_then_shut_it_out(release, released_web, ada):
    tweet = f"/v1/tweets/{ada.tweet()}"
    drain()
    assert releases.oldest_running() == releases.CURRENT
    with released_web() as url:
        Member(url, ada.token).get(tweet)
        until = time.monotonic() + SILENCE_SECONDS + 1
        while time.monotonic() < until:  # It gets no more requests.
            assert releases.oldest_running() == release.number
            time.sleep(0.2)
        with pytest.raises(Problem, match="upgrade has finished"):
            releases.require(releases.CURRENT)
        Member(url, ada.token).get(tweet)

    wait_for(lambda: releases.oldest_running() == releases.CURRENT, seconds=SILENCE_SECONDS + 5)
    releases.require(releases.CURRENT)

    with released_web() as url:
        stranger, member = Member(url), Member(url, ada.token)
        responses = {
            "a public read": stranger.send("GET", tweet),
            "a timeline": stranger.send("GET", "/v1/timeline/public"),
            "a search": stranger.send("GET", "/v1/search?q=hello"),
            "a page": stranger.send("GET", "/@ada"),
            "home": member.send("GET", "/api/v1/timelines/home"),
            "a write": member.send("DELETE", tweet),
        }
        assert {k: v.status_code for k, v in responses.items()} == dict.fromkeys(responses, 503)
    assert releases.oldest_running() == releases.CURRENT
    assert ada.get(tweet)["text"] == "hello"
