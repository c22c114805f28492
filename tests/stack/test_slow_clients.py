"""Slow and stalled clients hold no web thread. `bench.slow_clients` measures what they cost."""

import re
import signal
import time
from contextlib import ExitStack
from urllib.parse import urlsplit

import psutil
import pytest

from tests.ops.visitors import join, visitor
from tests.stack import slow
from tests.stack.harness import Stack, wait_for
from twitter.stack.program import allow_many_open_files

EACH = 500
SHORT_TIME_OUT = 3
SCRIPT = "/static/drf_spectacular_sidecar/swagger-ui-dist/swagger-ui-bundle.js"


class Site:
    def __init__(self, stack):
        self.stack, self.token, picture = stack, join(stack, "ada"), slow.noisy_png(1000)
        self.body = slow.multipart(picture)
        with visitor(stack, self.token) as ada:
            made = ada.post("/v1/media", files={"file": picture}).raise_for_status().json()
            self.tweet = ada.post("/v1/tweets", json={"media_ids": [made["id"]]}).json()
            export = f"/v1/exports/{ada.post('/v1/exports', json={}).json()['id']}/download"
            wait_for(lambda: ada.head(export).status_code == 200)
        self.files = [urlsplit(made["url"]).path, export, SCRIPT]

    def crowd(self, held, count):
        """That many uploads, downloads and stalled connections. Returns the first two kinds."""
        port, uploads, downloads = self.stack.port, [], []
        for n in range(count):
            download = slow.begin(port, "GET", self.files[n % len(self.files)], self.token)
            downloads.append(slow.answer(held.enter_context(download)))
        assert {each.status for each in downloads} == {200}
        for _ in range(count):
            uploads.append(held.enter_context(slow.begin_upload(port, self.token, len(self.body))))
            uploads[-1].sendall(self.body[:100_000])
        for kind in range(count):
            held.enter_context(slow.stall(port, kind))
        return uploads, downloads

    def nginx(self):
        return [psutil.Process(pid) for pid in self.stack.status()["pids"]["proxy"]]


def clients_of(workers):
    connections = [each for worker in workers for each in worker.net_connections("tcp")]
    return sum(each.status == "ESTABLISHED" for each in connections)


@pytest.fixture(scope="module")
def site():
    allow_many_open_files()
    with Stack(env={"TWITE_RATE_LIMITS": "off"}) as stack:
        yield Site(stack)


def test_everyone_else_is_served_beside_500_of_each_kind(site):
    with ExitStack() as held, visitor(site.stack, site.token) as ada:
        site.crowd(held, EACH)
        assert ada.get("/healthz", timeout=10).status_code == 200
        assert ada.get("/v1/timeline/home", timeout=10).json()["data"][0]["id"] == site.tweet["id"]
        assert clients_of(site.nginx()[1:]) > 3 * EACH


def test_those_that_stall_are_cut_off_and_those_that_move_are_not(site):
    running = site.stack.data_dir / "proxy/nginx.conf"
    time_outs = r"(?m)^    (client_header|client_body|send)_timeout [23]0s"
    shortened, count = re.subn(time_outs, rf"\1_timeout {SHORT_TIME_OUT}s", running.read_text())
    assert count == 3
    running.write_text(shortened)
    master, *old = site.nginx()
    master.send_signal(signal.SIGHUP)
    wait_for(lambda: not any(each.is_running() for each in old))
    _, *workers = site.nginx()

    with ExitStack() as held:
        (upload, *_), (download, *_) = site.crowd(held, 4)
        began, sent, received = time.monotonic(), 100_000, b""
        while clients_of(workers) > 2 or time.monotonic() < began + SHORT_TIME_OUT + 1:
            assert time.monotonic() < began + SHORT_TIME_OUT + 10
            upload.sendall(site.body[sent : (sent := sent + 16_000)])
            received += download.read(32_000)
            time.sleep(0.1)
        upload.sendall(site.body[sent:])
        assert len(received + download.read()) == int(download.headers["Content-Length"])
        assert slow.answer(upload).status == 201
