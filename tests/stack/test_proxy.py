"""What nginx must leave as it is without it, and what it refuses by itself."""

import json
import os
import re
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import httpx
import psutil
import psycopg
import pytest
from django.urls import get_resolver

from api.http import gate, parsing
from idgen import Tid
from tests.ops.visitors import join, visitor
from tests.stack import slow
from tests.stack.harness import ROOT, Stack, wait_for
from tests.stack.observe import is_serving, sql
from twitter.stack.processes import send
from twitter.web import options

CONFIGURATION = (ROOT / "twitter/stack/nginx.conf").read_text()
MIB = 2**20
OUTER_PROXY = "127.0.0.2"


@pytest.fixture(scope="module")
def stack():
    with Stack(env={"TWITE_TRUSTED_PROXIES": OUTER_PROXY}) as stack:
        yield stack


@pytest.fixture(scope="module")
def token(stack):
    return join(stack, "ada")


@pytest.fixture
def ada(stack, token):
    with visitor(stack, token) as http:
        yield http


@pytest.fixture(scope="module")
def picture(stack, token):
    with visitor(stack, token) as http:
        made = http.post("/v1/media", files={"file": slow.noisy_png(400)}).raise_for_status().json()
        http.post("/v1/tweets", json={"media_ids": [made["id"]]}).raise_for_status()
    return made["url"]


def spooled(stack):
    """nginx unlinks these files at once, and keeps them open."""
    _, *workers = stack.status()["pids"]["proxy"]
    links = [entry.path for worker in workers for entry in os.scandir(f"/proc/{worker}/fd")]
    return [link for link in links if "/spool/" in os.path.realpath(link)]


def refusal(connection):
    with closing(connection):
        response = slow.answer(connection)
        Tid.parse(response.headers["X-Request-Id"])
        assert len(response.headers.get_all("Content-Type")) == 1
        return response, json.loads(response.read())


def test_every_views_limit_fits_a_spool_that_nginx_has():
    def views(patterns):
        for each in patterns:
            if hasattr(each, "url_patterns"):
                yield from views(each.url_patterns)
            else:
                yield getattr(each.callback, "view_class", None)

    limits = {getattr(view, "max_body_bytes", 0) for view in views(get_resolver().url_patterns)}
    assert 2**30 < max(limits) <= max(gate.SPOOLS_MIB) * MIB
    spool = r"spool/(\d+)m \{\s+client_max_body_size \1m;\s+limit_conn spools (\d+);"
    spools = {int(mib): int(count) for mib, count in re.findall(spool, CONFIGURATION)}
    assert tuple(spools) == gate.SPOOLS_MIB
    bound = sum(mib * count for mib, count in spools.items())
    assert f"at most {-(-bound // 1024)} GiB" in (ROOT / "docs/proxy.md").read_text()


@pytest.mark.parametrize(
    ("method", "path", "is_signed_in", "size", "status", "says"),
    [
        ("POST", "/v1/media", False, MIB, 401, "token_required"),
        ("POST", "/v1/media/", True, 201 * MIB, 413, "209,780,736 bytes"),
        ("POST", "/v1/imports", True, 17 * 2**30, 413, "too_large"),
        ("POST", "/v1/tweets", True, 64 * 1024 + 1, 413, "65,536 bytes"),
        ("POST", "/v1/tweets", False, MIB, 401, "token_required"),
        ("POST", "/v1/nothing", True, MIB, 404, "not_found"),
        ("POST", "/api/v2/media", False, MIB, 401, '{"error": "Send'),
        ("PATCH", "/api/v1/accounts/update_credentials", True, 201 * MIB, 413, '{"error": "This'),
        ("POST", "/oauth/token", False, MIB, 413, '{"error": "invalid_request"'),
        ("POST", "/admin/login/", False, MIB, 413, "too_large"),
    ],
)
def test_a_body_that_may_not_come_is_refused_before_it_is_sent(
    stack, token, method, path, is_signed_in, size, status, says
):
    headers = {"Content-Length": size, "Content-Type": slow.MULTIPART, "Origin": "http://app.test"}
    response, body = refusal(slow.begin(stack.port, method, path, is_signed_in and token, headers))
    assert (response.status, response.headers["Access-Control-Allow-Origin"]) == (status, "*")
    assert says in json.dumps(body)


