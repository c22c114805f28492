"""An https server on loopback that stands in for a push service or a webhook's receiver."""

import contextlib
import threading
import time
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_network

import pytest

from outbox.deliveries import waiting
from outbox.models import Delivery
from tests import certificates
from tests.jobs import drain
from twitter import subscriptions


@dataclass
class Received:
    path: str
    headers: Message
    body: bytes


class Receiver(ThreadingHTTPServer):
    """Answers 201, or what `answers` has for the path: a status, or a function of the handler."""

    request_queue_size = 256

    def __init__(self, issued):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.socket = issued.server_context.wrap_socket(
            self.socket, server_side=True, do_handshake_on_connect=False
        )
        # What a stack needs in order to reach it.
        self.environment = {"SSL_CERT_FILE": str(issued.ca), "TWITE_PRIVATE_TARGETS": "127.0.0.1"}
        self.received, self.answers, self.connections = [], {}, 0
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def url(self, path="/"):
        return f"https://localhost:{self.server_port}{path}"

    def at(self, path):
        return [each for each in self.received if each.path == path]

    def wait_for(self, path, count=1, seconds=20):
        deadline = time.monotonic() + seconds
        while len(self.at(path)) < count:
            assert time.monotonic() < deadline, f"{path} had {len(self.at(path))} of {count}"
            time.sleep(0.01)
        return self.at(path)

    def hang(self, handler):
        """An answer that never comes."""
        self.closing.wait(60)
        handler.close_connection = True

    def verify_request(self, request, client_address):
        self.connections += 1
        return True

    def server_close(self):
        self.closing.set()
        self.shutdown()
        super().server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def handle(self):
        with contextlib.suppress(OSError):  # The client may refuse the certificate, or hang up.
            super().handle()

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.received.append(Received(self.path, self.headers, body))
        answer = self.server.answers.get(self.path, 201)
        answer(self) if callable(answer) else self.answer(answer)

    def answer(self, status, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": "0", **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *args):
        pass


@pytest.fixture
def receiver(tmp_path, settings, monkeypatch):
    """A receiver that this process trusts and may reach."""
    with Receiver(certificates.issue(tmp_path)) as server:
        monkeypatch.setenv("SSL_CERT_FILE", server.environment["SSL_CERT_FILE"])
        settings.PRIVATE_TARGETS = [ip_network("127.0.0.1")]
        yield server
        subscriptions.SENDER.stop(0)


def deliver():
    """Run every job, and wait until each delivery that is due has had an attempt."""
    drain()
    subscriptions.SENDER.stop(30)


def retry_now():
    """The same, as if every delivery's wait were over."""
    waiting.give_back(Delivery.objects.values_list("id", flat=True))
    waiting.call_for_worker()
    deliver()
