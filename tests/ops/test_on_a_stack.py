"""Restarts, metrics, logs and heartbeats across real processes."""

import itertools
import json
import signal
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import pytest

from core import heartbeat
from tests.ops.visitors import join, scrape, visitor
from tests.stack.harness import Stack, wait_for
from tests.stack.observe import is_serving, own_processes
from twitter.stack.application import Application
from twitter.stack.folder import DataFolder, read_json
from twitter.stack.processes import Started, living, send, stop

pytestmark = pytest.mark.scale

LONGEST_LOAD_SECONDS = 240


@pytest.fixture(scope="module")
def site_packages(tmp_path_factory):
    """A folder on the stack's path, in which a test can install a faulty release."""
    return tmp_path_factory.mktemp("site")


@pytest.fixture(scope="module")
def stack(site_packages):
    env = {"TWITE_RATE_LIMITS": "off", "TWITE_LOG_FORMAT": "json", "PYTHONPATH": str(site_packages)}
    with Stack(env=env) as stack:
        yield stack


@contextmanager
def frozen(processes):
    send(signal.SIGSTOP, processes)
    try:
        yield
    finally:
        send(signal.SIGCONT, processes)


def test_a_restart_under_load_drops_no_request(stack):
    author, reader = join(stack, "ada"), join(stack, "bob")
    with visitor(stack, author) as ada, visitor(stack, reader) as bob:
        bob.post(f"/v1/users/{ada.get('/v1/users/me').json()['id']}/follow").raise_for_status()
    old, done, posted, numbers = own_processes(stack), threading.Event(), [], itertools.count()
    deadline = time.monotonic() + LONGEST_LOAD_SECONDS

    def read(http):
        http.get("/v1/timeline/home?limit=2").raise_for_status()

    def read_on_a_new_connection(http):
        http.get("/v1/users/me", headers={"Connection": "close"}).raise_for_status()

    def read_slowly(http):
        """At any moment, one connection has been accepted and has not sent its request."""
        with socket.create_connection(("127.0.0.1", stack.port), timeout=60) as slow:
            time.sleep(0.3)
            slow.sendall(b"GET /healthz HTTP/1.1\r\nHost: twite\r\nConnection: close\r\n\r\n")
            assert slow.makefile("rb").read().startswith(b"HTTP/1.1 200")

    def post(http):
        response = http.post("/v1/tweets", json={"text": f"number {next(numbers)}"})
        posted.append(response.raise_for_status().json()["id"])
        time.sleep(0.2)

    def keep_on(action, token):
        """Nothing is retried, so any failure ends the test."""
        with visitor(stack, token) as http:
            for count in itertools.count():
                if done.wait(0.005) or time.monotonic() > deadline:
                    return count
                action(http)

    before = scrape(stack).total("twite_responses_total", route="/v1/users/me")
    actions = [read_on_a_new_connection, read, read, read_slowly, read_slowly]
    with ThreadPoolExecutor(6) as pool:
        clients = [pool.submit(keep_on, action, reader) for action in actions]
        clients.append(pool.submit(keep_on, post, author))
        try:
            assert stack.twite("restart").stdout == "Restarted.\n"
            assert time.monotonic() < deadline
            time.sleep(0.5)
        finally:
            done.set()
    counts = [client.result() for client in clients]

    assert min(counts) > 3
    assert living(old) == []
    assert len(own_processes(stack)) == len(old)
    # Old processes and new ones counted these, and none was lost.
    assert scrape(stack).total("twite_responses_total", route="/v1/users/me") == before + counts[0]
    stack.drain()
    with visitor(stack, reader) as bob:
        home, page = [], {"next_cursor": ""}
        while page["next_cursor"] is not None:
            query = {"cursor": page["next_cursor"]} if home else {}
            page = bob.get("/v1/timeline/home", params=query).json()
            home += [tweet["id"] for tweet in page["data"]]
    assert home == posted[::-1]


def test_a_release_that_cannot_serve_leaves_the_old_one_serving(stack, site_packages):
    web = stack.status()["pids"]["web"]
    fault = site_packages / "sitecustomize.py"
    fault.write_text("import sys\nsys.modules['twitter.wsgi'] = None\n")  # Only `web` loads it.
    result = stack.twite("restart", check=False)
    fault.unlink()

    assert result.returncode
    assert "web exited" in result.stderr
    assert stack.status()["pids"]["web"] == web
    assert is_serving(stack)


def test_a_worker_logs_json_under_the_requests_id(stack):
    with visitor(stack, join(stack, "cy")) as cy:
        request_id = cy.post("/v1/tweets", json={"text": "hello"}).headers["X-Request-Id"]
    stack.drain()
    for name, logger in (("web", "twite.access"), ("worker", "twite.jobs")):
        lines = [json.loads(line) for line in stack.log(name).splitlines() if request_id in line]
        assert {(line["request_id"], line["logger"]) for line in lines} == {(request_id, logger)}


def test_a_scrape_answers_while_postgres_does_not(stack):
    assert scrape(stack).total("twite_postgres_up") == 1
    postgres = psutil.Process(stack.status()["pids"]["postgres"][0])
    with frozen([postgres, *postgres.children()]):
        samples = scrape(stack)
    assert "twite_postgres_up 0.0" in samples.text
    assert "twite_outbox" not in samples.text
    assert samples.total("twite_responses_total")


@pytest.mark.parametrize(("program", "needs"), [("relay", "postgres"), ("worker", "broker")])
def test_a_heartbeat_stops_while_the_program_cannot_work(stack, tmp_path, program, needs):
    folder, file = DataFolder(stack.data_dir), tmp_path / "heartbeat"
    app = Application(tmp_path, folder.running().settings | {"TWITE_HEARTBEAT_FILE": str(file)})
    process = (app.worker() if program == "worker" else app.command(program)).spawn(
        tmp_path / "log"
    )
    try:
        wait_for(file.exists, seconds=90)
        # The launcher would bring the server back at once.
        with frozen([psutil.Process(stack.process.pid)]):
            listed = read_json(folder.processes_file, list[Started])
            stop([each for each in listed if each.name == needs], grace=10)
            time.sleep(1)
            file.unlink()
            time.sleep(2 * heartbeat.INTERVAL_SECONDS)
            assert not file.exists()
        wait_for(file.exists, seconds=60)
    finally:
        process.terminate()
        process.wait(timeout=60)
