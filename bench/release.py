"""Today's code beside a released commit's, in turns, on copies of the same data."""

import random
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from bench import checking, footprint, growth, latency, load, reads, site
from bench.figures import Figure, interleaved, percentile, ratios
from bench.site import HOME, Site
from core.paging import cursors
from core.paging.cursors import Kind
from tests.stack.harness import wait_for
from tests.upgrade.releases import Release

ROUNDS = 11
POSTS, POSTS_A_SECOND = 50, 5
# The readers' pages take about 30 MB of a process's cache.
SMALL_CACHE_MB = 3
TIMED_POSTS = 500
WHOLE = "the whole stack"


@contextmanager
def running(number: int, folder: Path, graph: Path) -> Iterator[Site]:
    """The release builds the workload, and `folder / "usual"` becomes a copy for today's code."""
    code = Release(number, folder / "code")
    released = partial(site.running, folder / "released", graph, command=code.command)
    with released():
        pass
    subprocess.run(["rm", "-rf", folder / "usual"], check=True)
    subprocess.run(["cp", "-a", folder / "released", folder / "usual"], check=True)
    with released() as old:
        yield old


def compare(new: Site, old: Site) -> Iterator[Figure]:
    running_older = "SELECT FROM core_olderrelease WHERE seen_at > now() - interval '11 seconds'"
    wait_for(lambda: not new.db.execute(running_older).rowcount)
    new.drain()  # What the upgrade queued.
    # As the release was after it built the workload, or that work's buffers would count as memory.
    _restart(new, new.stack.env)
    _warm(old)
    yield from _reads(new, old)
    sizes = [footprint.megabytes(each.stack) for each in (new, old)]
    yield Figure("Memory after those reads (PSS)", sizes[:1], "MB")
    yield Figure("Memory ÷ the release's", [sizes[0] / sizes[1]], "", at_most=1)
    for age, each in (("today", new), ("on the release", old)):
        for tier, size in footprint.by_tier(each, footprint.megabytes_of).items():
            yield Figure(f"Memory {age}: {tier}", [size], "MB")
    yield from _post_cost(new, old)
    yield from _latency(new, old)
    yield from _small_cache(new, old)
    yield from _other_requests(new, old)


def _warm(each: Site) -> None:
    """Redis, and then every web process, as a request may reach any of them."""
    each.warm()
    for path in (HOME, reads.MASTODON_HOME):
        load.peak(each.port, [each.request(name, path=path) for name in each.readers], 6)


def _reads(new: Site, old: Site) -> Iterator[Figure]:
    turns = {
        f"{age} {api}": partial(reads.with_fresh_tweets, each, path)
        for api, path in (("/v1", HOME), ("Mastodon API", reads.MASTODON_HOME))
        for age, each in (("new", new), ("old", old))
    }
    rates = interleaved(ROUNDS, **turns, poll=partial(_idle_polls, new))
    for api in ("/v1", "Mastodon API"):
        ours, theirs = rates[f"new {api}"], rates[f"old {api}"]
        yield Figure(f"Warm home, {api}", ours, "/s")
        yield Figure(f"Warm home, {api}, on the release", theirs, "/s")
        yield Figure(f"Warm home, {api} ÷ the release's", ratios(ours, theirs), "", at_least=1.8)
    idle = ratios(rates["poll"], rates["new /v1"])
    yield Figure("A poll that finds nothing ÷ a full page", idle, "", at_least=2)


def _idle_polls(new: Site) -> float:
    def fresh_cursor() -> str | None:
        since = new.call(new.readers[0], "GET", HOME)["poll_cursor"]
        return since if cursors.decode(Kind.POLL, since)[0] > newest else None

    (newest,) = new.db.execute("SELECT max(id) FROM tweets_tweet").fetchone()
    path = f"{HOME}?since={wait_for(fresh_cursor)}"
    if any(new.call(name, "GET", path)["data"] for name in new.readers[:20]):
        raise load.WrongAnswer("A poll found something.")
    return load.peak(
        new.port, [new.request(name, path=path) for name in new.readers], reads.SECONDS
    )


