"""The stream process behind nginx, with real clients."""

import json
import os
import queue
import signal
import subprocess
import threading
import time
from contextlib import closing, suppress

import pytest
import redis
from mastodon import CallbackStreamListener, Mastodon
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from api.streams import places
from tests.ops.visitors import join, scrape, visitor
from tests.stack import slow
from tests.stack.harness import TWITE, Stack, wait_for
from tests.stack.throwaway import neutral_environment
from tests.streaming.sse import Follower
from twitter.stack.ports import free_port

BROWSER = {"Accept": "text/event-stream", "Sec-Fetch-Mode": "cors"}


@pytest.fixture(scope="module")
def stack():
    with Stack(env={"TWITE_MAX_TWEET_LENGTH": "5000"}) as running:
        yield running


class Member:
    def __init__(self, stack, name):
        self.stack, self.token = stack, join(stack, name)
        self.http = visitor(stack, self.token)
        self.id = self.call("GET", "/v1/users/me")["id"]

    def call(self, method, path, **body):
        response = self.http.request(method, path, json=body or None).raise_for_status()
        return response.json() if response.content else None

    def tweet(self, text="hello"):
        return self.call("POST", "/v1/tweets", text=text)["id"]

    def follower(self, **options):
        return Follower(self.stack, self.token, **options)

    def websocket(self, query="", **options):
        url = self.call("GET", "/api/v2/instance")["configuration"]["urls"]["streaming"]
        return connect(f"{url}/api/v1/streaming{query}", proxy=None, **options)


@pytest.fixture(scope="module")
def ada(stack):
    return Member(stack, "ada")


@pytest.fixture(scope="module")
def bob(stack, ada):
    bob = Member(stack, "bob")
    ada.call("POST", f"/v1/users/{bob.id}/follow")
    stack.drain()
    return bob


def receive(websocket):
    return json.loads(websocket.recv(15))


def ask(websocket, **message):
    """Returns once the server has dealt with it."""
    websocket.send(json.dumps(message))
    websocket.send("{}")
    assert "Send JSON" in receive(websocket)["error"]


def read_to_end(connection):
    """Times out unless the server closes it."""
    with suppress(ConnectionResetError):
        while connection.recv(2**20):
            pass


def open_streams(stack):
    return scrape(stack).total("twite_streams_open")


@pytest.mark.parametrize("over", ["sse", "websocket"])
def test_mastodon_py_hears_posts_edits_notifications_and_deletes(over, stack, ada, bob):
    app, heard = Mastodon(access_token=ada.token, api_base_url=stack.url), queue.SimpleQueue()
    assert app.stream_healthy()
    listener = CallbackStreamListener(
        update_handler=lambda status: heard.put(status.content),
        status_update_handler=lambda status: heard.put(status.content),
        notification_handler=lambda notification: heard.put(notification.type),
        delete_handler=lambda status_id: heard.put(str(status_id)),
        filters_changed_handler=lambda: heard.put("filters"),
    )
    wait_for(lambda: open_streams(stack) == 0)
    if over == "sse":
        handle = app.stream_user(listener, run_async=True)
    else:
        handle = app.stream_open_websocket()
        app.stream_user(listener, websocket_handle=handle)
    try:
        wait_for(lambda: bob.tweet("ready?") and (time.sleep(0.5) or not heard.empty()))
        tweet = bob.tweet("one")
        assert [*iter(lambda: heard.get(timeout=15), "<p>one</p>")][-1] == "<p>ready?</p>"
        bob.call("PATCH", f"/v1/tweets/{tweet}", text="two")
        assert heard.get(timeout=15) == "<p>two</p>"
        bob.call("DELETE", f"/v1/tweets/{tweet}")
        assert heard.get(timeout=15) == tweet
        app.create_filter_v2(over, ["home"], "warn")
        assert heard.get(timeout=15) == "filters"
        bob.tweet("@ada hello")
        assert "hello" in heard.get(timeout=15)
        assert heard.get(timeout=15) == "mention"
    finally:
        nudge = threading.Timer(0.2, bob.tweet)  # Mastodon.py closes only when something comes.
        nudge.start()
        handle.close()
        nudge.join()


