import pytest

from tests.stack.conftest import new_stack
from tests.upgrade.releases import COMMITS, Release

__all__ = ["new_stack"]


@pytest.fixture(scope="module", params=COMMITS)
def release(request, tmp_path_factory):
    return Release(request.param, tmp_path_factory.mktemp("release"))
