"""Requests to the stack, each of which is counted and timed."""

import json
import math
import threading
import time
from contextlib import closing
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException

TIMEOUT_SECONDS = 15
RETRY_PAUSE_SECONDS = 0.2
GIVE_UP_SECONDS = 90


class DrillError(Exception):
    """The drill cannot go on."""


@dataclass
class Tally:
    """What the clients met during one fault."""

    served: int = 0
    unavailable: int = 0  # 503 with Retry-After, while the fault lasted.
    unanswered: int = 0  # The connection was refused or cut.
    slowest: float = 0.0
    slowest_request: str = ""
    last_refusal: str = ""
    wrong: list = field(default_factory=list)
    fault_ended: float = math.inf
    recovery: float | None = None

    @property
    def refused(self):
        return self.unavailable + self.unanswered


@dataclass(frozen=True)
class Answer:
    status: int
    body: object
    span: tuple[float, float]


class Client:
    def __init__(self, port):
        self.tally = Tally()
        self._port = port
        self._lock = threading.Lock()

    def port_for(self, method, path):
        return self._port

    def send(self, method, path, token=None, body=None, *, headers=None, expect=(200,)):
        """The answer, if its status is one of `expect`. Otherwise the tally has it."""
        headers = {"Content-Type": "application/json", **(headers or {})}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        port, began = self.port_for(method, path), time.monotonic()
        try:
            # A connection each, so that requests spread over the web processes.
            with closing(HTTPConnection("127.0.0.1", port, TIMEOUT_SECONDS)) as connection:
                connection.request(method, path, body and json.dumps(body), headers)
                response = connection.getresponse()
                content = response.read()
            status = response.status
        except TimeoutError:
            status, content = "no answer in time", b""
        except (OSError, HTTPException) as error:
            status, content = None, repr(error).encode()
        ended = time.monotonic()
        with self._lock:
            tally = self.tally
            if ended - began > tally.slowest:
                tally.slowest, tally.slowest_request = ended - began, f"{method} {path}"
            if status is None:
                tally.unanswered += 1
                tally.last_refusal = content.decode()
            elif status == 503 and response.getheader("Retry-After") and began < tally.fault_ended:
                tally.unavailable += 1
                tally.last_refusal = content.decode()
            elif status not in expect:
                tally.wrong.append(f"{method} {path} got {status} {content[:120].decode()!r}")
            else:
                tally.served += 1
                is_json = "json" in response.getheader("Content-Type", "")
                return Answer(status, json.loads(content) if is_json else None, (began, ended))
        return None

    def insist(self, method, path, *args, **options):
        """Send until an answer comes, as a client does that must know what became of a write."""
        deadline = time.monotonic() + GIVE_UP_SECONDS
        while not (answer := self.send(method, path, *args, **options)):
            if time.monotonic() > deadline:
                raise DrillError(f"{method} {path} was not served in {GIVE_UP_SECONDS} s")
            time.sleep(RETRY_PAUSE_SECONDS)
        return answer

    def report(self, findings):
        self.tally.wrong.extend(list(findings))
