"""The same requests on a coordinator with two workers, and on one plain Postgres, in turns."""

import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from bench import checking, coordinator, load, reads, site, workload
from bench.figures import Figure, interleaved, milliseconds, ratios
from bench.site import HOME, Site
from tests.scale.citus import Cluster
from tests.stack.harness import Stack

ROUNDS = 7
MOST_TIMES_SLOWER = 3
PAGE = 20
SEARCHES = 6  # Of each kind, in a round.

# The workload's own words are all common. Word `wN` comes with a chance in proportion to 1/N.
_ADD_RARER_WORDS = """
    SELECT setseed(0);
    UPDATE tweets_tweet SET text = text || ' w' || floor(100000 ^ random())
    WHERE text <> '' AND text !~ ' w[0-9]+$'
"""
# What those tweets and likes would have left on the coordinator. Only their size matters.
_ADD_SIDE_ROWS = """
    INSERT INTO tweets_hashtaguse (tag, tweet_id)
    SELECT hashtextextended(entities #>> '{hashtags,0,text}', 0), id FROM tweets_tweet
    WHERE entities #> '{hashtags,0}' IS NOT NULL ORDER BY id;
    INSERT INTO notifications_notification (id, type, state, actor_id, recipient_id, tweet_id)
    SELECT row_number() OVER (ORDER BY target.id), type, 0, actor_id, target.author_id, about_id
    FROM (
        SELECT 'like', user_id, tweet_id, tweet_id FROM tweets_like
        UNION ALL
        SELECT type, author_id, target_id, coalesce(retweet_of_id, id) FROM tweets_tweet, LATERAL (
            VALUES ('retweet', retweet_of_id), ('reply', reply_to_id), ('quote', quote_of_id)
        ) link(type, target_id) WHERE deleted_at IS NULL
    ) reaction(type, actor_id, target_id, about_id)
    JOIN tweets_tweet target ON target.id = target_id AND target.author_id <> actor_id
"""
# Without the index.
_CONTAINING = """
    SELECT t.id FROM tweets_tweet t JOIN accounts_user author ON author.id = t.author_id
    WHERE NOT author.protected AND ' ' || replace(t.text, '#', '') || ' ' LIKE ALL(%s)
    ORDER BY t.id DESC LIMIT %s
"""


class Sharded(Site):
    def __init__(self, stack: Stack, twin: Site) -> None:
        super().__init__(stack)
        self._twin = twin

    def expected_home(self, name: str, depth: int = 400) -> list[int]:
        """Citus refuses that statement, so the twin answers. It holds until either is posted to."""
        return self._twin.expected_home(name, depth)


def measure(folder: Path, graph: Path) -> Iterator[Figure]:
    with _searchable(folder, graph) as plain, Cluster() as cluster:
        _copy(plain, cluster)
        with Stack(env={"DATABASE_URL": cluster.coordinator.url()}) as stack:
            taken = milliseconds(partial(stack.twite, "shard", timeout=900))
            yield Figure("`twite shard`", [taken / 1000], "s")
            for node in (cluster.coordinator, *cluster.workers):
                node.ask("VACUUM ANALYZE")
                node.ask("CHECKPOINT")
            sharded = Sharded(stack, plain)
            yield from coordinator.bytes_kept(cluster)
            yield from _reads(sharded, plain)
            yield from _times("Post", sharded, plain, _post)
            yield from coordinator.write_work(cluster, sharded, plain)


@contextmanager
def _searchable(folder: Path, graph: Path) -> Iterator[Site]:
    with site.running(folder, graph) as plain:
        if not (indexed := folder / "workload-indexed").exists():
            print("Indexing them", file=sys.stderr)
            plain.drain()
            with workload.connect(plain.stack) as db:
                db.execute(_ADD_RARER_WORDS)
                db.execute(_ADD_SIDE_ROWS)
                db.execute("VACUUM FULL tweets_tweet")
            plain.stack.twite("reindex", timeout=1800)
            indexed.touch()
        workload.settle(plain.stack)
        yield plain


def _copy(plain: Site, cluster: Cluster) -> None:
    programs, url = cluster.coordinator.programs, cluster.create()
    with tempfile.NamedTemporaryFile() as dump:
        save = [programs / "pg_dump", "--format=custom", "--compress=0", f"--file={dump.name}"]
        subprocess.run([*save, plain.status["database_url"]], check=True)
        restore = [programs / "pg_restore", "--jobs=2", f"--dbname={url}", dump.name]
        subprocess.run(restore, check=True)
    cluster.coordinator.ask("ANALYZE")


