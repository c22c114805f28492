"""Time searches over HTTP, on a stack of its own with a million tweets: `python -m bench.search`.

Every answer is compared with one worked out from the corpus, without the index. Exits with 1 if
one is wrong, or if any kind of query takes longer than the budget at p99.
"""

import argparse
import math
import os
import random
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import accumulate, islice, product
from pathlib import Path

import django
import httpx
import psycopg

from tests.stack.harness import Stack

BUDGET_MS = 500
PAGE = 20
TOP_POOL = 1000
VOCABULARY = 100_000
FIRST_MS = 1_704_067_200_000  # The corpus covers the year 2024.
DAY_MS = 86_400_000
SPAN_MS = 366 * DAY_MS
TWITTER_EPOCH_MS = 1288834974657

SYLLABLES = [consonant + vowel for consonant, vowel in product("bdfgklmnprstvz", "aeiou")]
SPELLINGS = ("".join(each) for size in (1, 2, 3) for each in product(SYLLABLES, repeat=size))
WORDS = list(islice(SPELLINGS, VOCABULARY))
_han = random.Random(0)
HAN_WORDS = [
    "".join(chr(0x4E00 + _han.randrange(3000)) for _ in range(_han.randint(2, 4)))
    for _ in range(20_000)
]


def zipf(size: int) -> list[float]:
    return list(accumulate(1 / rank for rank in range(1, size + 1)))


def display_name(user_id: int) -> str:
    return f"{WORDS[70 + user_id % 997]} {WORDS[5000 + user_id * 31 % 50_021]}".title()


class Corpus:
    """Tweet number `n` is the nth oldest. The same sizes always give the same tweets."""

    def __init__(self, size: int, accounts: int) -> None:
        rng = random.Random(1)
        self.size, self.accounts = size, accounts
        self.authors = rng.choices(range(1, accounts + 1), cum_weights=zipf(accounts), k=size)
        self.likes = [int(rng.paretovariate(1.2)) if rng.random() < 0.3 else 0 for _ in range(size)]
        self.texts = []
        weights, han_weights = zipf(len(WORDS)), zipf(len(HAN_WORDS))
        for n in range(size):
            if n % 10 == 0:
                text = "".join(rng.choices(HAN_WORDS, cum_weights=han_weights, k=8))
            else:
                text = " ".join(rng.choices(WORDS, cum_weights=weights, k=rng.randint(5, 25)))
            self.texts.append(f" {text} ")

    def ms(self, n: int) -> int:
        return FIRST_MS + n * SPAN_MS // self.size

    def id(self, n: int) -> int:
        return (self.ms(n) - TWITTER_EPOCH_MS) << 22


