"""Fan-out, the windows that it fills, and likes."""

import os
import signal
import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module

from bench import latency, load, workload
from bench.figures import Figure, interleaved, ratios
from bench.site import HOME, Site
from core.cache import generation
from outbox import running
from outbox.models import Job
from timelines import windows

ROUNDS = 15
LIKERS, LIKES_A_ROUND = 32, 1000


def fan_out(site: Site) -> Iterator[Figure]:
    import_module("twitter.subscriptions")  # As a worker has, or the first round would time it.
    keys = _give_every_fan_a_full_window(site)
    site.sign_in("popular", "has10", *site.followers_of("has10"))
    used = [site.cache.memory_usage(key, samples=0) / windows.CAP for key in keys[::100]]
    yield Figure("Redis memory, full windows", used, "bytes an entry", at_most=16)

    def post() -> bytes:
        tweet = site.call("popular", "POST", "/v1/tweets", json={"text": "To all my fans"})
        return windows._member(int(tweet["id"]))

    def await_everywhere(member: bytes) -> float:
        """The time at which the fan-out ended."""
        site.drain("fanout")
        delivered = time.perf_counter()
        pipeline = site.cache.pipeline(transaction=False)
        for key in keys:
            pipeline.zrank(key, member)
        if None in pipeline.execute():
            raise load.WrongAnswer("A follower's window lacks the tweet.")
        return delivered

    def from_the_task() -> float:
        with _relay_paused(site):
            member = post()
            started = time.perf_counter()
            while jobs := list(Job.objects.filter(queue="fanout").values_list("id", flat=True)):
                running.run(jobs)
            taken = time.perf_counter() - started
        await_everywhere(member)
        return len(keys) / taken

    def from_the_post() -> float:
        started = time.perf_counter()
        return (await_everywhere(post()) - started) * 1000

    def bare_pipeline() -> float:
        # On the same windows, with an id that names no tweet, so Redis has the same work to do.
        member = windows._member(windows.peek(generation.for_reading(), keys[0])[0] + 1)
        started = time.perf_counter()
        pipeline = site.cache.pipeline(transaction=False)
        for key in keys:
            pipeline.zadd(key, {member: 0})
            pipeline.zremrangebyrank(key, windows.CAP, -1)
        pipeline.execute()
        return len(keys) / (time.perf_counter() - started)

    def small_behind(large: int) -> float:
        time.sleep(0.5)  # So that the relay is not gathering jobs after the last turn's.
        for _ in range(large):
            post()
        taken = latency.until_seen(site, "has10", site.followers_of("has10")[0])
        site.drain()
        return taken

    found = interleaved(
        ROUNDS,
        task=from_the_task,
        bare=bare_pipeline,
        post=from_the_post,
        small=lambda: small_behind(5),
        alone=lambda: small_behind(0),
    )
    yield Figure("Fan-out to 9,999, from the task's start", found["task"], "/s")
    yield Figure("A bare pipeline of ZADD and trim", found["bare"], "/s")
    yield Figure("Fan-out ÷ bare pipeline", ratios(found["task"], found["bare"]), "", at_least=1.8)
    yield Figure("Fan-out to 9,999, from the POST", found["post"], "ms", at_most=500)
    yield Figure("A small fan-out sent just after five of those", found["small"], "ms")
    yield Figure("A small fan-out by itself", found["alone"], "ms")
    delayed = statistics.median(found["small"]) / statistics.median(found["alone"])
    yield Figure("Small fan-out, after five large ÷ by itself", [delayed], "", at_most=2)


def likes(site: Site) -> Iterator[Figure]:
    site.warm()
    likers = site.readers[:LIKES_A_ROUND]
    stars = [site.id_of(f"star{n}") for n in range(workload.CELEBRITIES)]
    query = """
        SELECT id FROM tweets_tweet WHERE author_id = ANY(%s) AND retweet_of_id IS NULL
        AND deleted_at IS NULL ORDER BY random() LIMIT %s
    """

    def like(distinct: int) -> float:
        ids = [i for (i,) in site.db.execute(query, [stars, distinct])]
        paths = [f"/v1/tweets/{ids[n % distinct]}/like" for n in range(len(likers))]
        requests = [
            site.request(who, "POST", path) for who, path in zip(likers, paths, strict=True)
        ]
        rate = load.all_of(site.port, requests, connections=LIKERS)
        site.drain()
        rows = site.db.execute("SELECT FROM tweets_like WHERE tweet_id = %s", [ids[0]]).rowcount
        if site.call(likers[0], "GET", f"/v1/tweets/{ids[0]}")["like_count"] != rows:
            raise load.WrongAnswer(f"Tweet {ids[0]} does not show its {rows} likes.")
        return rate

    rates = interleaved(3, one=partial(like, 1), many=partial(like, LIKES_A_ROUND))
    yield Figure("32 clients liking one tweet", rates["one"], "/s")
    yield Figure("The same ÷ different tweets", ratios(*rates.values()), "", at_least=0.8)


def _give_every_fan_a_full_window(site: Site) -> list[str]:
    """All fans follow the same accounts, so one builds its window and the rest get copies."""
    site.call("fan0", "GET", HOME)
    cache = generation.for_reading()
    first = windows.home_key(cache, site.id_of("fan0"))
    fans = site.db.execute("SELECT id FROM accounts_user WHERE username ~ '^fan'")
    keys = [windows.home_key(cache, fan) for (fan,) in fans]
    for key in set(keys) - {first}:
        site.cache.copy(first, key, replace=True)
    assert (len(keys), site.cache.zcard(keys[-1])) == (workload.FANS, windows.CAP)
    return keys


@contextmanager
def _relay_paused(site: Site) -> Iterator[None]:
    (relay,) = site.status["pids"]["relay"]
    os.kill(relay, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(relay, signal.SIGCONT)