def test_one_websocket_carries_many_streams(ada, bob):
    with ada.websocket(subprotocols=[ada.token]) as websocket:
        assert websocket.subprotocol == ada.token
        assert "Sec-WebSocket-Extensions" not in websocket.response.headers
        ask(websocket, type="subscribe", stream="hashtag", tag="Tea")
        ask(websocket, type="subscribe", stream="hashtag", tag="Tea")
        ask(websocket, type="subscribe", stream="public:local")
        tweet = bob.tweet("#tea")
        messages = [receive(websocket), receive(websocket)]
        assert [each["stream"] for each in messages] == [["hashtag", "Tea"], ["public:local"]]
        assert {(m["event"], json.loads(m["payload"])["id"]) for m in messages} == {
            ("update", tweet)
        }
        ask(websocket, type="unsubscribe", stream="public:local")
        bob.call("DELETE", f"/v1/tweets/{tweet}")
        assert receive(websocket) == {
            "stream": ["hashtag", "Tea"],
            "event": "delete",
            "payload": tweet,
        }
        for sent, status in [
            (["{", '"type": "subscribe", "stream": "gossip"}'], 400),  # In two frames.
            ('{"type": "subscribe", "stream": "list", "list": 1}', 404),
            ('{"type": "shout", "stream": "user"}', 400),
            (b"\xff", 400),
        ]:
            websocket.send(sent)
            assert receive(websocket)["status"] == status
        assert websocket.ping().wait(15)
        websocket.send("x" * 5000)
        with pytest.raises(ConnectionClosed, match="1009"):
            websocket.recv(15)


def test_a_token_is_taken_three_ways_and_never_logged(stack, ada):
    header = {"Authorization": f"Bearer {ada.token}"}
    with (
        ada.websocket(f"/?stream=user&access_token={ada.token}") as by_query,
        ada.websocket("?stream=user", additional_headers=header) as by_header,
        ada.websocket("?stream=user", subprotocols=[ada.token]) as by_protocol,
    ):
        tweet = ada.tweet()
        for websocket in (by_query, by_header, by_protocol):
            assert json.loads(receive(websocket)["payload"])["id"] == tweet
    with pytest.raises(InvalidStatus, match="401"):
        ada.websocket(subprotocols=[f"{ada.token[:-2]}--"])
    broken = {"Upgrade": "websocket", "Sec-WebSocket-Protocol": ada.token}
    assert visitor(stack).get("/api/v1/streaming", headers=broken).status_code == 400
    assert "GET /api/v1/streaming 401" in stack.log("stream")
    assert [name for name in ("stream", "proxy", "web") if ada.token[:-2] in stack.log(name)] == []


def test_the_routes_keep_the_apis_conventions(stack, ada):
    origin = {"Origin": "https://app.example"}
    with ada.http.stream("GET", "/v1/stream/", headers=origin) as response:
        assert response.headers["Content-Type"] == "text/event-stream"
        assert response.headers["Access-Control-Allow-Origin"] == "*"
        assert response.headers["X-Accel-Buffering"] == "no"
        assert next(response.iter_lines()).startswith("retry: ")
    asking = {"Access-Control-Request-Method": "GET", **origin}
    allowed = ada.http.options("/v1/stream", headers=asking).headers["Access-Control-Allow-Headers"]
    assert "last-event-id" in allowed
    assert ada.http.head("/v1/stream").status_code == 200
    for size, code in [(10, "method_not_allowed"), (100_000, "too_large")]:
        assert ada.http.post("/v1/stream", content=bytes(size)).json()["code"] == code
    assert visitor(stack).get("/v1/stream").json()["code"] == "token_required"
    assert ada.http.get("/.twite/stats").status_code == 404


def test_an_account_has_only_so_many_streams_and_gets_its_places_back(stack):
    cy = Member(stack, "cy")
    held = [
        slow.begin(stack.port, "GET", "/v1/stream", cy.token) for _ in range(places.FOR_AN_ACCOUNT)
    ]
    assert {connection.recv(12) for connection in held} == {b"HTTP/1.1 200"}
    refused = cy.http.get("/api/v1/streaming/user")
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "15")
    assert cy.http.get("/v1/stream", headers=BROWSER).text.startswith("retry: 1")
    for connection in held:
        connection.close()
    wait_for(lambda: open_streams(stack) == 0)
    with cy.follower() as follower:
        tweet = cy.tweet()
        assert follower.take(1) == [("tweet", tweet)]


@pytest.mark.alone
def test_a_revoked_token_closes_its_streams_within_a_second(stack):
    dee = Member(stack, "dee")
    with dee.follower() as follower, dee.websocket(subprotocols=[dee.token]) as websocket:
        dee.call("DELETE", "/v1/tokens/current")
        assert follower.ended.wait(1)
        with pytest.raises(ConnectionClosed, match=r"1008 .* revoked"):
            websocket.recv(1)


