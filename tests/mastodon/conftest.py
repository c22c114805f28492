import pytest

from tests.mastodon.apps import App


@pytest.fixture
def person(person, settings, tmp_path):
    """Each account has an `app` beside its client of /v1."""
    settings.MEDIA_ROOT = tmp_path

    def make(*args, **fields):
        made = person(*args, **fields)
        made.app = App(made.token)
        return made

    return make


@pytest.fixture
def anyone(servers):
    return App()
