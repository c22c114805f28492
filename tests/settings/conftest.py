import pytest

from tests.accounts.conftest import dee, smtp
from tests.media.conftest import stored
from tests.pages.browsing import Browser

__all__ = ["dee", "smtp", "stored"]


@pytest.fixture
def browser(dee):
    """Dee's, signed in."""
    return Browser(dee)


@pytest.fixture
def send(browser):
    """Opens a page of the settings, and presses one of its buttons."""

    def open_and_press(path, button, **typed):
        return browser.press(browser.open(f"/settings/{path}"), button, **typed)

    return open_and_press
