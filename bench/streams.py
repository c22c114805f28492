"""What open streams cost, and how soon a tweet reaches them.

`python -m bench.streams` takes about three minutes, on a stack of its own.
"""

import argparse
import random
import selectors
import socket
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial

import psutil

from bench import load
from bench.figures import Figure, percentile, ratios
from bench.site import Site
from tests.stack.harness import Stack
from twitter.stack.program import allow_many_open_files

FANS = 10_000  # All follow `star`, which makes it a celebrity.
WATCHERS = 200  # They follow `has200`, and no account that the fans do.
OTHERS_FOLLOWED = 20
POSTS = 200
ROUNDS = 5
POSTS_A_ROUND = 20
_OPENING_AT_ONCE = 200

_SSE = "GET /v1/stream HTTP/1.1\r\n"
_WEBSOCKET = (
    "GET /api/v1/streaming?stream=user HTTP/1.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"
)
_PING, _PONG = b"\x89\x00", b"\x8a\x80\x00\x00\x00\x00"


class Crowd:
    """Open streams on bare sockets, because the client shares the cores with what it measures."""

    def __init__(self, site: Site, names: Sequence[str], head: str = _SSE) -> None:
        self._selector = selectors.DefaultSelector()
        self._sockets: list[socket.socket] = []
        for start in range(0, len(names), _OPENING_AT_ONCE):
            for name in names[start : start + _OPENING_AT_ONCE]:
                line = socket.create_connection(("127.0.0.1", site.port))
                self._sockets.append(line)
                self._selector.register(line, selectors.EVENT_READ, [b""])
                token = site.token(name)
                line.sendall(f"{head}Host: twite\r\nAuthorization: Bearer {token}\r\n\r\n".encode())
            status = b"HTTP/1.1 101" if head is _WEBSOCKET else b"HTTP/1.1 200"
            self.await_all(status, self._sockets[start:])

    def await_all(self, text: bytes, among: Sequence[socket.socket] = ()) -> list[float]:
        """When each stream had received `text`."""
        waiting, times = set(among or self._sockets), []
        deadline = time.perf_counter() + load.TIMEOUT_SECONDS
        while waiting:
            if time.perf_counter() > deadline:
                raise load.WrongAnswer(f"{len(waiting)} streams never got {text!r}")
            for key, _ in self._selector.select(1):
                line, (earlier,) = key.fileobj, key.data
                if not (data := line.recv(2**16)):
                    raise load.WrongAnswer(f"A stream was closed after {earlier!r}")
                if _PING in data:
                    line.sendall(_PONG)
                if line in waiting and text in earlier + data:
                    waiting.remove(line)
                    times.append(time.perf_counter())
                key.data[0] = data[-200:]
        return times

    def delays(self, site: Site, author: str) -> list[float]:
        """For each stream, the milliseconds from sending a post until it has the tweet."""
        text, started = f"Tweet {random.getrandbits(60)}", time.perf_counter()
        site.call(author, "POST", "/v1/tweets", json={"text": text})
        return [(arrived - started) * 1000 for arrived in self.await_all(text.encode())]

    def close(self) -> None:
        self._selector.close()
        for line in self._sockets:
            line.close()


def measure() -> Iterator[Figure]:
    allow_many_open_files()
    fans, watchers = [f"fan{n}" for n in range(FANS)], [f"watcher{n}" for n in range(WATCHERS)]
    with Stack(env={"TWITE_RATE_LIMITS": "off"}) as stack:
        site = _fill(stack, fans, watchers)
        yield from _latency(site, watchers)
        yield from _absent_followers(site, watchers)
        for name, head in [("/v1/stream", _SSE), ("WebSocket", _WEBSOCKET)]:
            with closing(Crowd(site, fans, head)) as crowd:
                yield from _large(site, crowd, name)
            time.sleep(2)  # Until the places are free again.


