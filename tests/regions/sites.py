"""Two regions on loopback, with 40 ms each way on every line between them."""

import socket
from contextlib import ExitStack

import httpx

from tests.drill.machine import Machine
from tests.link import Link
from tests.scale.postgres import Replica
from tests.stack.harness import Stack, wait_for
from twitter.stack.folder import DataFolder
from twitter.stack.ports import LOOPBACK

DELAY_SECONDS = 0.04
NAME = "far"


class Regions(ExitStack):
    """`env` goes to both. Without a `store`, the second's bucket is at a port that is shut."""

    def __init__(self, env=None, *, store=None, first=None, far_env=None):
        super().__init__()
        self._env, self._store, self.first = env or {}, store, first
        self._far_env = far_env or {}

    def __enter__(self):
        try:
            self._start()
        except BaseException:
            self.close()
            raise
        return self

    def _start(self):
        shared = self._env | (self._store.settings if self._store else {})
        self.link = self.enter_context(Link())
        self.first = self.first or self.enter_context(Stack(env=shared))
        settings = DataFolder(self.first.data_dir).running().settings
        database = settings["DATABASE_URL"]
        self.http, self.sql, self.wal = map(self.link.to, (self.first.url, database, database))
        self.replica = self.enter_context(
            Replica(self.wal.url, hot_standby_feedback="on", log_statement="none")
        )
        self.link.delay = DELAY_SECONDS
        self.env = shared | self._bucket() | self._far_env
        self.env |= {
            "TWITE_REGION": NAME,
            "TWITE_REGION_PRIMARY_URL": self.http.url,
            "TWITE_REGION_PRIMARY_DATABASE_URL": self.sql.url,
            "TWITE_BASE_URL": settings["TWITE_BASE_URL"],
            "TWITE_SECRET_KEY": settings["TWITE_SECRET_KEY"],
            "DATABASE_URL": self.replica.url,
        }
        self.second = self.enter_context(Stack(env=self.env))
        self.near, self.far = Machine(self.first), Machine(self.second)
        self.await_lease()

    def _bucket(self):
        if self._store:
            self.s3 = self.link.to(self._store.url)
            return {"TWITE_S3_ENDPOINT": self.s3.url}
        shut = self.enter_context(socket.socket())
        shut.bind((LOOPBACK, 0))
        return {
            "TWITE_S3_ENDPOINT": f"http://{LOOPBACK}:{shut.getsockname()[1]}",
            "TWITE_S3_BUCKET": "none",
            "TWITE_S3_ACCESS_KEY": "none",
            "TWITE_S3_SECRET_KEY": "none",
        }

    def has_lease(self):
        answer = httpx.get(f"{self.second.url}/readyz", trust_env=False)
        return answer.is_success and answer.json()["cache"] == "in use"

    def await_lease(self):
        wait_for(lambda: all(self.has_lease() for _ in range(4)))

    def await_link(self):
        """Until each web process passes requests on again, and the region has its lease."""

        def passes_on():
            return httpx.get(f"{self.second.url}/v1/server/events", trust_env=False).status_code

        wait_for(lambda: all(passes_on() != 503 for _ in range(4)))
        self.await_lease()

    def drain(self):
        self.first.drain()
        wait_for(lambda: not self.far.sql("SELECT FROM outbox_regionjob"))

    def generation(self):
        return self.near.sql("SELECT generation FROM outbox_region")[0][0]
