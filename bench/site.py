"""A running stack with the workload in it, its readers, and what their homes should be."""

import random
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import httpx
import psycopg
import redis

from bench import load, workload
from idgen import Snowflake
from tests.stack.harness import ROOT, Stack, wait_for
from twitter.stack.application import Application
from twitter.stack.folder import DataFolder
from twitter.stack.ports import LOOPBACK, free_port

READERS = 2000
HOME = "/v1/timeline/home"

# Home as the docs define it, in one slow statement that shares nothing with the product.
_HOME_ENTRIES = """
    WITH me AS (SELECT id FROM accounts_user WHERE lower(username) = %(name)s),
    known AS (TABLE me UNION SELECT target_id FROM accounts_follow, me WHERE source_id = me.id),
    muted AS (SELECT target_id FROM accounts_mute, me WHERE source_id = me.id),
    newest AS MATERIALIZED (
        SELECT t.id FROM known, LATERAL (
            SELECT id FROM tweets_tweet
            WHERE author_id = ANY(ARRAY[known.id]) AND deleted_at IS NULL
            ORDER BY author_id DESC, id DESC LIMIT %(depth)s
        ) t ORDER BY id DESC LIMIT %(depth)s
    )
    SELECT t.id, t.retweet_of_id FROM me, newest JOIN tweets_tweet t USING (id)
    JOIN tweets_tweet shown ON shown.id = coalesce(t.retweet_of_id, t.id)
    JOIN accounts_user writer ON writer.id = shown.author_id
    LEFT JOIN tweets_tweet quoted ON quoted.id = shown.quote_of_id
    LEFT JOIN tweets_tweet parent ON parent.id = t.reply_to_id
    WHERE shown.deleted_at IS NULL AND (NOT writer.protected OR writer.id IN (TABLE known))
        AND NOT EXISTS (SELECT FROM accounts_block
            WHERE (source_id, target_id) IN ((me.id, writer.id), (writer.id, me.id)))
        AND NOT ARRAY[t.author_id, writer.id, quoted.author_id] && ARRAY(TABLE muted)
        AND (parent.id IS NULL OR t.author_id = me.id OR parent.author_id IN (TABLE known))
    ORDER BY t.id DESC
"""
_FILL_BASELINE = """
    SELECT me.id, ARRAY(
        SELECT t.id FROM (
            SELECT me.id UNION ALL SELECT target_id FROM accounts_follow
            JOIN accounts_user a ON a.id = target_id WHERE source_id = me.id AND a.delivery = 0
        ) pushed, LATERAL (SELECT id FROM tweets_tweet WHERE author_id = ANY(ARRAY[pushed.id])
            AND deleted_at IS NULL AND id > %(after)s ORDER BY author_id DESC, id DESC LIMIT 800) t
        ORDER BY t.id DESC LIMIT 800
    ) FROM accounts_user me WHERE lower(username) = ANY(%(names)s)
"""


