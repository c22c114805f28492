import pytest
from django.conf import settings

from tests.sso.people import SECRET, running_provider


@pytest.fixture(scope="session")
def issuer():
    with running_provider(settings.BASE_URL) as url:
        yield url


@pytest.fixture
def acme(servers, issuer, settings):
    """The site, with a provider."""
    settings.OIDC_ISSUER, settings.OIDC_NAME = issuer, "Acme"
    settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = "twite", SECRET
