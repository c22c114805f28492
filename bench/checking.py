"""Checking answers while a load runs."""

import random
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from bench.load import WrongAnswer
from bench.site import HOME, Site
from idgen import Snowflake

PAGE = 20
LAG_MS = 2000  # A tweet younger than this may still be on its way.


@contextmanager
def homes_checked(site: Site, url: str = HOME) -> Iterator[None]:
    """Twice a second, hold a reader's first page to the definition of home."""
    done = threading.Event()

    def keep_checking() -> None:
        while not done.wait(0.5):
            check(site, random.choice(site.readers), url)

    with ThreadPoolExecutor(1) as pool:
        checker = pool.submit(keep_checking)
        try:
            yield
        finally:
            done.set()
        checker.result()


def check(site: Site, reader: str, url: str = HOME) -> None:
    settled = int(Snowflake(int(time.time() * 1000) - LAG_MS))
    page = site.call(reader, "GET", url)
    shown = [int(tweet["id"]) for tweet in (page if isinstance(page, list) else page["data"])]
    expected = [i for i in site.expected_home(reader) if i < settled or i in shown][:PAGE]
    if shown != expected:
        raise WrongAnswer(f"{url} showed {reader} {shown}, not {expected}")
