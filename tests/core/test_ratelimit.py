from concurrent.futures import ThreadPoolExecutor

import pytest

from core.ratelimit.rates import RateLimit
from tests import outages
from tests.stack.harness import wait_for

pytestmark = pytest.mark.usefixtures("servers")


def spend_at_once(limits):
    with ThreadPoolExecutor(8) as pool:
        return list(pool.map(lambda limit: limit.spend("ada"), limits))


def test_racing_processes_get_exactly_the_limit():
    allowances = spend_at_once([RateLimit("test", limit=50, seconds=60) for _ in range(200)])
    assert sorted(each.used for each in allowances) == list(range(1, 201))
    assert sum(not each.exceeded for each in allowances) == 50


def test_callers_and_limits_are_counted_apart():
    one, other = (RateLimit(name, limit=1, seconds=60) for name in ("one", "other"))
    spent = [one.spend("ada"), one.spend("bob"), other.spend("ada"), one.spend("ada")]
    assert [each.exceeded for each in spent] == [False, False, False, True]
    assert (spent[-1].remaining, spent[-1].retry_after) in [(0, 59), (0, 60)]


def test_being_refused_does_not_prolong_the_window():
    limit = RateLimit("test", limit=1, seconds=1)
    limit.spend("ada")
    assert wait_for(lambda: not limit.spend("ada").exceeded, seconds=5)


def test_without_redis_the_process_applies_the_limit_itself():
    with outages.refusing_writes():
        allowances = spend_at_once([RateLimit("test", limit=50, seconds=60)] * 200)
    assert sum(not each.exceeded for each in allowances) == 50