def test_a_body_at_the_limit_or_in_chunks_is_read(stack, ada):
    headers = {"Content-Type": "application/json"}
    full = b'{"text": "kite"}'.ljust(parsing.MAX_BODY_BYTES)
    for content, status in [
        (full, 201),
        (iter([full]), 201),
        (iter([full, b" "]), 413),
        (iter([full[:20]]), 201),
    ]:
        assert ada.post("/v1/tweets", content=content, headers=headers).status_code == status
    chunks, headers = [slow.multipart(slow.noisy_png(300))], {"Content-Type": slow.MULTIPART}
    assert ada.post("/v1/media", content=iter(chunks), headers=headers).status_code == 201
    with visitor(stack, "forged") as stranger:
        assert stranger.post("/v1/media", content=iter(chunks), headers=headers).status_code == 401


@pytest.mark.skipif(not os.path.exists("/proc/self/fd"), reason="needs Linux")  # noqa: PTH110
def test_only_a_valid_tokens_body_reaches_the_disk(stack, token):
    with (
        slow.begin_upload(stack.port, "forged", MIB) as strangers,
        slow.begin_upload(stack.port, token, MIB) as own,
    ):
        strangers.sendall(bytes(MIB // 2))
        assert slow.answer(strangers).status == 401
        assert spooled(stack) == []
        own.sendall(bytes(MIB // 2))
        assert len(wait_for(lambda: spooled(stack))) == 1
    wait_for(lambda: not spooled(stack))


def test_an_upload_spends_each_limit_once(stack):
    with visitor(stack, join(stack, "bob")) as bob:
        for used in (1, 2):
            made = bob.post("/v1/media", files={"file": slow.noisy_png(300)})
            assert (made.status_code, made.headers["X-RateLimit-Remaining"]) == (
                201,
                f"{40 - used}",
            )
        assert bob.get("/v1/users/me").headers["X-RateLimit-Remaining"] == "2997"
        for _ in range(38):
            assert bob.post("/v1/media").status_code == 415
        token = bob.headers["Authorization"].removeprefix("Bearer ")
    response, body = refusal(slow.begin_upload(stack.port, token, MIB))
    assert (response.status, body["code"]) == (429, "rate_limited")


def test_a_full_spool_gives_503_and_all_else_goes_on(stack, token, ada):
    def begin(token, path="/v1/media"):
        headers = {"Content-Length": 30 * MIB, "Expect": "100-continue"}
        return held.enter_context(slow.begin(stack.port, "POST", path, token, headers))

    def is_admitted(connection):
        return connection.recv(100).startswith(b"HTTP/1.1 100")

    with ExitStack() as held:
        assert [is_admitted(begin(token)) for _ in range(17)] == [True] * 16 + [False]
        second, third = join(stack, "cy"), join(stack, "di")
        assert all(is_admitted(begin(second)) for _ in range(16))
        response, body = refusal(begin(third))
        assert (response.status, response.headers["Retry-After"]) == (503, "1")
        assert (body["code"], body["detail"][:8]) == ("unavailable", "Too many")
        assert refusal(begin(third, "/api/v2/media"))[1] == {"error": body["detail"]}
        assert ada.get("/v1/timeline/home").status_code == 200
        assert ada.post("/v1/media", files={"file": slow.noisy_png(300)}).status_code == 201
    with ExitStack() as held:
        wait_for(lambda: is_admitted(begin(third)))


def test_a_caller_cannot_forge_its_address(stack):
    def remaining(source, headers):
        transport = httpx.HTTPTransport(local_address=source)
        with httpx.Client(transport=transport, trust_env=False) as http:
            response = http.get(f"{stack.url}/v1/users/me", headers=headers)
        return int(response.headers["X-RateLimit-Remaining"])

    names = ("X-Twite-Proxy", "X_Twite_Proxy", "X-Forwarded-For", "X-Real-IP")
    forged = [{name: "192.0.2.1"} for name in names] + [{"X-Twite-Proxy": "192.0.2.1 ask GET"}]
    assert [remaining("127.0.0.3", each) for each in forged] == [1199, 1198, 1197, 1196, 1195]
    assert remaining(OUTER_PROXY, {"X-Forwarded-For": "127.0.0.3"}) == 1194
    assert remaining(OUTER_PROXY, {"X-Forwarded-For": "127.0.0.3, 192.0.2.1"}) == 1199


@pytest.mark.parametrize("name", re.findall(r"location (?:= )?/\.twite/(\S+)", CONFIGURATION))
def test_the_proxys_own_routes_are_closed_and_read_no_body(stack, name):
    response, body = refusal(slow.begin_upload(stack.port, None, MIB, f"/.twite/{name}"))
    assert (response.status, body["detail"]) == (404, "There is no such route or file.")


@pytest.mark.parametrize(
    ("path", "headers"),
    [
        ("/v1/tweets", {"Content-Length": "many"}),
        ("/v1/tweets", {"Transfer-Encoding": "origami"}),
        ("/v1/tweets", {"Cookie": "a" * 70_000}),
        ("/v1/tweets?" + "a" * 70_000, {}),
        ("/v1/%zz", {}),
    ],
    ids=["length", "encoding", "long header", "long address", "escape"],
)
def test_what_is_not_http_gets_a_problem(stack, path, headers):
    response, body = refusal(slow.begin(stack.port, "POST", path, headers=headers))
    assert response.headers["Content-Type"] == "application/problem+json"
    assert (response.status, body["status"], body["code"]) == (400, 400, "malformed_request")


def test_media_keeps_its_headers_ranges_and_conditions(stack, picture):
    with visitor(stack) as http:
        head, whole = http.head(picture), http.get(picture)
        content, etag = whole.content, whole.headers["ETag"]
        assert content == (stack.data_dir / "media" / picture.split("/media/")[1]).read_bytes()
        # Django answers HEAD, so this finds any header that nginx drops, adds or repeats.
        own, sent = (
            sorted(
                each for each in r.headers.multi_items() if each[0] not in ("date", "x-request-id")
            )
            for r in (head, whole)
        )
        assert sent == own
        Tid.parse(whole.headers["X-Request-Id"])
        for headers, status, expected in [
            ({"Range": "bytes=5-9"}, 206, content[5:10]),
            ({"Range": "bytes=-3", "If-Range": etag, "If-Match": etag}, 206, content[-3:]),
            ({"Range": "bytes=5-9", "If-Range": '"other"'}, 200, content),
            ({"Range": "bytes=9-5"}, 200, content),
            ({"If-None-Match": etag}, 304, b""),
        ]:
            response = http.get(picture, headers=headers)
            assert (response.status_code, response.content) == (status, expected)


def test_a_file_that_nginx_cannot_fetch_is_sent_by_the_view(stack, picture):
    source = stack.data_dir / "proxy/files.sock"
    with visitor(stack) as http:
        expected = http.get(picture).content
        assert "could not fetch" not in stack.log("web")
        hidden = source.rename(source.with_name("hidden.sock"))
        try:
            response = http.get(picture)
        finally:
            hidden.rename(source)
    assert (response.content, response.headers["Content-Type"]) == (expected, "image/png")
    assert "could not fetch" in stack.log("web")


def test_a_large_answer_that_nobody_reads_holds_no_web_thread(stack, monkeypatch):
    """Asked past nginx, as if its buffers were full."""
    monkeypatch.chdir(stack.data_dir / "proxy")
    with ExitStack() as held:
        for _ in range(options.THREADS + 1):
            connection = held.enter_context(socket.socket(socket.AF_UNIX))
            connection.settimeout(20)
            connection.connect("web/0.sock")
            connection.sendall(b"GET /v1/schema HTTP/1.1\r\nHost: twite\r\n\r\n")
            assert connection.recv(12) == b"HTTP/1.1 200"


def test_an_export_keeps_its_headers(stack, ada):
    made = ada.post("/v1/exports", json={}).raise_for_status().json()
    path, headers = f"/v1/exports/{made['id']}/download", {"Origin": "http://app.test"}
    wait_for(lambda: ada.head(path).status_code == 200)
    head, whole = ada.head(path, headers=headers), ada.get(path, headers=headers)
    assert whole.content.startswith(b"PK")
    assert sorted(name for name, _ in whole.headers.multi_items()) == sorted(head.headers)
    for name in ("Content-Type", "Content-Disposition", "Content-Length", "Cache-Control"):
        assert whole.headers[name] == head.headers[name]


def test_a_write_whose_process_dies_is_not_sent_again(stack, ada):
    database = stack.status()["database_url"]
    waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted"
    before = sql(database, "SELECT count(*) FROM tweets_tweet")
    with ThreadPoolExecutor(1) as pool, psycopg.connect(database) as blocker:
        blocker.execute("LOCK tweets_tweet IN SHARE MODE")
        posting = pool.submit(ada.post, "/v1/tweets", json={"text": "once"})
        wait_for(lambda: sql(database, waiting))
        port = sql(
            database, "SELECT client_port FROM pg_stat_activity WHERE wait_event = 'relation'"
        )
        for process in map(psutil.Process, stack.status()["pids"]["web"]):
            if any(each.laddr.port == port for each in process.net_connections()):
                process.kill()
        assert posting.result(timeout=10).status_code == 503
    assert sql(database, "SELECT count(*) FROM tweets_tweet") == before


def test_a_token_in_the_query_lets_a_large_upload_in_and_reaches_no_log(stack, token):
    with visitor(stack) as http:
        http.params = {"access_token": token}
        answers = [
            http.post("/api/v2/media", files={"file": slow.noisy_png(400)}),
            http.get("/api/v1/timelines/home"),
            http.get("/api/v1/nothing"),
            http.get("/.twite/error"),
            http.post("/api/v1/statuses", content=bytes(MIB)),
        ]
    assert [answer.status_code for answer in answers] == [200, 200, 404, 404, 413]
    assert answers[0].headers["X-Request-Id"] in stack.log("web")
    for log in (stack.data_dir / "logs").iterdir():
        assert token not in log.read_text(), log.name


def test_without_a_web_server_each_api_gets_503_in_its_form_and_no_secret_is_logged(stack, token):
    secret = "s3cret" * 5
    stack.process.send_signal(signal.SIGSTOP)  # Or it would start another at once.
    try:
        send(signal.SIGKILL, [psutil.Process(pid) for pid in stack.status()["pids"]["web"]])
        time.sleep(0.2)
        with visitor(stack, token) as http:
            http.headers["Referer"] = f"http://app.test/?key={secret}"
            answers = [
                http.get(f"/v1/timeline/home?key={secret}&access_token={token}"),
                http.post("/v1/media", content=bytes(MIB)),
                http.get(f"/api/v1/statuses/{secret}"),
                http.post("/oauth/token", data={"password": secret}),
            ]
    finally:
        stack.process.send_signal(signal.SIGCONT)
    wait_for(lambda: is_serving(stack))
    for each in answers:
        assert (each.status_code, each.headers["Retry-After"]) == (503, "1")
        assert each.headers["Access-Control-Allow-Origin"] == "*"
        assert each.headers["X-Request-Id"] in stack.log("proxy")
    problem, upload, mastodon, oauth = (each.json() for each in answers)
    assert problem == upload
    assert (problem["status"], problem["code"]) == (503, "unavailable")
    assert mastodon == {"error": problem["detail"]}
    assert oauth == {"error": "temporarily_unavailable", "error_description": problem["detail"]}
    assert secret not in stack.log("proxy")
    assert token not in stack.log("proxy")


def test_a_restart_reloads_a_changed_configuration_and_keeps_an_upload(stack, token):
    running = stack.data_dir / "proxy/nginx.conf"
    running.write_text(f"{CONFIGURATION}# An earlier release's.\n")
    master, *workers = stack.status()["pids"]["proxy"]
    body = slow.multipart(slow.noisy_png(300))
    with slow.begin_upload(stack.port, token, len(body)) as upload:
        upload.sendall(body[:-100])
        stack.twite("restart")
        wait_for(lambda: {*stack.status()["pids"]["proxy"]} - {master, *workers})
        upload.sendall(body[-100:])
        assert slow.answer(upload).status == 201
    wait_for(lambda: set(workers).isdisjoint(stack.status()["pids"]["proxy"]))
    assert stack.status()["pids"]["proxy"][0] == master
    assert running.read_text() == CONFIGURATION
    findings = stack.twite("doctor", check=False).stdout
    assert "ok    nginx has the public port" in findings
    assert "ok    The streams are 0.0 s behind" in findings


def test_a_host_that_cannot_download_nginx_serves_without_it(stack, new_stack, tmp_path):
    host = stack.status()
    env = {
        "DATABASE_URL": host["database_url"],
        "REDIS_URL": host["redis_url"],
        "CELERY_BROKER_URL": host["broker_url"],
        "TWITE_CACHE_DIR": str(tmp_path),
        "TWITE_CONDA_CHANNEL": (tmp_path / "empty-mirror").as_uri(),
    }
    offline = new_stack(env=env).start()
    assert "Could not install nginx" in offline.output
    assert is_serving(offline)
    assert offline.status()["pids"]["proxy"] == []
