"""The whole product, over HTTP, on a real follow graph."""

import gzip
import random
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import httpx

from tests import public_data

SETTINGS = {"TWITE_CELEBRITY_THRESHOLD": "300", "TWITE_RATE_LIMITS": "off"}


def test_homes_equal_what_the_graph_says(new_stack):
    file = public_data.path("ego-twitter/ego-twitter-top5000.edges.gz")
    following, followers = defaultdict(set), defaultdict(set)
    for line in gzip.decompress(file.read_bytes()).decode().splitlines():
        source, target = (f"u{number}" for number in line.split())
        following[source].add(target)
        followers[target].add(source)
    chance = random.Random(1)
    readers = chance.sample(sorted(following), 200)
    # Half come from those whom one reader follows, so that their home outgrows its window.
    authors = chance.choices(sorted(followers), k=1000)
    authors += chance.choices(sorted(max(map(following.get, readers[:100]), key=len)), k=1000)
    chance.shuffle(authors)
    assert 50 < sum(len(followers[author]) >= 300 for author in authors) < 1000

    stack = new_stack(env=SETTINGS).start()
    assert "4,998 accounts and 299,818 follows" in stack.twite("import_graph", file).stdout
    names = sorted({*readers, *authors})
    tokens = dict(zip(names, stack.twite("token", *names).stdout.split(), strict=True))

    with httpx.Client(base_url=stack.url, timeout=30) as http, ThreadPoolExecutor(4) as pool:

        def call(name, method, path, **options):
            headers = {"Authorization": f"Bearer {tokens[name]}"}
            return http.request(method, path, headers=headers, **options).raise_for_status().json()

        def post(name):
            return int(call(name, "POST", "/v1/tweets", json={"text": name})["id"])

        def home(name):
            ids, query = [], {"limit": 100, "cursor": ""}
            while query["cursor"] is not None:
                page = call(name, "GET", "/v1/timeline/home", params=query)
                ids += [int(tweet["id"]) for tweet in page["data"]]
                query["cursor"] = page["next_cursor"]
            return ids

        assert not any(pool.map(home, readers[:100]))
        posted = sorted(zip(pool.map(post, authors), authors, strict=True), reverse=True)
        stack.drain()
        homes = dict(zip(readers, pool.map(home, readers), strict=True))

    for name, ids in homes.items():
        assert ids == [i for i, author in posted if author == name or author in following[name]]
    assert max(map(len, homes.values())) > 800
