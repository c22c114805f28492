import pytest

from tests.accounts.members import member
from tests.oauth.flow import App


@pytest.fixture
def dee(servers):
    return member("dee")


@pytest.fixture
def app(dee):
    return App()
