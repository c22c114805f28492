"""Ways of putting load on a port on loopback. Each is bounded, and fails on any refusal."""

import itertools
import json
import random
import re
import select
import socket
import subprocess
import tempfile
import time
from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

CONNECTIONS = 16
STEADY_CONNECTIONS = 64
TIMEOUT_SECONDS = 30
_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)


class WrongAnswer(Exception):
    pass


def request(method: str, path: str, token: str, body: Any = None) -> bytes:
    content = json.dumps(body) if body else ""
    head = f"{method} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {token}\r\n"
    if method != "GET":
        head += f"Content-Type: application/json\r\nContent-Length: {len(content)}\r\n"
    return f"{head}\r\n{content}".encode()


def peak(port: int, requests: Sequence[bytes], seconds: int) -> float:
    """Requests a second, as wrk measures it, drawing from `requests` at random."""
    script = Path(__file__).with_name("requests.lua")
    with tempfile.NamedTemporaryFile() as file:
        file.write(b"\1".join(requests))
        file.flush()
        options = ["-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout=10s", "-s", script]
        command = ["wrk", *options, f"http://127.0.0.1:{port}", "--", file.name]
        report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    if "Non-2xx" in report or "Socket errors" in report:
        raise WrongAnswer(report)
    return float(re.findall(r"Requests/sec:\s*([\d.]+)", report)[0])


def all_of(port: int, requests: Sequence[bytes], *, connections: int) -> float:
    """Send each request once, as fast as they are answered. Returns requests a second."""
    return len(requests) / max(_send(port, requests, [0.0] * len(requests), connections))


def steady(port: int, requests: Sequence[bytes], rate: float) -> list[float]:
    """Each request's milliseconds, when they arrive at random, `rate` a second, answered or not.

    The time counts from when a request was due, so a stall cannot hide those queued behind it.
    """
    due = list(itertools.accumulate(random.expovariate(rate) for _ in requests))
    answered = _send(port, requests, due, STEADY_CONNECTIONS)
    return [(end - start) * 1000 for start, end in zip(due, answered, strict=True)]


def _send(port: int, requests: Sequence[bytes], due: Sequence[float], count: int) -> list[float]:
    """Send each request when it is due and a connection is free. Returns when each was answered.

    Bare sockets, because the client shares the processors with what it measures. And `select`,
    because epoll rounds every wait up to a millisecond.
    """
    answered = [0.0] * len(requests)
    busy: dict[socket.socket, tuple[int, bytearray]] = {}
    with ExitStack() as opened:
        address = ("127.0.0.1", port)
        idle = deque(opened.enter_context(socket.create_connection(address)) for _ in range(count))
        sent, started = 0, time.perf_counter()
        while busy or sent < len(requests):
            can_send = idle and sent < len(requests)
            wait = due[sent] - (time.perf_counter() - started) if can_send else TIMEOUT_SECONDS
            if wait <= 0:
                idle[0].sendall(requests[sent])
                busy[idle.popleft()] = sent, bytearray()
                sent += 1
            ready, _, _ = select.select(busy, (), (), max(0, wait))
            if not ready and not can_send:
                raise TimeoutError(f"Nothing was answered for {TIMEOUT_SECONDS} s.")
            for connection in ready:
                at, response = busy[connection]
                if _receive(connection, requests[at], response):
                    answered[at] = time.perf_counter() - started
                    del busy[connection]
                    idle.append(connection)
    return answered


def _receive(connection: socket.socket, asked: bytes, response: bytearray) -> bool:
    """Add what has arrived to `response`, and say whether that completes it."""
    if not (arrived := connection.recv(2**16)):
        raise WrongAnswer(f"{asked[:60]!r}: the server hung up")
    response += arrived
    if (end := response.find(b"\r\n\r\n")) < 0:
        return False
    if not response.startswith(b"HTTP/1.1 2"):
        raise WrongAnswer(f"{asked[:60]!r}: {bytes(response[:1000])!r}")
    length = _LENGTH.search(response, 0, end)
    return len(response) >= end + 4 + int(length[1]) if length else response.endswith(b"0\r\n\r\n")
