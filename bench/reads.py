"""Home reads: at peak, beside the baseline; mixed with other requests; and cold."""

import random
import statistics
from collections.abc import Iterator
from functools import partial

from bench import baseline, checking, footprint, load
from bench.figures import Figure, interleaved, milliseconds, ratios
from bench.site import HOME, Site

ROUNDS, SECONDS = 5, 4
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


def with_fresh_tweets(site: Site, path: str = HOME) -> float:
    """Warm includes tweets and likes from a moment ago, which nobody has read."""
    posts = [site.post(name) for name in random.sample(site.readers, 50)]
    load.all_of(site.port, posts + [site.like() for _ in range(250)], connections=2)
    site.drain()
    return peak(site, path=path)


def throughput(site: Site) -> Iterator[Figure]:
    site.warm()

    def textbook(port: int) -> float:
        site.update_baseline()
        return peak(site, port, baseline.HOME)

    with site.baseline() as port:
        empty = [site.request(site.readers[0], path=baseline.EMPTY)]
        rates = interleaved(
            ROUNDS,
            native=partial(with_fresh_tweets, site),
            mastodon=partial(with_fresh_tweets, site, MASTODON_HOME),
            baseline=partial(textbook, port),
            empty=partial(load.peak, port, empty, SECONDS),
        )
    for key, name in RATES.items():
        yield Figure(name, rates[key], "/s")
    native = rates["native"]
    yield Figure("Warm home ÷ textbook", ratios(native, rates["baseline"]), "", at_least=6)
    yield Figure("Warm home ÷ empty view", ratios(native, rates["empty"]), "")
    yield Figure("Mastodon home ÷ /v1", ratios(rates["mastodon"], native), "", at_least=0.7)
    yield from _costs(site, statistics.median(native) / 2)


def _costs(site: Site, rate: float) -> Iterator[Figure]:
    requests = [site.request(random.choice(site.readers)) for _ in range(int(rate * 10))]
    before = footprint.by_tier(site, footprint.cpu_of)
    load.steady(site.port, requests, rate)
    after = footprint.by_tier(site, footprint.cpu_of)
    for tier in ("web and nginx", "Redis"):
        each = (after[tier] - before[tier]) * 1000 / len(requests)
        yield Figure(f"CPU of a warm home at half of peak: {tier}", [each], "ms")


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
