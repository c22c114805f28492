"""Checking answers while a load runs."""

import random
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple

from bench.load import WrongAnswer
from bench.site import HOME, Site
from idgen import Snowflake

PAGE = 20
LAG_MS = 2000  # A tweet younger than this may still be on its way.


class Sample(NamedTuple):
    reader: str
    settled: int  # Every tweet below this id had to be there.
    shown: list[int]


@contextmanager
def homes_checked(site: Site, url: str = HOME) -> Iterator[None]:
    """Read somebody's first page twice a second, and hold each to the definition of home.

    The judging waits until the end, because it takes the processor from what is being measured.
    """
    done = threading.Event()

    def keep_reading() -> list[Sample]:
        samples = []
        while not done.wait(0.5):
            samples.append(_read(site, random.choice(site.readers), url))
        return samples

    with ThreadPoolExecutor(1) as pool:
        reader = pool.submit(keep_reading)
        try:
            yield
        finally:
            done.set()
        for sample in reader.result():
            _judge(site, sample)


def check(site: Site, reader: str) -> None:
    _judge(site, _read(site, reader, HOME))


def _read(site: Site, reader: str, url: str) -> Sample:
    settled = int(Snowflake(int(time.time() * 1000) - LAG_MS))
    page = site.call(reader, "GET", url)
    tweets = page if isinstance(page, list) else page["data"]
    return Sample(reader, settled, [int(tweet["id"]) for tweet in tweets])


def _judge(site: Site, sample: Sample) -> None:
    reader, settled, shown = sample
    expected = [i for i in site.expected_home(reader) if i < settled or i in shown][:PAGE]
    if shown != expected:
        raise WrongAnswer(f"{reader} was shown {shown}, not {expected}")
