"""How long reads, posts and deliveries take under a steady load."""

import random
import statistics
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from math import inf

import psutil

from bench import checking, load, reads, workload
from bench.figures import Figure, percentile
from bench.site import HOME, Site

ROUNDS, SECONDS = 5, 12
WATCHED = {"has10": 10, "has1000000": 1_000_000}


@dataclass(frozen=True)
class Round:
    rate: float
    times: dict[str | None, list[float]]  # By who posted. Reads are under None.
    busy: float
    stolen: float


def measure(site: Site) -> Iterator[Figure]:
    if not site.db.execute("SELECT FROM accounts_user WHERE username = 'crowd1'").rowcount:
        workload.add_crowd(site.stack, "has1000000", 1_000_000)
    site.warm()
    halves, quarters = [], []
    for _ in range(ROUNDS):
        peak = reads.peak(site)  # Anew each time, as a shared machine's speed drifts.
        halves.append(_round(site, peak / 2))
        quarters.append(_round(site, peak / 4))
    yield from _figures("Half of peak", halves)
    yield from _delivery(site, statistics.median(each.rate for each in halves))
    for figure in _figures("A quarter of peak", quarters):
        yield replace(figure, at_most=inf)  # The targets are for half.


def _round(site: Site, rate: float) -> Round:
    senders, requests = _one_write_in_101(site, rate, SECONDS, list(WATCHED))
    with checking.homes_checked(site):
        psutil.cpu_times_percent()
        taken = load.steady(site.port, requests, rate)
        cpu = psutil.cpu_times_percent()
    times = {
        who: [ms for sender, ms in zip(senders, taken, strict=True) if sender == who]
        for who in (None, *WATCHED)
    }
    return Round(rate, times, 100 - cpu.idle, getattr(cpu, "steal", 0))


def _figures(name: str, rounds: Sequence[Round]) -> Iterator[Figure]:
    yield Figure(name, [each.rate for each in rounds], "/s")
    yield Figure(f"{name}: the cores are busy", [each.busy for each in rounds], "%")
    yield Figure(f"{name}: the host withholds them", [each.stolen for each in rounds], "%")
    for share, most in ((50, 5), (99, 50)):
        samples = [percentile(each.times[None], share)[0] for each in rounds]
        yield Figure(f"{name}: home p{share}", samples, "ms", at_most=most)
    for author, followers in WATCHED.items():
        posts = [ms for each in rounds for ms in each.times[author]]
        for share, most in ((50, inf), (99, 100)):
            label = f"{name}: post p{share}, {followers:,} followers"
            yield Figure(label, percentile(posts, share), "ms", at_most=most)


def _delivery(site: Site, rate: float) -> Iterator[Figure]:
    followers = site.followers_of("has200")
    site.sign_in("has200")
    load.all_of(site.port, [site.request(name) for name in followers], connections=4)
    _, requests = _one_write_in_101(site, rate, 30, [])
    with ThreadPoolExecutor(1) as pool:
        background = pool.submit(load.steady, site.port, requests, rate)
        delays = []
        while not background.done() and len(delays) < 200:
            delays.append(until_seen(site, "has200", random.choice(followers)))
            time.sleep(random.random() / 5)
        background.result()
    yield Figure("Post until a follower sees it, p50", percentile(delays, 50), "ms")
    yield Figure("Post until a follower sees it, p99", percentile(delays, 99), "ms", at_most=1000)


def until_seen(site: Site, author: str, follower: str) -> float:
    """Milliseconds from sending a post until a follower who keeps polling has it."""
    since = site.call(follower, "GET", HOME)["poll_cursor"]
    started = time.perf_counter()
    tweet_id = site.call(author, "POST", "/v1/tweets", json={"text": "Seen yet?"})["id"]
    while time.perf_counter() < started + 30:
        polled = site.call(follower, "GET", HOME, params={"since": since})["data"]
        if any(tweet["id"] == tweet_id for tweet in polled):
            return (time.perf_counter() - started) * 1000
        time.sleep(0.01)
    raise load.WrongAnswer(f"{follower} never saw {tweet_id}")


def _one_write_in_101(
    site: Site, rate: float, seconds: int, watched: Sequence[str]
) -> tuple[list[str | None], list[bytes]]:
    """Requests, and who posts in each: the `watched` and an ordinary author in turn."""
    writers = (
        w for other in iter(partial(random.choice, site.readers), None) for w in (*watched, other)
    )
    senders = [None if n % 101 else next(writers) for n in range(int(rate * seconds))]
    return senders, [
        site.post(sender) if sender else site.request(random.choice(site.readers))
        for sender in senders
    ]