def test_a_reader_that_stalls_is_dropped_and_holds_nobody_up(stack):
    eve = Member(stack, "eve")
    with closing(slow.begin(stack.port, "GET", "/v1/stream", eve.token)) as stalled:
        assert stalled.recv(12) == b"HTTP/1.1 200"
        with eve.follower() as follower:
            for _ in range(9):
                posted = [eve.tweet(" ".join(f"#a{n}" for n in range(800))) for _ in range(10)]
                assert follower.take(10) == [("tweet", each) for each in posted]
                if dropped := scrape(stack).total("twite_streams_dropped_total"):
                    break
        assert dropped == 1
        read_to_end(stalled)


def test_a_stream_resumes_across_a_killed_process_and_a_flushed_redis(stack, ada, bob):
    own, edited, deleted = ada.tweet(), bob.tweet(), bob.tweet()
    with ada.follower(resumes=True) as follower:
        before = bob.tweet()
        assert follower.take(1) == [("tweet", before)]
        status = stack.status()
        stack.process.send_signal(signal.SIGSTOP)  # Or the launcher would start another at once.
        try:
            os.kill(*status["pids"]["stream"], signal.SIGKILL)
            posted = bob.tweet()
            bob.call("PATCH", f"/v1/tweets/{edited}", text="changed")
            bob.call("DELETE", f"/v1/tweets/{deleted}")
            bob.call("POST", f"/v1/tweets/{own}/like")
            stack.drain()
            redis.Redis.from_url(status["redis_url"]).flushall()
            down = ada.http.get("/v1/stream")
            assert (down.status_code, down.json()["code"]) == (503, "unavailable")
            retry = ada.http.get("/v1/stream", headers=BROWSER)
            assert (retry.headers["Content-Type"], retry.text) == (
                BROWSER["Accept"],
                "retry: 2000\n\n",
            )
            assert scrape(stack).total("twite_stream_up") == 0
            assert "warn  No stream process" in stack.twite("doctor", check=False).stdout
        finally:
            stack.process.send_signal(signal.SIGCONT)
        liked = ada.call("GET", "/v1/notifications")["data"][0]["id"]
        assert follower.take(4) == [
            *(("tweet", posted), ("edit", edited), ("delete", deleted), ("notification", liked))
        ]
        stack.twite("restart")
        after = bob.tweet()
        assert follower.take(1) == [("tweet", after)]
        assert follower.connects == 3
    assert " ERROR " not in stack.log("stream")


@pytest.fixture(scope="module")
def own_port(stack, tmp_path_factory):
    """Of another stream process, with no nginx in front. It looks for dead clients often."""
    host, port, folder = stack.status(), free_port(), tmp_path_factory.mktemp("stream")
    servers = {"DATABASE_URL": host["database_url"], "REDIS_URL": host["redis_url"]}
    script = f"""
from django.core.management import call_command
from api.streams import server
server.SWEEP_SECONDS = 0.5
call_command("stream", "--port={port}")
"""
    process = subprocess.Popen(
        [*TWITE, "shell", "--no-imports", "--command", script],
        env=neutral_environment() | servers | {"TWITE_DATA_DIR": str(folder)},
    )
    try:
        wait_for((folder / "proxy/stream.sock").exists)
        yield port
    finally:
        process.terminate()
    assert process.wait(15) == 0


def test_it_serves_only_streams_on_a_port_of_its_own(stack, ada, own_port):
    with Follower(stack, ada.token, port=own_port) as follower:
        tweet = ada.tweet()
        assert follower.take(1) == [("tweet", tweet)]
    for path in ("/.twite/stats", "/v1/users/me"):
        assert slow.answer(slow.begin(own_port, "GET", path, ada.token)).status == 404
    with slow.connect(own_port) as garbled:
        garbled.sendall(b"\x16\x03\x01 hello\r\n\r\n")
        assert slow.answer(garbled).status == 400
    assert "already serves streams" in stack.twite("stream", check=False).stderr


def test_a_websocket_that_answers_no_ping_is_dropped(ada, own_port):
    upgrade = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Version": "13"}
    upgrade["Sec-WebSocket-Key"] = "A" * 22 + "=="
    url = f"ws://127.0.0.1:{own_port}/api/v1/streaming?stream=user"
    with (
        connect(url, subprotocols=[ada.token], proxy=None) as alive,
        slow.begin(own_port, "GET", "/api/v1/streaming", ada.token, upgrade) as dead,
    ):
        assert dead.recv(12) == b"HTTP/1.1 101"
        read_to_end(dead)
        tweet = ada.tweet()
        assert json.loads(receive(alive)["payload"])["id"] == tweet


def test_stopping_does_not_wait_for_open_streams(stack, ada):
    with ada.websocket(subprotocols=[ada.token]) as websocket:
        stack.process.terminate()
        with pytest.raises(ConnectionClosed, match=r"1013 .* restarting"):
            websocket.recv(15)
    stack.process.wait(45)
    stack.start()  # A test that runs alone comes after this one.
