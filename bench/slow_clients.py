"""Home's p99 beside slow and stalled clients, over its p99 without them.

`python -m bench.slow_clients` takes about a minute, on a small stack of its own.
"""

import argparse
import multiprocessing
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from multiprocessing.synchronize import Event
from urllib.parse import urlsplit

from bench import load
from bench.figures import Figure, percentile, ratios
from bench.site import HOME
from tests.ops.visitors import join, visitor
from tests.stack import slow
from tests.stack.harness import Stack
from twitter.stack.program import allow_many_open_files

EACH = 500
BYTES_A_SECOND = 32_000
BYTES_A_STEP = 8_000
READS_A_SECOND = 200
MOST_RATIO = 2
MOST_LAG_SECONDS = 2
# Under nginx's shortest time-out, so that the stalled connections are open throughout.
LONGEST_SECONDS = 12


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.slow_clients", description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, choices=range(1, 11))
    parser.add_argument("--seconds", type=int, default=6, choices=range(1, LONGEST_SECONDS + 1))
    args = parser.parse_args()
    allow_many_open_files()
    with Stack(env={"TWITE_RATE_LIMITS": "off"}) as stack:
        token, path = _fill(stack)
        reads = [load.request("GET", HOME, token)] * (READS_A_SECOND * args.seconds)
        load.all_of(stack.port, reads, connections=load.CONNECTIONS)
        alone, crowded = [], []
        for _ in range(args.rounds):
            alone += percentile(load.steady(stack.port, reads, READS_A_SECOND), 99)
            with _crowd(stack.port, token, path):
                crowded += percentile(load.steady(stack.port, reads, READS_A_SECOND), 99)
            time.sleep(1)  # nginx is deleting their bodies.
    figures = [
        Figure("Home's p99, alone", alone, "ms"),
        Figure(f"With {EACH} each of slow uploads, slow downloads and stalls", crowded, "ms"),
        Figure("Ratio", ratios(crowded, alone), "", at_most=MOST_RATIO),
    ]
    print("\n".join(figure.row() for figure in figures))
    sys.exit(0 if all(figure.is_met for figure in figures) else 1)


def _fill(stack: Stack) -> tuple[str, str]:
    """A token whose home has a full page, and the path of a large picture."""
    token = join(stack, "ada")
    with visitor(stack, token) as ada:
        made = ada.post("/v1/media", files={"file": slow.noisy_png(1000)}).raise_for_status().json()
        ada.post("/v1/tweets", json={"media_ids": [made["id"]]}).raise_for_status()
        for number in range(40):
            ada.post("/v1/tweets", json={"text": f"Tweet number {number}"}).raise_for_status()
    stack.drain()
    return token, urlsplit(made["url"]).path


@contextmanager
def _crowd(port: int, token: str, path: str) -> Iterator[None]:
    """In another process, so that it does not share an interpreter with the stopwatch."""
    begun, done = multiprocessing.Event(), multiprocessing.Event()
    process = multiprocessing.Process(target=_be_slow, args=(port, token, path, begun, done))
    process.start()
    try:
        if not begun.wait(30):
            raise load.WrongAnswer("The slow clients could not all connect.")
        time.sleep(1)
        yield
    finally:
        done.set()
        process.join()
    if process.exitcode:
        raise load.WrongAnswer("A slow client was refused, cut off or held up.")


def _be_slow(port: int, token: str, path: str, begun: Event, done: Event) -> None:
    with ExitStack() as held:
        pairs = []
        for _ in range(EACH):
            upload = held.enter_context(slow.begin_upload(port, token, 3 * 2**20))
            upload.sendall(bytes(100_000))  # Past nginx's memory, and onto the disk.
            download = slow.answer(held.enter_context(slow.begin(port, "GET", path)))
            pairs.append((upload, download))
        stalled = [held.enter_context(slow.stall(port, kind)) for kind in range(EACH)]
        begun.set()
        due = time.monotonic()
        give_up = due + 2 * LONGEST_SECONDS
        while not done.is_set() and time.monotonic() < give_up:
            for upload, download in pairs:
                upload.sendall(bytes(BYTES_A_STEP))
                if len(download.read(BYTES_A_STEP)) < BYTES_A_STEP:
                    raise load.WrongAnswer("A download ended early.")
                due += BYTES_A_STEP / BYTES_A_SECOND / EACH
                if (early := due - time.monotonic()) > 0.002:
                    time.sleep(early)
        if time.monotonic() - due > MOST_LAG_SECONDS:
            raise load.WrongAnswer("The slow clients fell behind their rate.")
        if not all(map(slow.is_waiting, [*stalled, *(upload for upload, _ in pairs)])):
            raise load.WrongAnswer("A connection was answered or closed.")


if __name__ == "__main__":
    main()