class Site:
    def __init__(self, stack: Stack) -> None:
        self.stack, self.port = stack, stack.port
        self.connect()
        self.http = httpx.Client(base_url=stack.url, timeout=30)
        self._tokens: dict[str, str] = {}
        self._baseline_reach = 0

    def connect(self) -> None:
        self.status = self.stack.status()
        self.db = psycopg.connect(self.status["database_url"], autocommit=True)
        self.cache = redis.Redis.from_url(self.status["redis_url"])

    @cached_property
    def readers(self) -> list[str]:
        names = self.db.execute("SELECT username FROM accounts_user WHERE username ~ '^u[0-9]'")
        readers = random.Random(0).sample(sorted(name for (name,) in names), READERS)
        self.sign_in(*readers)
        return readers

    @cached_property
    def settings(self) -> dict[str, str]:
        return dict(DataFolder(self.stack.data_dir).running().settings)

    def sign_in(self, *names: str) -> None:
        if new := [name for name in names if name not in self._tokens]:
            self._tokens.update(
                zip(new, self.stack.twite("token", *new).stdout.split(), strict=True)
            )

    def token(self, name: str) -> str:
        self.sign_in(name)
        return self._tokens[name]

    def id_of(self, name: str) -> int:
        query = "SELECT id FROM accounts_user WHERE lower(username) = %s"
        return self.db.execute(query, [name]).fetchone()[0]

    def call(self, name: str, method: str, path: str, **options: Any) -> Any:
        headers = {"Authorization": f"Bearer {self.token(name)}"}
        return self.http.request(method, path, headers=headers, **options).raise_for_status().json()

    def request(self, name: str, method: str = "GET", path: str = HOME, body: Any = None) -> bytes:
        return load.request(method, path, self.token(name), body)

    def post(self, name: str) -> bytes:
        return self.request(
            name, "POST", "/v1/tweets", {"text": "A tweet, of a usual sort. #bench"}
        )

    def like(self) -> bytes:
        """By a reader, of a tweet that other readers have on their first pages too."""
        name, tweet_id = random.choice(self._on_first_pages)
        return self.request(name, "POST", f"/v1/tweets/{tweet_id}/like")

    @cached_property
    def _on_first_pages(self) -> list[tuple[str, str]]:
        pages = {name: self.call(name, "GET", HOME)["data"] for name in self.readers[:500]}
        return [(name, tweet["id"]) for name, page in pages.items() for tweet in page]

    def warm(self) -> None:
        load.all_of(self.port, [self.request(name) for name in self.readers], connections=4)

    def followers_of(self, name: str) -> list[str]:
        query = "SELECT username FROM accounts_follow JOIN accounts_user u ON u.id = source_id"
        names = [n for (n,) in self.db.execute(f"{query} WHERE target_id = %s", [self.id_of(name)])]
        self.sign_in(*names)
        return names

    def drain(self, queue: str = "%") -> None:
        deadline = time.monotonic() + 120
        while self.db.execute(
            "SELECT FROM outbox_job WHERE queue LIKE %s LIMIT 1", [queue]
        ).rowcount:
            if time.monotonic() > deadline:
                raise TimeoutError("The outbox did not empty.")
            time.sleep(0.005)

    def expected_home(self, name: str, depth: int = 400) -> list[int]:
        """Its start: only the newest `depth` tweets of those followed are looked at."""
        entries = self.db.execute(_HOME_ENTRIES, {"name": name, "depth": depth}).fetchall()
        shown = [original or tweet for tweet, original in entries]
        return [
            t for at, (t, original) in enumerate(entries) if original not in shown[at + 1 :][:40]
        ]

    def update_baseline(self) -> None:
        """The textbook design has no writer here, so its sorted sets are filled for it."""
        asked = {"names": self.readers, "after": self._baseline_reach}
        for user_id, ids in self.db.execute(_FILL_BASELINE, asked).fetchall():
            if ids:
                scores = {i: Snowflake.from_int(i).unix_ms for i in reversed(ids)}
                self.cache.zadd(f"baseline:{user_id}", scores)
                self.cache.zremrangebyrank(f"baseline:{user_id}", 0, -801)
        (self._baseline_reach,) = self.db.execute("SELECT max(id) FROM tweets_tweet").fetchone()

    @contextmanager
    def baseline(self) -> Iterator[int]:
        """The port of the textbook design, served as Twite is, with its sorted sets filled."""
        self.update_baseline()
        port = free_port()
        settings = self.settings | {"DJANGO_SETTINGS_MODULE": "bench.baseline.settings"}
        program = Application(ROOT, settings | {"PYTHONPATH": str(ROOT)}).web(LOOPBACK, port)
        server = program.spawn(self.stack.data_dir / "logs/baseline.log", stdin=subprocess.DEVNULL)
        try:
            wait_for(lambda: program.is_ready(None))
            yield port
        finally:
            server.terminate()
            server.wait()


@contextmanager
def running(folder: Path, graph: Path, times: int = 1, **options: Any) -> Iterator[Site]:
    """Builds the workload in `folder`, unless an earlier run has."""
    with Stack(data_dir=folder, **options) as stack:
        if not (built := folder / "workload-built").exists():
            print(f"Building {times * workload.TWEETS:,} tweets", file=sys.stderr)
            workload.build(stack, graph)
            if times > 1:
                workload.multiply(stack, times)
            built.touch()
        site = Site(stack)
        site.cache.flushall()
        yield site