def load(corpus: Corpus, database: psycopg.Connection) -> None:
    """COPY the rows, and the entries that the indexer would write for them."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "twitter.settings")
    django.setup()
    from core.text import words
    from search import labels
    from search.backends import lexemes
    from search.engine import Document, Position

    def copy(table: str, rows: Iterator[tuple]) -> None:
        began = time.monotonic()
        # Building an index afterwards is several times quicker than feeding it.
        indexes = database.execute(
            "SELECT indexname, indexdef FROM pg_indexes WHERE tablename = %s AND indexdef ~ 'gin'",
            [table.split()[0]],
        ).fetchall()
        for name, _ in indexes:
            database.execute(f"DROP INDEX {name}")
        with database.cursor().copy(f"COPY {table} FROM STDIN") as stream:
            for row in rows:
                stream.write_row(row)
        for _, definition in indexes:
            database.execute(definition)
        print(f"Loaded {table.split()[0]} in {time.monotonic() - began:.0f} s", flush=True)

    def account(user_id: int) -> tuple:
        followers = corpus.accounts // user_id
        names = user_id, f"user{user_id}", display_name(user_id), followers, user_id <= 100
        return *names, "!", "", "", False, False, False, "2023-01-01", 0, 0, 0, 0

    def tweet(n: int) -> tuple:
        moment = datetime.fromtimestamp(corpus.ms(n) / 1000, UTC)
        head = corpus.id(n), corpus.id(n), corpus.authors[n], moment, corpus.texts[n].strip()
        return *head, "", False, False

    def entry(n: int) -> tuple:
        position, by = Position(corpus.ms(n), corpus.id(n)), labels.by(corpus.authors[n])
        document = Document(position, words.split(corpus.texts[n]), frozenset([by]))
        return *position, lexemes.vector(document), lexemes.wording(document.words)

    numbers = range(corpus.size)
    with database.transaction():
        database.execute("SET LOCAL maintenance_work_mem = '512MB'")
        database.execute("SET LOCAL session_replication_role = replica")  # No foreign key checks.
        copy(
            "accounts_user (id, username, display_name, follower_count, verified, password, email,"
            " bio, protected, is_staff, is_superuser, created_at, following_count,"
            " tweet_count, delivery, rises)",
            map(account, range(1, corpus.accounts + 1)),
        )
        copy(
            "tweets_tweet (id, conversation_id, author_id, created_at, text, content_warning,"
            " sensitive, imported)",
            map(tweet, numbers),
        )
        copy(
            "tweets_countershard (tweet_id, likes, shard, retweets, replies, quotes)",
            ((corpus.id(n), corpus.likes[n], 0, 0, 0, 0) for n in numbers if corpus.likes[n]),
        )
        copy("search_entry (posted_ms, tweet_id, lexemes, wording)", map(entry, numbers))
    database.execute("VACUUM ANALYZE")


@dataclass
class Case:
    q: str
    # Whether the tweet with this number matches; for `people`, the account with this id.
    matches: Callable[[int], bool]
    type: str = "latest"
    expected: list[int] = field(default_factory=list)


def cases(corpus: Corpus, rng: random.Random) -> dict[str, Case]:
    """One query of each kind."""
    texts = corpus.texts
    a, b, c = rng.sample(WORDS[:5], 3)
    middling, other = rng.sample(WORDS[100:3000], 2)
    rare, han = rng.choice(WORDS[50_000:]), rng.choice(HAN_WORDS[: rng.choice([5, 500, 20_000])])
    author = min(corpus.accounts, rng.choice([1, 30, 1000, 50_000]))
    start = FIRST_MS + rng.randrange(300) * DAY_MS
    end = start + 30 * DAY_MS
    since, until = (datetime.fromtimestamp(ms / 1000, UTC).date() for ms in (start, end))
    dates = f"since:{since} until:{until}"
    long_phrase = " ".join(rng.choices(WORDS[:4], k=6))
    someone = rng.randint(1, corpus.accounts)
    name, prefix = display_name(someone).lower()[:-1], rng.choice(["u", "user", "user1", "b"])

    def has(*parts: str) -> Callable[[int], bool]:
        first, *rest = (f" {part} " for part in parts)
        return lambda n: first in texts[n] and all(part in texts[n] for part in rest)

    def is_called(typed: str) -> Callable[[int], bool]:
        return lambda i: all(
            f" {part}" in f" user{i} {display_name(i).lower()}" for part in typed.split()
        )

    has_a, has_middling, has_other, has_rare = has(a), has(middling), has(other), has(rare)
    return {
        "rare word": Case(rare, has_rare),
        "absent word": Case(f"{rare}x", has(f"{rare}x")),
        "very common word": Case(a, has_a),
        "AND, common": Case(f"{a} {b} {c}", has(a, b, c)),
        "AND, rare and common": Case(f"{rare} {a}", has(rare, a)),
        "AND, middling": Case(f"{middling} {other}", has(middling, other)),
        "OR": Case(f"{rare} OR {other}", lambda n: has_rare(n) or has_other(n)),
        "negated": Case(f"{middling} -{a}", lambda n: has_middling(n) and not has_a(n)),
        "negated, nothing left": Case(f"{a} -{a}", lambda n: False),
        "phrase of 2 common words": Case(f'"{a} {b}"', has(f"{a} {b}")),
        "phrase of 6 common words": Case(f'"{long_phrase}"', has(long_phrase)),
        "CJK": Case(han, lambda n: han in texts[n]),
        "from:": Case(f"from:user{author}", lambda n: corpus.authors[n] == author),
        "from:, common word": Case(
            f"from:user{author} {a}", lambda n: corpus.authors[n] == author and has_a(n)
        ),
        "dates, common word": Case(
            f"{a} {dates}", lambda n: has_a(n) and start <= corpus.ms(n) < end
        ),
        "dates, middling word": Case(
            f"{middling} {dates}", lambda n: has_middling(n) and start <= corpus.ms(n) < end
        ),
        "top, common word": Case(a, has_a, "top"),
        "top, middling word": Case(middling, has_middling, "top"),
        "top, rare word": Case(rare, has_rare, "top"),
        "people, name": Case(name, is_called(name), "people"),
        "people, common prefix": Case(prefix, is_called(prefix), "people"),
    }


def expected(corpus: Corpus, case: Case) -> list[int]:
    """The first page. For `top`, the numbers of the matches that it may be ranked over."""
    if case.type == "people":
        ids = filter(case.matches, range(1, corpus.accounts + 1))
        pool = list(islice(ids, TOP_POOL))
        exact = [i for i in pool if f"user{i}" == case.q]
        return sorted(pool, key=lambda i: (i in exact, corpus.accounts // i, i))[::-1][:PAGE]
    newest = filter(case.matches, reversed(range(corpus.size)))
    if case.type == "top":
        return list(islice(newest, TOP_POOL))
    return [corpus.id(n) for n in islice(newest, PAGE)]


def verdict(corpus: Corpus, case: Case, answer: dict) -> str:
    """Whether the page is right, short (the search stopped early and said so), or wrong."""
    ids, may_be_short = [int(item["id"]) for item in answer["data"]], bool(answer["next_cursor"])
    if case.type != "top":
        if ids == case.expected and (len(ids) == PAGE or not may_be_short):
            return "right"
        return "short" if may_be_short and ids == case.expected[: len(ids)] else "wrong"
    ranks = [(corpus.likes[n], corpus.id(n)) for n in case.expected]
    for size in range(len(ranks), -1 if may_be_short else len(ranks) - 1, -1):
        if ids == [tweet_id for _, tweet_id in sorted(ranks[:size], reverse=True)[:PAGE]]:
            return "right" if size == len(ranks) else "short"
    return "wrong"


def measure(corpus: Corpus, url: str, variants: int, requests: int) -> bool:
    rng = random.Random(2)
    drawn = [cases(corpus, rng) for _ in range(variants)]
    passed = True
    print(f"{'query':26} {'p50 ms':>8} {'p99 ms':>8} {'short':>6} {'wrong':>6}")
    with httpx.Client(base_url=url, timeout=30, trust_env=False) as client:
        for _ in range(20):  # The web server's first requests load its code.
            client.get("/v1/timeline/public").raise_for_status()
        for kind in drawn[0]:
            times, verdicts = [], []
            for each in drawn:
                each[kind].expected = expected(corpus, each[kind])
            for number in range(requests):
                case = drawn[number % variants][kind]
                began = time.perf_counter()
                response = client.get("/v1/search", params={"q": case.q, "type": case.type})
                times.append((time.perf_counter() - began) * 1000)
                verdicts.append(verdict(corpus, case, response.raise_for_status().json()))
            p50, p99 = (sorted(times)[math.ceil(share * requests) - 1] for share in (0.5, 0.99))
            short, wrong = verdicts.count("short"), verdicts.count("wrong")
            print(f"{kind:26} {p50:8.1f} {p99:8.1f} {short:6} {wrong:6}", flush=True)
            passed &= p99 <= BUDGET_MS and not wrong
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tweets", type=int, default=1_000_000)
    parser.add_argument("--accounts", type=int, default=1_000_000)
    parser.add_argument("--requests", type=int, default=200, help="for each kind of query")
    parser.add_argument("--variants", type=int, default=20, help="different queries of each kind")
    parser.add_argument("--data-dir", type=Path, help="keep the data here; reuse it if it is there")
    parser.add_argument("--port", type=int)
    args = parser.parse_args()
    if min(args.tweets, args.accounts, args.requests, args.variants) < 1:
        parser.error("sizes start at 1")
    corpus = Corpus(args.tweets, args.accounts)
    with Stack(env={"TWITE_RATE_LIMITS": "off"}, data_dir=args.data_dir, port=args.port) as stack:
        with psycopg.connect(stack.status()["database_url"], autocommit=True) as database:
            held = database.execute(
                "SELECT (SELECT count(*) FROM tweets_tweet), (SELECT count(*) FROM accounts_user)"
            ).fetchone()
            if held == (0, 0):
                load(corpus, database)
            elif held != (args.tweets, args.accounts):
                sys.exit(f"{args.data_dir} has {held[0]:,} tweets and {held[1]:,} accounts.")
        print(f"{args.tweets:,} tweets, {args.accounts:,} accounts, {args.requests} requests each")
        passed = measure(corpus, stack.url, args.variants, args.requests)
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
