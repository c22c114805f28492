import pytest

from tests.accounts.conftest import browser, smtp
from tests.moderation.conftest import mod, root, stored
from tests.server.apps import AppServer

__all__ = ["browser", "mod", "root", "smtp", "stored"]


@pytest.fixture
def app(servers):
    return AppServer()
