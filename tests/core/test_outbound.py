"""The client for users' addresses. It is only ever aimed at the test's own server."""

import time
from contextlib import closing
from ipaddress import ip_address, ip_network

import pytest

from core.errors import Problem
from core.outbound import client, targets
from core.outbound.messages import Post

NOT_PUBLIC = """
    0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 127.9.9.9 168.63.129.16 169.254.169.254 172.16.0.1
    192.0.0.9 192.168.1.1 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255
    :: ::1 ::10.0.0.1 ::ffff:127.0.0.1 ::ffff:0.0.0.0 64:ff9b::10.0.0.1 64:ff9b:1::1 2001::1
    2002:a00:1:: fd00:ec2::254 fe80::1 fe80::1%eth0 fec0::1 ff02::1
"""


@pytest.fixture
def send(receiver):
    with closing(client.Client()) as own:
        yield lambda url: own.send(Post(url, b"hello", {"X-Note": "1"})).result()


def test_only_public_addresses_are_allowed():
    assert [each for each in NOT_PUBLIC.split() if targets.is_allowed(ip_address(each))] == []
    for public in ("8.8.8.8", "172.32.0.1", "2606:4700::1", "::ffff:8.8.8.8", "64:ff9b::8.8.8.8"):
        assert targets.is_allowed(ip_address(public))


def test_the_operator_can_list_private_ranges(settings):
    settings.PRIVATE_TARGETS = [ip_network("10.1.0.0/16")]
    assert targets.is_allowed(ip_address("10.1.2.3"))
    assert targets.is_allowed(ip_address("::ffff:10.1.2.3"))
    assert not targets.is_allowed(ip_address("10.2.0.1"))


@pytest.mark.parametrize(
    ("url", "reason"),
    [
        ("http://example.com/", "https://"),
        ("example.com", "https://"),
        ("https:///path", "valid URL"),
        ("https://example.com:99999/", "valid URL"),
        ("https://example.com/\r\nX: 1", "valid URL"),
        ("https://a..example/", "valid URL"),
        ("https://[::1/", "valid URL"),
        ("https://me:secret@example.com/", "password"),
        ("https://example.com/" + "a" * 2000, "2,000"),
        ("https://10.0.0.1/", "private"),
        ("https://[::1]/", "private"),
        ("https://LOCALHOST/", "private"),
    ],
)
def test_a_bad_url_is_refused_with_its_field_and_cause(url, reason):
    with pytest.raises(Problem, match=f"^endpoint: .*{reason}"):
        targets.check_url("endpoint", url)


def test_requests_arrive_and_share_a_connection(receiver, send):
    assert [send(receiver.url("/a?b=c")).status for _ in range(2)] == [201, 201]
    first, _ = receiver.at("/a?b=c")
    assert (first.body, first.headers["X-Note"], receiver.connections) == (b"hello", "1", 1)


def test_a_name_is_refused_by_the_address_that_it_resolves_to(
    receiver, send, settings, monkeypatch
):
    settings.PRIVATE_TARGETS = []
    monkeypatch.setattr(targets, "_known_addresses", lambda host: [])  # As with any other name.
    assert send(receiver.url()).error == targets.PRIVATE
    assert send(receiver.url().replace("localhost", "127.0.0.1")).error == targets.PRIVATE
    assert receiver.connections == 0


def test_plain_http_and_a_wrong_certificate_are_refused(receiver, send):
    assert "https://" in send(receiver.url().replace("https", "http")).error
    assert "certificate" in send(receiver.url().replace("localhost", "127.0.0.1")).error
    assert receiver.received == []


def test_a_redirect_is_not_followed_and_a_cookie_is_not_kept(receiver, send):
    headers = {"Location": receiver.url("/there"), "Set-Cookie": "a=b"}
    receiver.answers["/"] = lambda handler: handler.answer(307, headers)
    assert [send(receiver.url()).status for _ in range(2)] == [307, 307]
    assert [(each.path, each.headers["Cookie"]) for each in receiver.received] == [("/", None)] * 2


def test_only_the_start_of_a_long_answer_is_read(receiver, send):
    def flood(handler):
        handler.answer(200, {"Content-Length": str(2**40)})
        for _ in range(1000):
            handler.wfile.write(b"x" * 65536)

    receiver.answers["/"] = flood
    outcome = send(receiver.url())
    assert (outcome.status, len(outcome.body)) == (200, client.MAX_ANSWER_BYTES)


def test_the_time_limit_is_for_the_whole_answer(receiver, send, monkeypatch):
    def trickle(handler):
        handler.answer(200, {"Content-Length": "100"})
        for _ in range(100):
            handler.wfile.write(b"x")
            time.sleep(0.05)

    monkeypatch.setattr(client, "SECONDS", 0.5)
    receiver.answers["/"] = trickle
    assert send(receiver.url()).error == "There was no whole answer within 0.5 seconds."


def test_an_answer_that_is_not_http_is_an_outcome(receiver, send):
    receiver.answers["/"] = lambda handler: handler.wfile.write(b"220 mail\r\n\r\n")
    assert "not HTTP" in send(receiver.url()).error
