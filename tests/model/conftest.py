from datetime import timedelta

import pytest

from core.cache import changes, generation
from core.paging.scan import Budget
from tests import contract
from tests.model import world
from timelines import candidates, feed, horizon, queries, windows
from tweets import cache

SMALL = [
    (windows, "CAP", 5),
    (queries, "FOLLOWERS_A_PAGE", 2),
    (candidates, "BUDGET", Budget(spare=0, refill_size=2, max_refills=1)),
    (feed, "REPEAT_SPAN", world.REPEAT_SPAN),
    (candidates, "MAX_BUILDS_A_READ", 2),
    (cache, "MARKS_KEPT", 2),
    (changes, "KEPT", 12),
    (generation, "TRUST_SECONDS", 0.03),
    # With the real margin, a poll this soon after the last would repeat everything.
    (horizon, "MARGIN", timedelta(milliseconds=1)),
]


@pytest.fixture
def small_twite(servers, settings, monkeypatch, caplog):
    """Every size and wait so small that a few tweets reach its edge."""
    settings.CELEBRITY_THRESHOLD = world.THRESHOLD
    settings.RATE_LIMITS = False
    for module, name, value in SMALL:
        monkeypatch.setattr(module, name, value)
    caplog.set_level("ERROR", logger="twite.access")
    generation.poll()  # Gives up the longer trust.
    # The schema is checked everywhere else, and here it would take most of the time.
    monkeypatch.setattr(contract, "check", lambda *response: None)
