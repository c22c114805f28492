from collections.abc import Iterator

from django.conf import settings

from sso import provider
from twitter.doctor.findings import Finding

REMEDY = "Set TWITE_OIDC_ISSUER to the `issuer` in the provider's discovery document."


def discovery() -> Iterator[Finding]:
    """Only a real sign-in shows whether the provider accepts the client's id and secret."""
    if settings.OIDC_ISSUER:
        issuer, callback = provider.metadata()["issuer"], settings.BASE_URL + provider.CALLBACK
        yield Finding("ok", f"The OpenID provider {issuer} answers. It must allow {callback}")
