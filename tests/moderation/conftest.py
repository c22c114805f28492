import pytest

from tests.media.conftest import stored
from tests.moderation.desk import Desk

__all__ = ["stored"]


@pytest.fixture
def mod(servers):
    """A moderator who is no superuser, signed in to the admin."""
    return Desk.of_moderator("mona")


@pytest.fixture
def root(servers):
    return Desk.of_superuser("olga")
