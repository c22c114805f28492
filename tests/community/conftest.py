import pytest

from community.discovery import trends
from tests.accounts.conftest import smtp
from tests.mastodon.conftest import anyone, person
from tests.moderation.conftest import mod, root, stored

__all__ = ["anyone", "mod", "person", "root", "smtp", "stored"]


@pytest.fixture(autouse=True)
def ranked_afresh():
    """The ranking is the process's, and would outlive the database that it came from."""
    trends.ranking.expires = 0
