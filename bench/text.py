"""Time what posting does to a text, on inputs crafted to be slow: `python -m bench.text`.

Exits with 1 if any takes longer than the budget. `--search N` also tries N random repeating
patterns, to look for a slow input that nobody thought of.
"""

import argparse
import random
import statistics
import sys
import time

from tweets.text import MAX_CODE_POINTS, extract, normalize, weighted_length
from tweets.text.urls import find_urls

BUDGET_MS = 10
RUNS = 21
ORDINARY = "Tea with @ann and @bob at the café ☕ #tea #london https://example.com/menu?day=2"
FRAGMENTS = [
    *"@#$./:?=()[],_- a1éあ漢😀\u200d\u0301\u0316\u0f73\ufb2c\U0001d160",
    *(
        "http://",
        "://",
        "t.co/",
        "a.co",
        ".co",
        ".中国",
        "rt",
        "l·",
        "{",
        "/wiki/",
        "%",
        "\u00ad",
        '"',
    ),
]


def fill(unit: str, prefix: str = "", suffix: str = "") -> str:
    """Repeat `unit` up to the size limit."""
    room = MAX_CODE_POINTS - len(prefix) - len(suffix)
    return prefix + (unit * room)[:room] + suffix


def long_domain(first: str, step: int, size: int) -> str:
    label = "".join(chr(ord(first) + step * n) for n in range(size))
    return f"http://{label}.{label}.{label}.{label}.com "


CRAFTED = {
    "one word": fill("a"),
    "labels, no top-level domain": fill("aa."),
    "labels, then a top-level domain": fill("a.", suffix="a.com"),
    "Japanese labels": fill("ああ.", prefix="http://"),
    "hyphens": fill("a-", prefix="http://"),
    "schemes": fill("http://"),
    "URLs": fill("a.co "),
    "near URLs": fill("a.a "),
    "URLs in Chinese": fill("a.中国"),
    "international URLs": fill("é.co "),
    "URLs run together": fill(".中国a"),
    "international labels": fill("é." * 120 + "co "),
    "long kana domains": fill(long_domain("ぁ", 1, 40)),
    "long Han domains": fill(long_domain("一", 331, 18)),
    "trailing dots": fill(".", prefix="http://a.co/"),
    "open brackets": fill("a.co/("),
    "nested brackets": fill("(a.co/)", prefix="a.co/("),
    "brackets of each kind": fill("a.co/([{«"),
    "paths that end at Chinese": fill("a.co/a中"),
    "paths that end at a particle": fill("あa.co/中を"),
    "paths that end at emoji": fill("http://a.co/a😀"),
    "Chinese in open brackets": fill("中", prefix="a.co/(((((((("),
    "middle dots": fill("l·"),
    "unlinked addresses": fill("://a/("),
    "mentions": fill("@a "),
    "mentions in Japanese": fill("あ@a"),
    "e-mail addresses": fill("あ@a.co"),
    "handles in a path": fill("/@a", prefix="://"),
    "hashtags": fill("#a "),
    "hashtag with no letter": fill("1", prefix="#"),
    "cashtags": fill("$a "),
    "emoji": fill("😀"),
    "joined emoji": fill("👩🏽\u200d"),
    "marks out of order": fill("\u0301\u0316", prefix="a"),
    "marks that decompose": fill("\u0344\u0f73"),
    "marks that alternate with class 0": fill("\u0344\u034f"),
    "short piles of marks": fill("a" + "\u0344\u0f73" * 15),
    "triples under NFC": fill("\ufb2c", prefix="a.co/"),
    "astral, triples under NFC": fill("\U0001d160", prefix="http://"),
}


def milliseconds(text: str, runs: int = RUNS) -> float:
    """The median CPU time to normalize, count and extract, with nothing cached."""
    times = []
    for _ in range(runs):
        find_urls.cache_clear()
        start = time.process_time()
        normalized = normalize(text)
        weighted_length(normalized)
        extract(normalized)
        times.append(time.process_time() - start)
    return statistics.median(times) * 1000


def slowest_random(count: int) -> dict[str, str]:
    rng = random.Random(0)
    units = ("".join(rng.choices(FRAGMENTS, k=rng.randint(1, 5))) for _ in range(count))
    texts = {fill(unit, prefix=rng.choice(["", "http://", "a.co/", "#"])) for unit in units}
    slowest = sorted(texts, key=lambda text: milliseconds(text, runs=1))[-5:]
    return {f"random: {text[:16]!a}": text for text in slowest}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--search", type=int, default=0, metavar="N")
    inputs = {"an ordinary tweet": ORDINARY, **CRAFTED}
    inputs |= slowest_random(parser.parse_args().search)
    results = sorted((milliseconds(text), name) for name, text in inputs.items())
    for elapsed, name in results:
        print(f"{elapsed:7.2f} ms  {name}")
    return int(results[-1][0] > BUDGET_MS)


if __name__ == "__main__":
    sys.exit(main())
