"""Home reads: at peak, beside the baseline; under a steady load; and cold."""

import random
import statistics
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import psutil

from bench import checking, load, workload
from bench.figures import Figure, interleaved, milliseconds, percentile, ratios
from bench.site import HOME, Site

ROUNDS, SECONDS = 5, 4
STEADY_SECONDS = 12
MASTODON_HOME = "/api/v1/timelines/home"
RATES = {
    "native": "Twite, /v1",
    "mastodon": "Twite, Mastodon API",
    "baseline": "Textbook design",
    "empty": "Empty DRF view",
}


def peak(site: Site, port: int | None = None, path: str = HOME) -> float:
    port = port or site.port
    with checking.homes_checked(site, f"http://127.0.0.1:{port}{path}"):
        return load.peak(port, [site.request(name, path=path) for name in site.readers], SECONDS)


def with_fresh_tweets(site: Site) -> float:
    """Warm includes tweets that were delivered a moment ago and that nobody has read."""
    posts = [site.post(name) for name in random.sample(site.readers, 50)]
    load.all_of(site.port, posts, connections=2)
    site.drain()
    return peak(site)


def throughput(site: Site) -> Iterator[Figure]:
    site.warm()

    def baseline(port: int) -> float:
        site.update_baseline()
        return peak(site, port)

    with site.baseline() as port:
        empty = [site.request(site.readers[0], path="/empty")]
        rates = interleaved(
            ROUNDS,
            native=partial(with_fresh_tweets, site),
            mastodon=partial(peak, site, path=MASTODON_HOME),
            baseline=partial(baseline, port),
            empty=partial(load.peak, port, empty, SECONDS),
        )
    for key, name in RATES.items():
        yield Figure(name, rates[key], "/s")
    native = rates["native"]
    yield Figure("Warm home ÷ textbook", ratios(native, rates["baseline"]), "", at_least=6)
    yield Figure("Warm home ÷ empty view", ratios(native, rates["empty"]), "")
    yield Figure("Mastodon home ÷ /v1", ratios(rates["mastodon"], native), "", at_least=0.7)


def mix(site: Site) -> Iterator[Figure]:
    site.warm()
    query = "SELECT target_id FROM accounts_follow WHERE source_id = %s ORDER BY random() LIMIT 1"
    profiles = []
    for name in site.readers:
        own = site.id_of(name)
        (followed,) = site.db.execute(query, [own]).fetchone() or [own]
        profiles.append(site.request(name, path=f"/v1/timeline/user/{followed}"))
    load.all_of(site.port, profiles, connections=4)
    homes, posts = map(site.request, site.readers), map(site.post, site.readers)
    requests = [*homes] * 6 + profiles * 3 + [*posts]

    def drained_rate() -> float:
        """The time that workers need to catch up afterwards counts too."""
        rate = load.peak(site.port, requests, SECONDS)
        rate *= SECONDS / (SECONDS + milliseconds(site.drain) / 1000)
        checking.check(site, random.choice(site.readers))
        return rate

    samples = [drained_rate() for _ in range(ROUNDS)]
    yield Figure("60% home, 30% user timelines, 10% posts", samples, "/s")


def latency(site: Site) -> Iterator[Figure]:
    if not site.db.execute("SELECT FROM accounts_user WHERE username = 'crowd1'").rowcount:
        workload.add_crowd(site.stack, "has1000000", 1_000_000)
    site.warm()
    alone = [milliseconds(partial(site.call, name, "GET", HOME)) for name in site.readers[:300]]
    yield Figure("Home p50 for a lone httpx client", percentile(alone, 50), "ms")

    rates, reads, times, stolen = [], [], [], []
    for _ in range(ROUNDS):
        rates.append(rate := peak(site) / 2)  # Anew each time, as a shared machine's speed drifts.
        senders, requests = _one_write_in_101(site, rate, STEADY_SECONDS, ["has10", "has1000000"])
        with checking.homes_checked(site):
            psutil.cpu_times_percent()
            taken = list(zip(senders, load.steady(site.port, requests, rate), strict=True))
            stolen.append(getattr(psutil.cpu_times_percent(), "steal", 0))
        reads.append([ms for sender, ms in taken if sender is None])
        times += taken
    yield Figure("Half of peak load", rates, "/s")
    yield Figure("CPU time that the machine's host withheld", stolen, "%")
    for share, most in ((50, 5), (99, 50)):
        samples = [percentile(each, share)[0] for each in reads]
        yield Figure(f"Home p{share} at that load", samples, "ms", at_most=most)
    for followers in (10, 1_000_000):
        posts = [ms for sender, ms in times if sender == f"has{followers}"]
        yield Figure(f"Post p50, {followers:,} followers", percentile(posts, 50), "ms")
        yield Figure(f"Post p99, {followers:,} followers", percentile(posts, 99), "ms", at_most=100)

    followers = site.followers_of("has200")
    site.sign_in("has200")
    load.all_of(site.port, [site.request(name) for name in followers], connections=4)
    rate = statistics.median(rates)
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


def cold(site: Site) -> Iterator[Figure]:
    def first_read(name: str) -> float:
        site.sign_in(name)
        site.cache.flushall()
        taken = milliseconds(lambda: site.call(name, "GET", HOME))
        checking.check(site, name)
        return taken

    times = interleaved(15, **{n: partial(first_read, n) for n in ("follows200", "follows5000")})
    yield Figure("Cold home, following 200", times["follows200"], "ms", at_most=100)
    yield Figure("Cold home, following 5,000", times["follows5000"], "ms", at_most=500)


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