def _times(
    name: str, sharded: Site, plain: Site, turn: Callable[[Site, random.Random], float]
) -> Iterator[Figure]:
    """Each site draws from a generator of its own, so that both get the same requests."""
    found = interleaved(
        ROUNDS,
        sharded=partial(turn, sharded, random.Random(0)),
        plain=partial(turn, plain, random.Random(0)),
    )
    yield Figure(f"{name}, plain", found["plain"], "ms")
    yield Figure(f"{name}, on shards", found["sharded"], "ms")
    slower = ratios(found["sharded"], found["plain"])
    yield Figure(f"{name}, on shards ÷ plain", slower, "", at_most=MOST_TIMES_SLOWER)


def _reads(sharded: Site, plain: Site) -> Iterator[Figure]:
    homes = {
        "a reader's": plain.readers,
        "following 200": ["follows200"],
        "following 5,000": ["follows5000"],
    }
    for kind, names in homes.items():
        yield from _times(f"Cold home, {kind}", sharded, plain, partial(_cold, names))
    for kind, draw in QUERIES.items():
        turn = partial(_search, draw, Matches(plain))
        yield from _times(f"Search, {kind}", sharded, plain, turn)
    for each in (sharded, plain):
        each.warm()
        load.peak(each.port, [each.request(name) for name in each.readers], reads.SECONDS)
    rates = interleaved(
        reads.ROUNDS, sharded=partial(reads.peak, sharded), plain=partial(reads.peak, plain)
    )
    yield Figure("Warm home, plain", rates["plain"], "/s")
    yield Figure("Warm home, on shards", rates["sharded"], "/s")
    yield Figure("Warm home, on shards ÷ plain", ratios(*rates.values()), "", at_least=0.9)


def _cold(names: list[str], each: Site, chance: random.Random) -> float:
    def first_read(name: str) -> float:
        each.cache.flushall()
        taken = milliseconds(partial(each.call, name, "GET", HOME))
        checking.check(each, name)
        return taken

    each.sign_in(*names)
    return statistics.median(map(first_read, chance.choices(names, k=3)))


def _common(chance: random.Random, count: int = 1) -> list[str]:
    return chance.sample(workload.WORDS, count)


QUERIES: dict[str, Callable[[random.Random], list[str]]] = {
    "a rare word": lambda chance: [f"w{chance.randrange(5000, 50_000)}"],
    "a middling word": lambda chance: [f"w{chance.randrange(10, 300)}"],
    "a common word": _common,
    "three common words": partial(_common, count=3),
    "a rare and a common word": lambda chance: [
        f"w{chance.randrange(1000, 5000)}",
        *_common(chance),
    ],
    "a phrase of four common words": lambda chance: [" ".join(_common(chance, 4))],
}


class Matches:
    """What a search should find."""

    def __init__(self, plain: Site) -> None:
        self._db = plain.db
        self._known: dict[tuple[str, ...], list[int]] = {}

    def of(self, terms: list[str]) -> list[int]:
        if (key := tuple(terms)) not in self._known:
            found = self._db.execute(_CONTAINING, [[f"% {term} %" for term in terms], PAGE])
            self._known[key] = [tweet_id for (tweet_id,) in found]
        return self._known[key]


def _search(
    draw: Callable[[random.Random], list[str]], matches: Matches, each: Site, chance: random.Random
) -> float:
    def timed(terms: list[str]) -> float:
        found: list[int] = []
        taken = milliseconds(lambda: found.extend(_first_matches(each, terms)))
        if found != matches.of(terms):
            raise load.WrongAnswer(f"{terms} found {found}, not {matches.of(terms)}")
        return taken

    return statistics.median(timed(draw(chance)) for _ in range(SEARCHES))


def _first_matches(each: Site, terms: list[str]) -> list[int]:
    """A whole page's worth, so that a search gains nothing by stopping early."""
    asked, found = {"q": " ".join(f'"{t}"' if " " in t else t for t in terms)}, list[int]()
    while len(found) < PAGE:
        page = each.call("fan0", "GET", "/v1/search", params=asked)
        found += [int(tweet["id"]) for tweet in page["data"]]
        if not page["next_cursor"]:
            break
        asked["cursor"] = page["next_cursor"]
    return found[:PAGE]


def _post(each: Site, chance: random.Random) -> float:
    """Worded like the workload's tweets, so that a kept workload stays the same to a search."""
    posted = {}

    def post(name: str, text: str) -> None:
        posted[name] = each.call(name, "POST", "/v1/tweets", json={"text": text})["id"]

    texts = {name: workload.some_text(chance)[0] for name in chance.sample(each.readers, 40)}
    times = [milliseconds(partial(post, name, text)) for name, text in texts.items()]
    each.drain()
    for name, tweet_id in posted.items():
        found = each.call(name, "GET", "/v1/search", params={"q": f"from:{name}"})["data"]
        if tweet_id not in [tweet["id"] for tweet in found]:
            raise load.WrongAnswer(f"{name} cannot find tweet {tweet_id}.")
    return statistics.median(times)
