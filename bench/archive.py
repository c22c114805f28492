"""Time `twite import_archive` and watch its memory, on its own stack: `python -m bench.archive`.

First 100,000 tweets, until they are all in search; then a ZIP of several gigabytes, nearly all of
it direct messages' videos, by command and by upload. Exits with 1 on a wrong count or over budget.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from itertools import product
from pathlib import Path

import httpx
import psutil
import psycopg

from tests.stack.harness import Stack, wait_for
from tests.stack.throwaway import neutral_environment

BUDGET_SECONDS = 60
BUDGET_MB = 300
FIRST_SECOND = 1_230_000_000  # Late in 2008, so that some are from before Snowflakes.
SPAN_SECONDS = 15 * 365 * 86_400
WORDS = ["".join(each) for each in product("bdklmnst", "aeiou", "bdklmnst", "aeiou", "lmnrst")]

_COUNTS = """
    SELECT count(*), count(reply_to_id), count(entry.tweet_id),
        count(*) FILTER (WHERE reply_to_id >= tweet.id)
    FROM tweets_tweet tweet JOIN accounts_user author ON author.id = author_id
    LEFT JOIN search_entry entry ON entry.tweet_id = tweet.id
    WHERE username = %s AND deleted_at IS NULL
"""


def tweets(count: int, span_seconds: int) -> Iterator[dict[str, object]]:
    """Newest first. One in five goes on a thread, and many have a link, a mention or a tag."""
    chance = random.Random(0)
    for number in range(count, 0, -1):
        words = chance.choices(WORDS, k=chance.randint(4, 28))
        links = []
        if number % 3 == 0:
            words.insert(0, f"@{chance.choice(WORDS)}")
        if number % 7 == 0:
            words.append(f"&amp; #{chance.choice(WORDS)} 😀")
        if number % 4 == 0:
            words.append(short := f"https://t.co/{number:010x}")
            links.append({"url": short, "expanded_url": f"https://example.com/posts/{number}"})
        moment = datetime.fromtimestamp(FIRST_SECOND + span_seconds * number // count, UTC)
        tweet = {
            "edit_info": {"initial": {"editTweetIds": [str(number)], "editsRemaining": "5"}},
            "retweeted": False,
            "source": '<a href="https://mobile.twitter.com" rel="nofollow">Twitter Web App</a>',
            "entities": {"hashtags": [], "symbols": [], "user_mentions": [], "urls": links},
            "display_text_range": ["0", "140"],
            "favorite_count": str(chance.randrange(50)),
            "id_str": str(number),
            "id": str(number),
            "created_at": moment.strftime("%a %b %d %H:%M:%S +0000 %Y"),
            "full_text": " ".join(words),
            "lang": "en",
        }
        yield tweet | ({"in_reply_to_status_id_str": str(number - 1)} if number % 5 == 0 else {})


def write(path: Path, count: int, span_seconds: int, ballast_gb: float = 0) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        noise = os.urandom(2**22)
        for number in range(int(ballast_gb * 256)):
            archive.writestr(f"data/direct_messages_media/{number}.mp4", noise, zipfile.ZIP_STORED)
        with archive.open("data/tweets.js", "w", force_zip64=True) as file:
            file.write(b"window.YTD.tweets.part0 = [")
            for at, tweet in enumerate(tweets(count, span_seconds)):
                record = json.dumps({"tweet": tweet}, indent=2, ensure_ascii=False)
                file.write(f"{',' if at else ''}\n{record}".encode())
            file.write(b"\n]")


def by_command(stack: Stack, *args: object) -> float:
    """Returns the process's peak resident memory, in MB."""
    env = neutral_environment() | {"TWITE_DATA_DIR": str(stack.data_dir)}
    command = [*stack.command, "import_archive", *map(str, args)]
    with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL) as process:
        usage = os.wait4(process.pid, 0)[2]
    return usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def by_upload(stack: Stack, username: str, path: Path) -> float:
    """Returns the most that any of Twite's own processes was seen to hold, in MB."""
    pids = stack.status()["pids"]
    parents = [psutil.Process(pid) for name in ("web", "worker") for pid in pids[name]]
    processes = [*parents, *(child for parent in parents for child in parent.children(True))]
    headers = {"Authorization": f"Bearer {stack.twite('token', username).stdout.strip()}"}

    def upload() -> None:
        with httpx.Client(base_url=stack.url, headers=headers, timeout=600) as http:
            with path.open("rb") as file:
                job = http.post("/v1/imports", files={"file": file}).raise_for_status().json()
            url = f"/v1/imports/{job['id']}"
            wait_for(lambda: http.get(url).json()["state"] in ("done", "failed"), seconds=600)

    peak = 0
    with ThreadPoolExecutor() as pool:
        uploading = pool.submit(upload)
        while not uploading.done():
            peak = max(peak, *(process.memory_info().rss for process in processes))
            time.sleep(0.1)
        uploading.result()
    return peak / 1e6


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tweets", type=int, default=100_000)
    parser.add_argument("--gigabytes", type=float, default=3, help="needs twice this of free disk")
    parser.add_argument("--same-second", action="store_true", help="date all the tweets alike")
    args = parser.parse_args()
    span = 0 if args.same_second else SPAN_SECONDS
    is_good = True
    with tempfile.TemporaryDirectory(prefix="twite-bench-") as folder, Stack() as stack:
        many, large, pairs = (Path(folder) / name for name in ("many.zip", "large.zip", "pairs"))
        write(many, args.tweets, span)
        write(large, 1000, span, args.gigabytes)
        pairs.write_text("ada bob\ncy bob\n")
        stack.twite("import_graph", pairs)
        size = f"{large.stat().st_size / 1e9:.1f} GB ZIP"
        runs = [
            (f"{args.tweets:,} tweets", "ada", args.tweets, by_command, many),
            (f"{size}, by command", "bob", 1000, by_command, large),
            (f"{size}, by upload", "cy", 1000, by_upload, large),
        ]
        for name, username, count, run, path in runs:
            began = time.monotonic()
            megabytes = run(stack, username, path)
            seconds = time.monotonic() - began
            with psycopg.connect(stack.status()["database_url"]) as database:
                counts = database.execute(_COUNTS, [username]).fetchone()
            verdict = "ok"
            if counts != (count, count // 5, count, 0):
                verdict = f"WRONG: {counts}"
            elif megabytes > BUDGET_MB or (path == many and seconds > BUDGET_SECONDS):
                verdict = "OVER BUDGET"
            print(f"{name:<26}{seconds:7.1f} s{megabytes:7.0f} MB  {verdict}", flush=True)
            is_good &= verdict == "ok"
    return 0 if is_good else 1


if __name__ == "__main__":
    sys.exit(main())
