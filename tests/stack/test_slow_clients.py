"""Slow and stalled clients hold no web thread. `bench.slow_clients` measures what they cost."""

import time
from contextlib import ExitStack
from urllib.parse import urlsplit

import psutil

from tests.ops.visitors import join, visitor
from tests.stack import slow
from tests.stack.harness import wait_for
from twitter.stack.program import allow_many_open_files

EACH = 500
LONGEST_TIME_OUT = 30
SCRIPT = "/static/drf_spectacular_sidecar/swagger-ui-dist/swagger-ui-bundle.js"


def test_everyone_else_is_served_and_those_that_stall_are_cut_off(new_stack):
    allow_many_open_files()
    stack = new_stack(env={"TWITE_RATE_LIMITS": "off"}).start()
    port, token, picture = stack.port, join(stack, "ada"), slow.noisy_png(1000)
    body = slow.multipart(picture)
    nginx = psutil.Process(stack.status()["pids"]["proxy"][1])

    def clients():
        return sum(each.status == "ESTABLISHED" for each in nginx.net_connections("tcp"))

    with ExitStack() as held, visitor(stack, token) as ada:
        made = ada.post("/v1/media", files={"file": picture}).raise_for_status().json()
        tweet = ada.post("/v1/tweets", json={"media_ids": [made["id"]]}).json()
        export = f"/v1/exports/{ada.post('/v1/exports', json={}).json()['id']}/download"
        wait_for(lambda: ada.head(export).status_code == 200)
        paths = [urlsplit(made["url"]).path, export, SCRIPT, urlsplit(made["url"]).path]

        stalled = [held.enter_context(slow.stall(port, n)) for n in range(EACH)]
        uploads, downloads = [], []
        for n in range(EACH):
            uploads.append(held.enter_context(slow.begin_upload(port, token, len(body))))
            uploads[-1].sendall(body[:100_000])
            download = held.enter_context(slow.begin(port, "GET", paths[n % len(paths)], token))
            downloads.append(slow.answer(download))
        assert {each.status for each in downloads} == {200}
        began = time.monotonic()

        assert ada.get("/healthz", timeout=10).status_code == 200
        assert ada.get("/v1/timeline/home", timeout=10).json()["data"][0]["id"] == tweet["id"]
        assert clients() > len(stalled) + len(uploads) + len(downloads)
        ada.close()

        # One of each keeps moving, for longer than any time-out.
        sent, received = 100_000, b""
        while clients() > 2:
            assert time.monotonic() - began < LONGEST_TIME_OUT + 15
            uploads[0].sendall(body[sent : (sent := sent + 16_000)])
            received += downloads[0].read(16_000)
            time.sleep(0.5)
        uploads[0].sendall(body[sent:])
        assert slow.answer(uploads[0]).status == 201
        assert len(received + downloads[0].read()) == int(downloads[0].headers["Content-Length"])
