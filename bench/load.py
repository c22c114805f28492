"""Ways of putting load on a port on loopback. Each is bounded, and fails on any refusal."""

import asyncio
import gc
import json
import random
import re
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from selectors import SelectSelector
from typing import Any

CONNECTIONS = 16
STEADY_CONNECTIONS = 64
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
    pending = iter(requests)

    async def client() -> None:
        connection = await asyncio.open_connection("127.0.0.1", port)
        for raw in pending:
            await _exchange(*connection, raw)
        connection[1].close()

    async def clients() -> None:
        await asyncio.gather(*(client() for _ in range(connections)))

    started = time.perf_counter()
    asyncio.run(clients())
    return len(requests) / (time.perf_counter() - started)


def steady(port: int, requests: Sequence[bytes], rate: float) -> list[float]:
    """Each request's milliseconds, when they arrive at random, `rate` a second, answered or not.

    The time counts from when a request was due, so a stall cannot hide those queued behind it.
    """
    idle: asyncio.Queue[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = asyncio.Queue()

    async def send(raw: bytes, due: float) -> float:
        connection = await idle.get()
        await _exchange(*connection, raw)
        idle.put_nowait(connection)
        return (time.perf_counter() - due) * 1000

    async def schedule() -> list[float]:
        for _ in range(STEADY_CONNECTIONS):
            idle.put_nowait(await asyncio.open_connection("127.0.0.1", port))
        sent, due = [], time.perf_counter()
        for raw in requests:
            due += random.expovariate(rate)
            await asyncio.sleep(due - time.perf_counter())
            sent.append(asyncio.create_task(send(raw, due)))
        times = await asyncio.gather(*sent)
        while not idle.empty():
            idle.get_nowait()[1].close()
        return times

    gc.disable()  # The client's own pauses would count against the server.
    try:
        # epoll rounds every wait up to a millisecond, which would count too.
        with asyncio.Runner(
            loop_factory=lambda: asyncio.SelectorEventLoop(SelectSelector())
        ) as run:
            return run.run(schedule())
    finally:
        gc.enable()


async def _exchange(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, raw: bytes) -> None:
    writer.write(raw)
    head = await reader.readuntil(b"\r\n\r\n")
    length = _LENGTH.search(head)
    body = await (reader.readexactly(int(length[1])) if length else reader.readuntil(b"0\r\n\r\n"))
    if not head.startswith(b"HTTP/1.1 2"):
        raise WrongAnswer(f"{raw[:60]!r}: {head[:15]!r} {body[:300]!r}")
