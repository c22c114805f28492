"""The same requests on a community ten times the size."""

import random
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial

from bench import checking, reads
from bench.figures import Figure, interleaved, milliseconds, ratios
from bench.site import HOME, Site


def compare(usual: Site, large: Site) -> Iterator[Figure]:
    def growth(rounds: int, measure: Callable[[Site], float]) -> list[float]:
        found = interleaved(rounds, large=partial(measure, large), usual=partial(measure, usual))
        return ratios(found["large"], found["usual"])

    usual.warm()
    large.warm()
    yield Figure(
        "At 10 times the size: warm reads ÷ before", growth(5, reads.peak), "", at_least=0.8
    )
    for name, measure in TIMED.items():
        yield Figure(f"At 10 times: a {name}'s time ÷ before", growth(7, measure), "", at_most=2)


def _cold(site: Site) -> float:
    site.cache.flushall()
    times = [milliseconds(partial(site.call, name, "GET", HOME)) for name in site.readers[:20]]
    checking.check(site, site.readers[0])
    return statistics.median(times)


def _deep_page(site: Site) -> float:
    """Pages from the 1,000th entry on, which no window holds."""
    times, cursor = [], ""
    for limit in [100] * 10 + [20] * 10:
        started = time.perf_counter()
        page = site.call("follows200", "GET", HOME, params={"cursor": cursor, "limit": limit})
        times.append(time.perf_counter() - started)
        cursor = page["next_cursor"]
    return statistics.median(times[10:])


def _post(site: Site) -> float:
    posts = [
        partial(site.call, name, "POST", "/v1/tweets", json={"text": "One more"})
        for name in random.sample(site.readers, 20)
    ]
    taken = statistics.median(map(milliseconds, posts))
    site.drain()
    return taken


# What one client waits for. Cold reads come last, as they empty the cache.
TIMED = {"deep page": _deep_page, "post": _post, "cold read": _cold}
