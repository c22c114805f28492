from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.preferences import expiry
from tests.mastodon.conftest import person

__all__ = ["person"]


@pytest.fixture
def wait(monkeypatch):
    """Moves the clock by which mutes and filters end."""

    class Clock:
        ahead = timedelta()

        @classmethod
        def now(cls):
            return timezone.now() + cls.ahead

    def move(seconds):
        Clock.ahead += timedelta(seconds=seconds)

    monkeypatch.setattr(expiry, "timezone", Clock)
    return move
