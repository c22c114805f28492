"""How long reads, posts and deliveries take under a steady load.

The required latencies are for half of a release's peak, and so are in `bench.release`.
"""

import random
import statistics
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import psutil

from bench import checking, load, reads, workload
from bench.figures import Figure, percentile
from bench.site import HOME, Site

ROUNDS, SECONDS = 5, 12
LIKER = "-"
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
    halves = []
    for _ in range(ROUNDS):
        peak = reads.peak(site)  # Anew each time, as a shared machine's speed drifts.
        halves.append(_round(site, peak / 2))
    yield from _figures("Half of peak", halves)
    yield from _delivery(site, statistics.median(each.rate for each in halves))


def _round(site: Site, rate: float) -> Round:
    senders, requests = reads_and_writes(site, rate, SECONDS, list(WATCHED))
    with checking.homes_checked(site):
        psutil.cpu_times_percent()
        taken = load.steady(site.port, requests, len(requests) / SECONDS)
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
    for share in (50, 99):
        samples = [percentile(each.times[None], share)[0] for each in rounds]
        yield Figure(f"{name}: home p{share}", samples, "ms")
    for author, followers in WATCHED.items():
        posts = [ms for each in rounds for ms in each.times[author]]
        for share in (50, 99):
            label = f"{name}: post p{share}, {followers:,} followers"
            yield Figure(label, percentile(posts, share), "ms")


def _delivery(site: Site, rate: float) -> Iterator[Figure]:
    followers = site.followers_of("has200")
    site.sign_in("has200")
    load.all_of(site.port, [site.request(name) for name in followers], connections=4)
    _, requests = reads_and_writes(site, rate, 30, [])
    with ThreadPoolExecutor(1) as pool:
        background = pool.submit(load.steady, site.port, requests, len(requests) / 30)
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


def reads_and_writes(
    site: Site, rate: float, seconds: int, watched: Sequence[str]
) -> tuple[list[str | None], list[bytes]]:
    """A post and five likes to 100 reads, and who sends each. The `watched` post in turn."""

    def request(sender: str | None) -> bytes:
        if sender is None:
            return site.request(random.choice(site.readers))
        return site.like() if sender == LIKER else site.post(sender)

    writers = (
        w for other in iter(partial(random.choice, site.readers), None) for w in (*watched, other)
    )
    senders = [
        next(writers) if n % 106 == 0 else LIKER if n % 106 % 20 == 10 else None
        for n in range(int(rate * 1.06 * seconds))
    ]
    return senders, [request(sender) for sender in senders]
