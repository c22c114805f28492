import os
from datetime import UTC, datetime
from urllib.parse import urlsplit

import pytest
from django.db import connection

from core.models import OlderRelease
from tests.stack.conftest import new_stack
from tests.upgrade.releases import COMMITS, Release

__all__ = ["new_stack"]


@pytest.fixture(scope="module", params=COMMITS, ids=COMMITS.get)
def release(request, tmp_path_factory):
    return Release(request.param, tmp_path_factory.mktemp("release"))


@pytest.fixture
def released_web(release, servers, settings):
    """`with released_web() as url:` runs a released web process on this test's own servers."""
    # As the migrations left it, before `servers` emptied the tables.
    OlderRelease.objects.create(number=release.number, seen_at=datetime.fromtimestamp(0, UTC))
    server = urlsplit(os.environ["DATABASE_URL"])
    shared = {
        "DATABASE_URL": server._replace(path=connection.settings_dict["NAME"]).geturl(),
        "REDIS_URL": settings.REDIS_URL,
        "TWITE_SECRET_KEY": settings.SECRET_KEY,
        "TWITE_DATA_DIR": os.environ["TWITE_DATA_DIR"],
        "TWITE_RATE_LIMITS": "off",
    }
    return lambda: release.web(shared)
