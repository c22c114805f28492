"""A second region, 40 ms away each way, on the same cores as the first."""

import random
import time
from collections.abc import Iterator

from bench import load
from bench.figures import Figure, interleaved, milliseconds, percentile, ratios
from bench.site import HOME, Site
from tests.regions.sites import Regions
from tests.stack.harness import wait_for

ROUNDS, SECONDS = 5, 3
SAMPLES = 100
READERS = 500
POSTS_WHILE_CUT = 2000
AUTHOR = "has200"


def measure(site: Site) -> Iterator[Figure]:
    followers = site.followers_of(AUTHOR)
    site.sign_in(AUTHOR)
    try:
        with Regions(first=site.stack) as regions:
            readers = [*site.readers[:READERS], *followers]
            homes = [site.request(name) for name in readers]
            for port in (site.port, regions.second.port):
                load.all_of(port, homes * 3, connections=4)
            yield from _reads(site, regions, homes)
            yield from _writes(site, regions, followers)
            yield from _cut(site, regions, readers)
    finally:  # Or the parts that follow would make its jobs for another minute.
        site.db.execute("DELETE FROM outbox_region; DELETE FROM outbox_regionjob")


def _reads(site: Site, regions: Regions, homes: list[bytes]) -> Iterator[Figure]:
    regions.http.sent.clear()
    rates = interleaved(
        ROUNDS,
        first=lambda: load.peak(site.port, homes, SECONDS),
        second=lambda: load.peak(regions.second.port, homes, SECONDS),
    )
    yield Figure(
        "Second region: warm reads ÷ the first's", ratios(rates["second"], rates["first"]), ""
    )
    crossed = regions.http.sent.count(b"GET ")
    yield Figure("Second region: of those, passed on", [crossed], "reads", at_most=0)


def _writes(site: Site, regions: Regions, followers: list[str]) -> Iterator[Figure]:
    far = regions.second.url
    posts, deletes, delays = [], [], []
    for _ in range(SAMPLES):
        started = time.perf_counter()
        own = site.call(AUTHOR, "POST", f"{far}/v1/tweets", json={"text": "From afar"})["id"]
        posts.append((time.perf_counter() - started) * 1000)
        if own not in _first_page(site, far, AUTHOR):
            raise load.WrongAnswer(f"{own} did not show at once")
        deletes.append(_delete(site, own))
        if own in _first_page(site, far, AUTHOR):
            raise load.WrongAnswer(f"{own} showed after its delete")
        delays.append(_until_seen(site, far, random.choice(followers)))
    yield Figure("Second region: a post there", posts, "ms")
    yield Figure("Second region: a delete in the first", deletes, "ms")
    name = "Second region: a post in the first until a follower sees it"
    yield Figure(f"{name}, p50", percentile(delays, 50), "ms")
    yield Figure(f"{name}, p99", percentile(delays, 99), "ms", at_most=2000)


def _cut(site: Site, regions: Regions, readers: list[str]) -> Iterator[Figure]:
    far, checked = regions.second.url, random.sample(readers, 20)
    doomed = site.call(AUTHOR, "POST", "/v1/tweets", json={"text": "Soon gone"})["id"]
    with regions.link.cut():
        yield Figure("Link cut: the next delete in the first", [_delete(site, doomed)], "ms")
        refusal = milliseconds(lambda: _expect(503, site.http.get(far + HOME).status_code))
        yield Figure("Link cut: the first 503 in the second", [refusal], "ms", at_most=3000)
        posts = [site.post(random.choice(site.readers)) for _ in range(POSTS_WHILE_CUT)]
        load.all_of(site.port, posts, connections=4)
        site.drain()
        expected = {name: [str(each) for each in site.expected_home(name)] for name in checked}
        (jobs,) = site.db.execute("SELECT count(*) FROM outbox_regionjob").fetchone()
    healed = time.perf_counter()
    wait_for(
        lambda: not site.db.execute("SELECT FROM outbox_regionjob LIMIT 1").rowcount, seconds=120
    )
    regions.await_lease()
    seconds = time.perf_counter() - healed
    for name, home in expected.items():
        page = _first_page(site, far, name)
        _expect(home[: max(len(page), 1)], page)
    name = f"Link back after {POSTS_WHILE_CUT:,} posts"
    yield Figure(f"{name}: homes are right and local in", [seconds], "s", at_most=30)
    yield Figure(f"{name}: jobs a second", [jobs / seconds], "/s")


def _first_page(site: Site, url: str, name: str) -> list[str]:
    return [tweet["id"] for tweet in site.call(name, "GET", url + HOME)["data"]]


def _delete(site: Site, tweet_id: str) -> float:
    headers = {"Authorization": f"Bearer {site.token(AUTHOR)}"}
    return milliseconds(
        lambda: site.http.delete(f"/v1/tweets/{tweet_id}", headers=headers).raise_for_status()
    )


def _until_seen(site: Site, url: str, follower: str) -> float:
    started = time.perf_counter()
    tweet_id = site.call(AUTHOR, "POST", "/v1/tweets", json={"text": "Seen yet?"})["id"]
    wait_for(lambda: tweet_id in _first_page(site, url, follower), every=0.01)
    return (time.perf_counter() - started) * 1000


def _expect(expected: object, found: object) -> None:
    if found != expected:
        raise load.WrongAnswer(f"{found} is not {expected}")
