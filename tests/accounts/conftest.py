import django.test
import pytest

from tests.accounts.members import MailServer, member


@pytest.fixture
def smtp(servers, settings):
    """A real mail server, with the settings that TWITE_SMTP_URL would give."""
    server = MailServer()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
    settings.CONFIRM_EMAIL = True
    server.start()
    yield server
    server.stop()


@pytest.fixture
def dee(servers):
    """An account with a password and an address."""
    return member("dee")


@pytest.fixture
def browser(servers):
    return django.test.Client(enforce_csrf_checks=True)
