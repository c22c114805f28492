"""Giving the doctor something to find."""

from contextlib import contextmanager

import pytest
import redis

from core import shards
from twitter.doctor.checks import examine


def workers_in_use():
    return 2 if shards.are_on() else 0


@pytest.fixture
def fault(servers):
    """The one thing that the doctor finds wrong now, and did not before the test."""

    def complaints():
        return [each for each in examine() if each.level != "ok"]

    # The tests' Postgres trades safety for speed.
    known = complaints()
    own, *workers = (each.text for each in known)
    assert own == "Postgres has fsync and synchronous_commit off"
    assert [text.endswith("does not commit to the disk") for text in workers] == [
        True
    ] * workers_in_use()

    def new(count=1):
        found = [each for each in complaints() if each not in known]
        assert len(found) == count, found
        assert all(each.remedy for each in found)
        return " | ".join(f"{each.level} {each.text}. {each.remedy}" for each in found)

    return new


@contextmanager
def configured(url, name, value):
    with redis.Redis.from_url(url) as server:
        before = server.config_get(name)[name]
        server.config_set(name, value)
        try:
            yield
        finally:
            server.config_set(name, before)