def _post_cost(new: Site, old: Site) -> Iterator[Figure]:
    authors = random.sample(new.readers, POSTS)
    rounds = [(_cpu_of_a_post(new, authors), _cpu_of_a_post(old, authors)) for _ in range(3)]
    ours, theirs = zip(*rounds, strict=True)
    totals = [each[WHOLE] for each in ours]
    yield Figure("CPU of a post and its jobs", totals, "ms")
    shares = ratios(totals, [each[WHOLE] for each in theirs])
    yield Figure("CPU of a post ÷ the release's", shares, "", at_most=0.6)
    for age, costs in (("today", ours), ("on the release", theirs)):
        for tier in footprint.TIERS:
            yield Figure(f"CPU of a post {age}: {tier}", [each[tier] for each in costs], "ms")


def _cpu_of_a_post(each: Site, authors: list[str]) -> dict[str, float]:
    """In milliseconds, by tier and as a `WHOLE`, less the idle share."""

    def so_far() -> dict[str, float]:
        whole = footprint.cpu_seconds(each.stack)
        return {WHOLE: whole, **footprint.by_tier(each, footprint.cpu_of)}

    def spent(action: Callable[[], None]) -> tuple[dict[str, float], float]:
        began, before = time.monotonic(), so_far()
        action()
        seconds = time.monotonic() - began
        return {tier: now - before[tier] for tier, now in so_far().items()}, seconds

    def post() -> None:
        load.steady(each.port, [each.post(name) for name in authors], POSTS_A_SECOND)
        each.drain()

    busy, seconds = spent(post)
    time.sleep(2)  # The relay polls more often for a while.
    idle, idle_seconds = spent(lambda: time.sleep(4))
    return {k: (busy[k] - idle[k] * seconds / idle_seconds) * 1000 / POSTS for k in busy}


def _latency(new: Site, old: Site) -> Iterator[Figure]:
    name, rates, homes, posts = "Half of the release's peak", [], [], list[float]()
    while len(posts) < TIMED_POSTS:
        rates.append(reads.peak(old) / 2)
        senders, requests = latency.reads_and_writes(new, rates[-1], 20, [])
        with checking.homes_checked(new):
            timed = list(
                zip(senders, load.steady(new.port, requests, len(requests) / 20), strict=True)
            )
        homes.append([ms for sender, ms in timed if sender is None])
        posts += [ms for sender, ms in timed if sender not in (None, latency.LIKER)]
    yield Figure(name, rates, "reads/s")
    for share, most in ((50, 5), (99, 50)):
        samples = [percentile(each, share)[0] for each in homes]
        yield Figure(f"{name}: home p{share}", samples, "ms", at_most=most)
    yield Figure(f"{name}: post p99", percentile(posts, 99), "ms", at_most=100)


def _small_cache(new: Site, old: Site) -> Iterator[Figure]:
    with _restarted(new, TWITE_PROCESS_CACHE_MB=str(SMALL_CACHE_MB)) as cramped:
        turns = {"new": cramped, "old": old}
        rates = interleaved(3, **{k: partial(reads.with_fresh_tweets, v) for k, v in turns.items()})
    label = "Warm home with a tenth of the cache that it needs ÷ the release's"
    yield Figure(label, ratios(rates["new"], rates["old"]), "", at_least=1)


def _other_requests(new: Site, old: Site) -> Iterator[Figure]:
    """None may have become slower, beyond what this method can tell."""
    for name, measure in {"like": _like, "profile page": _profile, **growth.TIMED}.items():
        times = interleaved(9, new=partial(measure, new), old=partial(measure, old))
        label = f"A {name}'s time ÷ the release's"
        yield Figure(label, ratios(times["new"], times["old"]), "", at_most=1.1)


def _like(each: Site) -> float:
    rate = load.all_of(each.port, [each.like() for _ in range(50)], connections=1)
    each.drain()
    return 1 / rate


def _profile(each: Site) -> float:
    paths = {name: f"/v1/timeline/user/{each.id_of(name)}" for name in each.readers[:100]}
    requests = [each.request(name, path=path) for name, path in paths.items()]
    return 1 / load.all_of(each.port, requests * 3, connections=1)


@contextmanager
def _restarted(usual: Site, **settings: str) -> Iterator[Site]:
    before = usual.stack.env
    yield _restart(usual, before | settings)
    _restart(usual, before)


def _restart(each: Site, env: dict[str, str]) -> Site:
    each.stack.stop()
    each.stack.env = env
    each.stack.start()
    each.connect()
    _warm(each)
    return each