def _fill(stack: Stack, fans: list[str], watchers: list[str]) -> Site:
    chance = random.Random(0)
    follows = [(fan, other) for fan in fans for other in chance.sample(fans, OTHERS_FOLLOWED)]
    follows += [(fan, "star") for fan in fans] + [(fan, "popular") for fan in fans[1:]]
    follows += [(fan, "has10") for fan in fans[:10]] + [(each, "has200") for each in watchers]
    with tempfile.NamedTemporaryFile("w") as edges:
        edges.writelines(f"{source} {target}\n" for source, target in follows if source != target)
        edges.flush()
        stack.twite("import_graph", edges.name)
    site = Site(stack)
    site.db.execute("ANALYZE")
    site.sign_in("star", "popular", "has10", "has200", *fans, *watchers)
    return site


def _latency(site: Site, watchers: list[str]) -> Iterator[Figure]:
    delays = []
    with closing(Crowd(site, watchers)) as crowd:
        for _ in range(POSTS):
            time.sleep(random.random() / 10)  # Out of step with the stream process's rounds.
            delays += crowd.delays(site, "has200")
    name = f"Post to screen, {WATCHERS} followers connected"
    yield Figure(f"{name}: p50", percentile(delays, 50), "ms")
    yield Figure(f"{name}: p99", percentile(delays, 99), "ms", at_most=300)


def _absent_followers(site: Site, watchers: list[str]) -> Iterator[Figure]:
    def cost(author: str, *roles: str) -> float:
        before = _cpu_seconds(site, *roles)
        for _ in range(POSTS_A_ROUND):
            site.call(author, "POST", "/v1/tweets", json={"text": "To those who are away"})
            time.sleep(0.1)
        site.drain()
        return _cpu_seconds(site, *roles) - before

    fan_out = partial(cost, "popular", "worker", "redis")
    alone, beside, large, small = [], [], [], []
    for _ in range(3):
        alone.append(fan_out())
        with closing(Crowd(site, watchers)):
            beside.append(fan_out())
            large.append(cost("popular", "stream"))
            small.append(cost("has10", "stream"))
    name = f"CPU of a fan-out to {FANS - 1:,} absent followers, with streams open ÷ without"
    yield Figure(name, ratios(beside, alone), "", at_most=1.2)
    name = f"The stream process's CPU for a post, {FANS - 1:,} absent followers ÷ 10"
    yield Figure(name, ratios(large, small), "", at_most=1.5)


def _large(site: Site, crowd: Crowd, name: str) -> Iterator[Figure]:
    slowest = [max(crowd.delays(site, "star")) for _ in range(ROUNDS)]
    yield Figure(f"{name}: a celebrity's tweet to all {FANS:,}", slowest, "ms", at_most=2000)
    own, nginx = (
        sum(each.memory_full_info().pss for each in _processes(site, role)) / 1e6
        for role in ("stream", "proxy")
    )
    yield Figure(f"{name}: the stream process with {FANS:,} open (PSS)", [own], "MB", at_most=250)
    yield Figure(f"{name}: nginx with those (PSS)", [nginx], "MB")
    before = _cpu_seconds(site, "stream")
    time.sleep(15)
    idle = (_cpu_seconds(site, "stream") - before) / 15 * 100
    yield Figure(f"{name}: the stream process while they are idle", [idle], "% of a core")


def _processes(site: Site, *roles: str) -> list[psutil.Process]:
    return [psutil.Process(pid) for role in roles for pid in site.status["pids"][role]]


def _cpu_seconds(site: Site, *roles: str) -> float:
    return sum(sum(each.cpu_times()[:2]) for each in _processes(site, *roles))


def main() -> None:
    argparse.ArgumentParser(prog="python -m bench.streams", description=__doc__).parse_args()
    is_met = True
    for figure in measure():
        print(figure.row(), flush=True)
        is_met &= figure.is_met
    sys.exit(not is_met)


if __name__ == "__main__":
    main()
